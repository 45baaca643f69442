"""From a report to its commit and diff, and from a commit to whether any audit saw it."""

import time

import pytest

from sofagent_tui.core.audit.reports.coverage import unaudited
from sofagent_tui.core.audit.reports.diffs import diff_of
from sofagent_tui.core.audit.reports.latest import latest_reports
from sofagent_tui.core.audit.reports.records import EMPTY_TREE, to_report
from sofagent_tui.core.audit.reports.report import Finding, Report
from sofagent_tui.core.audit.reports.stored import save_report
from tests.support.fakes import noise, pem
from tests.support.histories import History, audit, early


def hooked(message, parent, paths, fired=None):
    return audit(message, time.time(), fired, tuple(paths), parentSha=parent or EMPTY_TREE)


def manual(span, head):
    record = audit("by hand", time.time(), diffRange=span, commitSha=head)
    return {name: value for name, value in record.items() if name not in ("commitPhase", "parentSha")}


def shown(world, record):
    return diff_of(world.repo, to_report(record, "id"))


def missed(world, *records):
    History(world).write(list(records), anchor=False)
    found = unaudited(world.services)
    return [commit.title for commit in found.commits], found.looked


@pytest.fixture
def three(world):
    return [world.commit(name, {f"{name}.txt": f"{name}\n"}) for name in ("one", "two", "three")]


def test_a_hook_record_finds_its_commit_among_its_parents_children(world, three):
    world.git("checkout", "--quiet", "-b", "side", three[0])
    other = world.commit("side: use ghp_" + noise(36), {"side.txt": "x\n"})
    assert shown(world, hooked("two", three[0], ["two.txt"])).commit == three[1]
    assert shown(world, hooked("side: use ghp_***REDACTED***", three[0], ["side.txt"])).commit == other
    assert shown(world, early("three", commitSha=three[1])).commit == three[2]
    first = shown(world, hooked("one", None, ["one.txt"]))
    assert (first.commit, first.files[0].lines) == (three[0], [("+", 1, "one")])


def test_what_has_no_commit_here_says_why(world, three):
    failed = {1: ("FAIL", ".env")}
    for record, why in [
        (hooked("x", "f" * 40, ["x"]), "not in this repository. sofagent keeps one history"),
        (hooked("one", None, ["another project's file"]), "not in this repository"),
        (manual("HEAD~1..HEAD", "f" * 40), "not in this repository"),
        (hooked("add env", three[0], [".env"], failed), "was blocked"),
        (manual("--output=x..HEAD", three[2]), "no longer names commits"),
        (manual("HEAD~9..HEAD", three[2]), "no longer names commits"),
        (audit("x", diffRange="daemon:/srv/shop"), "not committed"),
    ]:
        found = shown(world, record)
        assert why in found.note and not found.files
    assert "not a git repository" in diff_of(world.home, Report(0, "pass", commit=three[0])).note


def test_a_range_counts_from_the_head_of_its_time(world, three):
    found = shown(world, manual("HEAD~1..HEAD", three[1]))
    assert ([file.path for file in found.files], found.note) == (["two.txt"], None)
    assert "may have moved" in shown(world, manual("HEAD~1..main", three[1])).note


def test_the_named_file_comes_first_and_every_kind_of_change_shows(world):
    body = "".join(f"line {n}\n" for n in range(20))
    base = world.commit("base", {"old.txt": body, "gone.txt": "bye\n", "run.sh": "x\n"})
    (world.repo / "run.sh").chmod(0o755)
    files = {"old.txt": None, "new.txt": body, "gone.txt": None, "run.sh": "x\n", "a.bin": b"\0\1"}
    world.commit("all", {**files, "使用 说明*.md": "你好\r\n".encode("gb18030")})
    found = shown(world, hooked("all", base, [], {3: ("WARN", "不在范围内: 使用 说明*.md。")}))
    assert found.named == ("使用 说明*.md",)
    assert [(file.path, file.old_path, file.lines[0].text) for file in found.files] == [
        ("使用 说明*.md", None, "你好"),
        ("a.bin", None, "a binary file"),
        ("gone.txt", None, "bye"),
        ("new.txt", "old.txt", "no line changed"),
        ("run.sh", None, "no line changed"),
    ]


