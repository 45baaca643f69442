"""What holds for any input: of times, YAML, JSON and TOML, and of the small files that sofagent keeps."""

import json
from datetime import UTC, datetime, timedelta, timezone

import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sofagent_tui.core.audit.chains.verify import verify
from sofagent_tui.core.base.problems import FileError, UserError
from sofagent_tui.core.base.times import iso, parse_duration, parse_time
from sofagent_tui.core.files.jsonfile import parse_object
from sofagent_tui.core.files.tomlfile import read_toml
from sofagent_tui.core.files.yamlfile import parse_yaml
from sofagent_tui.core.node.inbox import follow_inbox, read_sofagent
from sofagent_tui.core.policy.importing import proposals
from sofagent_tui.core.sessions.agents import STATES, read_agents
from tests.support import histories
from tests.support.loops import loop_run

AT = "2026-12-25T05:00:00.000Z"
ODD = ["", AT, "01/02/2026", "9999-12-31 23:59", "approve", "active", "Bash(ls", "\0", "\ud800", 10**30, -1]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8) | st.sampled_from(ODD),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)
FEW = settings(max_examples=60)
SPELLINGS = [
    *("%Y-%m-%dT%H:%M:%S%z", "%Y/%m/%d %H:%M:%S %z", "%Y.%m.%d %I:%M:%S %p %Z", "%Y%m%dT%H%M%S%z"),
    *("%a, %d %b %Y %H:%M:%S %z", "%a %b %d %Y %H:%M:%S GMT%z", "%B %d, %Y %I:%M:%S %p %z"),
    "%Y年%m月%d日 %H：%M：%S %z",
]


def changed(record):
    """`record` with any of its fields, at any depth, missing or holding anything."""
    if isinstance(record, list):
        return st.tuples(*map(changed, record)).map(list)
    if not isinstance(record, dict):
        return st.just(record)
    fields = {key: st.one_of(changed(value), changed(value), VALUES) for key, value in record.items()}
    return st.fixed_dictionaries(fields) | st.fixed_dictionaries({}, optional=fields)


@given(st.integers(0, 4_000_000_000), st.integers(-24, 28), st.sampled_from(SPELLINGS))
def test_a_moment_is_the_same_in_any_spelling_and_zone(moment, half_hours, spelling):
    zone = timezone(timedelta(minutes=30 * half_hours))
    assert parse_time(datetime.fromtimestamp(moment, zone).strftime(spelling)) == moment


@pytest.mark.parametrize(
    "text",
    ["2026年12月25日14时30分", "2026年12月25日 下午2点30分", "2026-12-25t06:30z", "2026-12-25 15:30:00+09"]
    + [
        "2026-12-25 1:30 GMT-5",
        "2026-12-25 12:00 UTC+5:30",
        "25-Dec-2026 14:30",
        "２０２６/１２/２５ １４：３０",
    ],
)
def test_more_spellings_of_one_moment(text):
    assert parse_time(text) == datetime(2026, 12, 25, 6, 30, tzinfo=UTC).timestamp()


@given(st.lists(st.sampled_from([*"019-/:+ TZ年月日点分hm.", "2026-12-25", "9999", "UTC", "Dec", "24:00"])))
def test_any_text_is_a_time_that_can_be_shown_or_is_none(pieces):
    text = "".join(pieces)
    if (moment := parse_time(text)) is not None:
        assert parse_time(iso(moment)) == pytest.approx(moment, abs=60)
    try:
        assert parse_duration(text) > 0
    except UserError as error:
        assert text in error.message


@given(st.dictionaries(st.text(), VALUES), st.sampled_from([None, 2]))
def test_any_json_object_comes_back(value, indent):
    assert parse_object(json.dumps(value, indent=indent), "f") == value


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{"a": [1, ]}', "a comma"), ('{"a": 1 // one\n}', "a comment"), ("{“a”: 1}", "full-width '“'")],
)
def test_json_as_people_type_it_says_why(text, cause):
    with pytest.raises(FileError, match=f"f:1: not valid JSON: .*{cause}"):
        parse_object(text, "f")


KEYS = st.sampled_from(["id", "rules", "a19", "A16", "knowledgeDomain", "keep_days"])
GROUPS = st.recursive(
    st.dictionaries(KEYS, st.integers() | st.sampled_from(["x", "退货", "注意：先看"]), min_size=2),
    lambda inner: st.dictionaries(KEYS, inner | st.lists(inner, min_size=1, max_size=2), min_size=1),
    max_leaves=4,
)


@given(GROUPS, st.sampled_from(["：", "： "]), st.data())
def test_a_full_width_colon_after_any_key_is_named_with_its_line(value, colon, data):
    lines = yaml.safe_dump(json.loads(json.dumps(value)), allow_unicode=True).splitlines()
    assert parse_yaml("\n".join(lines), "f").data == value
    at = data.draw(st.integers(0, len(lines) - 1))
    lines[at] = (lines[at] + " ").replace(": ", colon, 1)
    with pytest.raises(FileError, match=f"f:{at + 1}: .*full-width '：'"):
        parse_yaml("\n".join(lines), "f")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("domain: {exclude：hr}", "f:1: a full-width '：'"),
        ("domain:\n  exclude：[hr]\n", "f:2: a full-width '：'"),
        ("nodes:\n- id: a\n- id：b\n", "f:3: a full-width '：'"),
        ("exclude: [hr，payroll]", "f:1: a full-width '，'"),
        ("domain:\n\u3000exclude: [hr]\n", "f:2: a full-width or no-break space"),
        ("domain:\n  exclude:\xa0[hr]\n", "f:2: a full-width or no-break space"),
        ("a: 1\nb:\u3000x\nc: 2\n", "f:2: not valid YAML: a full-width or no-break space"),
        ("domain:\n\texclude: [hr]\n", "f:2: not valid YAML: a tab indents"),
        ("a: 1\n---\nb: 2\n", "f:2: not valid YAML: expected a single document"),
    ],
)
def test_yaml_that_would_lose_a_key_says_why(text, complaint):
    with pytest.raises(FileError, match=complaint):
        parse_yaml(text, "f")


