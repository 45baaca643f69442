"""sofagent's history as reports."""

import json
import os
from collections import Counter
from datetime import date

from hypothesis import given, settings
from hypothesis import strategies as st

from sofagent_tui.core.audit.reports.latest import Loader, latest_reports, new_reports
from sofagent_tui.core.audit.reports.records import file_named, to_report
from sofagent_tui.core.audit.reports.report import Report
from sofagent_tui.core.audit.reports.stored import save_report
from sofagent_tui.core.audit.reports.trend import Day, Rate, by_day, top_rules
from sofagent_tui.core.base.times import DAY
from sofagent_tui.core.sofagent.history_lines import parse_record
from sofagent_tui.widgets.blocks import rows_of
from sofagent_tui.widgets.text import plain
from sofagent_tui.widgets.trend import trend_blocks
from tests.support.fakes import noise
from tests.support.histories import History, audit, early, encrypted, event, many, signed, written
from tests.support.world import NOW


def loaded(loader):
    listing = loader()
    while listing and listing.progress is not None:
        listing = loader()
    return listing


def titles(listing):
    return [report.title for report in listing.reports]


def test_the_real_sample(world):
    world.use_sample_home()
    reports, problems = latest_reports(world.services)
    assert not problems
    assert Counter(report.verdict for report in reports) == {"pass": 14, "warn": 12, "fail": 9}
    assert Counter(report.trigger for report in reports) == {"hook": 23, "manual": 9, "loop": 2, "daemon": 1}
    assert reports[0].base is None and reports[34].repository == "/srv/shop-api"
    places = {n: [(f.rule, f.level, f.file) for f in reports[n].findings] for n in (3, 4, 12)}
    assert places == {
        3: [("A1", "fail", ".env")],
        4: [("A2", "fail", "src/aws.js")],
        12: [("A3", "warn", "src/ship.js")],
    }
    assert [entry.rule for entry in reports[1].unchecked] == ["A7"]
    assert "A19" in dict(reports[3].unchecked) and "A19" not in reports[3].checked


def test_both_generations_events_archives_and_our_own_are_one_list(world):
    History(world, world.data).write([early("old", NOW - 9, commitSha="a" * 40)], anchor=False)
    history = History(world)
    world.write(history.folder / "archive/history-2026.jsonl", written(audit("archived", NOW - 8)))
    key = history.data_key(bytes(32))
    history.write([event("a3, e1", NOW - 7), encrypted(audit("secretive", NOW - 5), key)], anchor=False)
    save_report(world.store, Report(NOW - 6, "pass", "ours"), "ada")
    listing = loaded(Loader(world.services))
    assert titles(listing) == ["secretive", "ours", "Rules switched off: A3, E1", "archived", "old"]
    old = listing.reports[-1]
    assert (old.trigger, old.base, old.fired) == ("hook", "a" * 40, ["A18"])
    assert [report.task for report in latest_reports(world.services, 3)[0]] == [
        "archived",
        "ours",
        "secretive",
    ]


def test_rule_ids_come_from_numbers_or_else_names():
    results = [
        {"number": 204, "name": "E4 不低注释", "status": "WARN"},
        {"number": 501, "name": "no-todo", "status": "FAIL", "details": "one"},
        {"number": 0, "name": "GB48000", "status": "WARN", "details": []},
        {"number": 2, "name": "A2", "status": "PASS", "details": ["检测到密钥泄漏（命中行已脱敏）"]},
    ]
    report = to_report({"exitCode": 0, "ruleResults": results}, "id")
    assert (report.verdict, [f.rule for f in report.findings]) == ("pass", ["E4", "no-todo", "GB48000"])


def test_numbers_and_statuses_as_other_tools_save_them():
    record = {"exitCode": "2", "diffFileCount": 3.0, "ruleResults": [{"number": "1", "status": " fail"}]}
    report = to_report(record, "id")
    assert (report.verdict, report.files, report.fired) == ("fail", 3, ["A1"])
    assert [to_report({"exitCode": code}, "id").verdict for code in (True, 3, -1, "n/a")] == [None] * 4


def test_bad_lines_are_named_and_hide_nothing(world):
    lines = [
        audit("one"),
        b"{oops",
        b"",
        b"[1]",
        {"hello": 1},
        encrypted(audit("x"), bytes(32)),
        audit("two"),
    ]
    history = History(world)
    history.write(lines, anchor=False)
    loader = Loader(world.services)
    listing = loaded(loader)
    assert titles(listing) == ["two", "one"]
    assert [problem.line for problem in listing.problems] == [2, 4, 5, None]
    assert "opens 1 encrypted line" in listing.problems[-1].message
    history.data_key(bytes(32))
    assert titles(loaded(loader)) == ["two", "x", "one"]


def test_a_flood_of_bad_lines_is_counted(world):
    History(world).write([b"?"] * 300, anchor=False)
    problems = loaded(Loader(world.services)).problems
    assert problems[-2].line == 300 and problems[-1].message == "250 more lines cannot be read"