def test_secrets_in_a_diff_are_masked(world):
    token, key = "ghp_" + noise(36), pem()
    sha = world.commit("x", {"a.js": f"t = '{token}'\n", "id_rsa": key, ".env": "DB=plainword\n"})
    text = repr(diff_of(world.repo, Report(0, "fail", commit=sha)).files)
    assert not any(secret in text for secret in (token, "plainword", *key.split("\n")[1:-2]))
    assert "DB=***" in text


def test_an_attribute_cannot_hide_a_diff(world):
    sha = world.commit("x", {".gitattributes": "*.js -diff\n", "a.js": "hidden()\n"})
    assert diff_of(world.repo, Report(0, "pass", commit=sha)).files[1].lines == [("+", 1, "hidden()")]


def test_our_own_hook_accounts_for_its_commits(world):
    assert world.run("connect", "git").returncode == 0
    made = [world.commit(f"feat: add the {name}\n\nWhy.", {f"{name}.js": "1\n"}) for name in ("cart", "tax")]
    world.git("commit", "--quiet", "--amend", "--message", "feat: add the tax rate")
    world.write("slip.js", "2\n")
    world.git("add", "slip.js")
    world.git("commit", "--quiet", "--no-verify", "--message", "feat: slip one in")
    reports = latest_reports(world.services)[0]
    assert [diff_of(world.repo, report).commit for report in reports[:2]] == made
    assert missed(world) == (["feat: slip one in"], 3)


def test_a_long_diff_keeps_the_line_that_a_finding_names(world):
    sha = world.commit("x", {"big.py": "".join(f"x{n} = 0\n" for n in range(1, 5001))})
    report = Report(0, "fail", commit=sha, findings=(Finding("A2", "fail", "big.py", 4000, "here"),))
    lines = diff_of(world.repo, report).files[0].lines
    assert ("+", 4000, "x4000 = 0") in lines and lines[-1].text == "⋯ 980 lines not shown"


def test_the_newest_commit_is_no_false_alarm(world, three):
    records = hooked("two", three[0], ["two.txt"]), hooked("three", three[1], ["three.txt"])
    assert missed(world, *records) == ([], 2)
    assert missed(world, records[0]) == (["three"], 2)


def test_a_repository_that_was_never_audited_has_nothing_to_count(world):
    assert missed(world) == ([], 0)
    world.commit("one", {"a": "a"})
    assert missed(world, hooked("one", "f" * 40, ["a"])) == ([], 0)


def test_a_blocked_commit_that_was_forced_through_is_unaudited(world, three):
    blocked = hooked("three", three[1], ["three.txt"], {1: ("FAIL", "x")})
    assert missed(world, blocked) == (["three"], 1)
    assert "may differ" in shown(world, blocked).note


def test_ranges_and_our_own_reports_count_as_audits(world, three):
    world.commit("four", {"four.txt": "4"})
    assert missed(world, manual("HEAD~2..HEAD", three[2])) == (["four"], 3)
    report = Report(time.time(), "fail", base=three[2], commit=world.git("rev-parse", "HEAD"))
    save_report(world.store, report, "ada")
    assert missed(world, manual("HEAD~2..HEAD", three[2])) == ([], 3)


def test_amendments(world, three):
    record = hooked("three", three[1], ["three.txt"])
    world.git("commit", "--quiet", "--amend", "--message", "three, reworded")
    assert missed(world, record) == ([], 1)
    world.git("reset", "--quiet", "--hard", three[2])
    world.write("more.txt", "slipped in")
    world.git("add", "more.txt")
    world.git("commit", "--quiet", "--amend", "--no-edit")
    assert missed(world, record) == (["three"], 1)
    amendment = hooked("three", three[2], ["more.txt"])
    assert missed(world, record, amendment) == ([], 1)
    assert [file.path for file in shown(world, amendment).files] == ["more.txt"]


def test_commits_with_no_change_of_their_own_need_no_audit(world, three):
    world.git("checkout", "--quiet", "-b", "side", three[1])
    world.commit("side", {"side.txt": "x"})
    world.git("checkout", "--quiet", "main")
    world.git("merge", "--quiet", "--no-edit", "side")
    world.git("commit", "--quiet", "--allow-empty", "--message", "empty")
    assert missed(world, manual("HEAD~2..HEAD", three[2]))[0] == ["side"]