@pytest.mark.parametrize(
    "text",
    [
        "a: note：x",
        "a:\n  注意：先看",
        "a:\n  'note：x'",
        "a: |\n  note：x",
        "- step：one\n- step：two",
        "[好，坏]",
    ],
)
def test_full_width_marks_in_prose_are_prose(text):
    assert parse_yaml(text, "f").data == yaml.safe_load(text)


@pytest.mark.parametrize(
    "number", ["0x" + "f" * 5000, "1" + ":59" * 5000, "1" + ":59" * 5000 + ".5"], ids=len
)
def test_an_endless_number_stays_text(number):
    assert parse_yaml(f"a: {number}\nb: !!int ''", "f").data == {"a": number, "b": ""}


@pytest.mark.parametrize(
    ("file", "record"),
    [
        ("hitl/pending/loop-1.json", {"createdAt": AT, "task": "x", "retryCount": 0}),
        ("hitl/resolved/loop-1.json", {"checkpointId": "loop-1", "decision": "approve", "resolvedAt": AT}),
        ("checkpoint/z.json", {"checkpointId": "loop-1", "savedAt": AT, "state": {"finalStatus": "running"}}),
        ("gateway/pending/g.json", {"createdAt": AT, "request": {"tool": "http", "target": {"host": "a"}}}),
    ],
)
def test_any_file_of_a_queue_counts_or_is_named(world, file, record):
    loop_run(world, "loop-1", at="2026-12-25T04:00:00.000Z")
    before = read_sofagent(world.services)

    @FEW
    @given(changed(record))
    def check(value):
        path = world.write(world.data / file, json.dumps(value))
        theirs = read_sofagent(world.services)
        assert "loop-1" in [each.id for each in theirs.records]
        assert {problem.file for problem in theirs.problems} <= {str(path)}
        assert theirs.records != before.records or theirs.problems
        json.dumps([each.as_json() for each in theirs.records], allow_nan=False)

    check()


def test_an_old_answer_that_cannot_be_set_aside_hides_no_run(world):
    loop_run(world, "loop-1")
    old = {"checkpointId": "loop-1", "decision": "approve", "resolvedAt": "1970-01-01T00:00:01Z"}
    answer = world.write(world.data / "hitl/resolved/loop-1.json", json.dumps(old))
    answer.with_suffix(".1.stale").mkdir()
    inbox = follow_inbox(world.services)()
    assert [each.id for each in inbox.parked] == ["loop-1"]
    assert [problem.file for problem in inbox.sofagent.problems] == [str(answer)]


def test_any_runtime_file_gives_its_agent_or_a_problem(world):
    agent = {"name": "a", "status": "active", "pid": 1, "lastActive": AT}

    @FEW
    @given(changed({"agents": [agent]}))
    @example({"agents": [{**agent, "lastActive": "01/02/2026"}]})
    def check(value):
        world.write(world.data / "subagents/runtime.json", json.dumps(value))
        agents, problems = read_agents(world.services)
        assert agents or problems or value["agents"] == []
        for found in agents:
            assert found.as_json()["state"] in STATES
            assert found.last_seen is not None or problems or value["agents"][0].get("lastActive") is None

    check()


def test_only_the_true_anchor_and_key_prove_a_history(world):
    history = histories.History(world)
    history.write(histories.signed([histories.audit("a")]))
    true = json.loads(history.anchor.read_text())

    @FEW
    @given(changed(true), st.just(histories.KEY.encode()) | st.binary())
    def check(anchor, key):
        history.anchor.write_text(json.dumps(anchor))
        history.key.write_bytes(key)
        # An anchor that counts nothing promises nothing.
        if anchor.get("entryCount") != 0:
            assert (verify(world.services).status == "intact") == (
                anchor == true and key == histories.KEY.encode()
            )

    check()


def test_each_of_claudes_rules_is_offered_or_explained(world):
    patterns = st.text("ab/*: ()'\"$\\~[!.", max_size=8)
    rules = st.builds("{}({})".format, st.sampled_from(["Bash", "Read", "WebFetch"]), patterns) | VALUES

    @FEW
    @given(rules, st.sampled_from(["allow", "ask", "deny"]))
    def check(rule, key):
        world.write(world.home / ".claude/settings.json", json.dumps({"permissions": {key: [rule]}}))
        found = proposals(world.services, "claude")
        assert found and all(bool(offer.rule) != bool(offer.why_not) for offer, _status in found)

    check()


def test_any_toml_is_a_table_or_names_its_file(world):
    @FEW
    @given(st.text("ab=[]{}.\"'#1-:\n ：").map(str.encode) | st.binary())
    @example(b"a = " + b"[" * 5000)
    def check(data):
        path = world.write("config.toml", data)
        try:
            assert isinstance(read_toml(path), dict)
        except FileError as error:
            assert error.problem.file == str(path)

    check()