def test_following_a_torn_line_a_rewrite_and_a_pipe(world):
    history, loader = History(world), Loader(world.services)
    assert loader().reports == [] and loader() is None
    history.write([audit("one")])
    assert titles(loaded(loader)) == ["one"]
    line = written(audit("二", NOW + 1))
    for part, expected, problems in (line[:70], 1, 1), (line[70:], 2, 0), (b"\n", 2, 0):
        with history.file.open("ab") as file:
            file.write(part)
        listing = loaded(loader)
        assert (len(listing.reports), len(listing.problems)) == (expected, problems)
    history.write([audit("afresh")])
    assert titles(loaded(loader)) == ["afresh"]
    history.file.unlink()
    os.mkfifo(history.file)
    assert [problem.message for problem in loaded(loader).problems] == ["not a regular file"]


def test_the_newest_come_first_and_the_rest_in_steps(world):
    history, loader, chain = History(world), Loader(world.services), list(many(301))
    history.write(chain[:300])
    first = loader()
    assert first.reports[0].task == "feat: add part 299." and 0.3 < first.progress < 0.4
    history.write(chain)
    assert titles(loaded(loader)) == [record["task"] for record in reversed(chain)]


def test_our_own_reports_load_in_steps_too(world):
    with world.store.writing():
        for n in range(130):
            save_report(world.store, Report(NOW, "pass", str(n)), "ada")
    loader = Loader(world.services)
    assert len(loader().reports) == 100
    save_report(world.store, Report(NOW, "pass", "130"), "ada")
    assert titles(loaded(loader)) == [str(n) for n in reversed(range(131))]


def test_the_latest_reports_do_not_need_the_whole_file(world):
    History(world).write([b"never reached", *many(400)])
    reports, problems = latest_reports(world.services, 2)
    assert [report.task for report in reports] == ["feat: add part 398.", "feat: add part 399."]
    assert not problems
    assert [len(part) for part in latest_reports(world.services, None, NOW - 600)] == [10, 0]


def test_new_reports_come_once_each(world):
    history, chain, poll = History(world), signed(many(200)), new_reports(world.services)
    history.write(chain[:70])
    assert poll() is None
    history.write(chain)
    assert [report.task for report in poll()] == [record["task"] for record in chain[70:]]
    save_report(world.store, Report(NOW, "fail", "ours"), "ada")
    assert [report.task for report in poll()] == ["ours"] and poll() is None


def test_secrets_are_masked_in_every_field():
    secret = "ghp_" + noise(36)
    report = to_report(audit(f"use {secret}", fired={1: ("FAIL", f"saw {secret}")}, paths=[secret]), "id")
    assert secret not in repr(report) and report.task == "use ghp_***"


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


@settings(max_examples=150)
@given(
    st.dictionaries(st.sampled_from([*audit("x"), "event", "commitSha"]), JSON, max_size=4),
    st.dictionaries(st.sampled_from([*audit("x")["ruleResults"][0]]), JSON, max_size=4),
)
def test_any_field_may_hold_anything(fields, result):
    record = audit("x", fired={1: ("FAIL", "src/cart.js")})
    record["ruleResults"][0].update(result)
    report = to_report(record | fields, "id")
    assert json.loads(json.dumps(report.as_json()))["verdict"] in ("pass", "warn", "fail", None)
    assert all(isinstance(finding.rule, str) for finding in report.findings)


PIECES = st.lists(st.sampled_from([',"ruleResults":[{', '}],"', "},{", '"', "\\", "文"]), max_size=4).map(
    "".join
)


@given(
    PIECES,
    st.lists(st.dictionaries(PIECES, PIECES | st.just([{}, {}]), max_size=2), max_size=3),
    st.booleans(),
)
def test_taking_the_results_apart_changes_no_record(task, results, nested):
    inner = {"task": task, "ruleResults": results, "after": task}
    record = {"outer": inner, "ruleResults": "other"} if nested else inner
    parsed, sorted_results = parse_record(written(record).decode(), "file")
    assert parsed == record
    assert sorted_results in (
        None,
        json.dumps(results, ensure_ascii=False, separators=(",", ":"), sort_keys=True),
    )


def test_a_path_is_not_taken_for_part_of_a_longer_one():
    paths = ["a.js", "src/a.js", ".env"]
    assert file_named("见 lib/src/a.js, a.json, .env.local 和 src/a.js。", paths, None) == "src/a.js"
    assert file_named('("fix a.js") 范围内: .env.', paths, "fix a.js") == ".env"


def test_days_without_an_audit_keep_their_place():
    reports = [Report(NOW - 2 * DAY, "fail"), Report(NOW, "pass"), Report(NOW, "warn"), Report(None, "pass")]
    days = [
        Day(date(2026, 12, 23), 0, 0, 1),
        Day(date(2026, 12, 24), 0, 0, 0),
        Day(date(2026, 12, 25), 1, 1, 0),
    ]
    assert by_day(reports, NOW, 3) == days
    blocks = trend_blocks(by_day(reports, NOW, 30), 16, 2)
    rows = [plain(row).rstrip() for block in blocks[1:] for row in rows_of(block, 16)]
    assert rows == ["2              ░", "  ···········█·▒", "    12-18  12-25"]


def test_a_rate_counts_only_the_audits_in_which_its_rule_ran():
    records = [audit("a", fired={3: ("WARN", "x")}), audit("b"), audit("c", without=[3]), event("a3")]
    assert top_rules(to_report(record, "id") for record in records) == [Rate("A3", 1, 2)]
