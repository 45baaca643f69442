"""`audit --each` and `--since`."""

import json
import time
from datetime import date

import pytest

from sofagent_tui.core.audit.chains.verify import verify
from sofagent_tui.core.audit.engine import change, contents
from sofagent_tui.core.audit.reports.coverage import left_to_audit, unaudited
from sofagent_tui.core.audit.reports.diffs import diff_of
from sofagent_tui.core.audit.reports.latest import latest_reports
from sofagent_tui.core.audit.reports.trend import by_day
from sofagent_tui.core.audit.run import audit
from sofagent_tui.tui.cli import main
from tests.support.auditing import MESSAGE


@pytest.fixture
def run(world, capsys):
    def command(*words):
        code, said = main(["audit", *words]), capsys.readouterr()
        return code, json.loads(said.out) if "--json" in words and said.out else said.out, said.err

    return command


def commit_on(world, day, files, message=MESSAGE):
    world.env["GIT_COMMITTER_DATE"] = f"2020-03-{day:02} 12:00:00 +0800"
    return world.commit(message, files)


def test_each_commit_gets_the_report_that_it_would_get_alone(world, run, monkeypatch):
    monkeypatch.setattr(change, "AT_ONCE", 2)
    monkeypatch.setattr(contents, "READ_AHEAD", 12)
    shas = [
        commit_on(world, 1, {"README.md": "x\n"}),
        commit_on(world, 2, {"a.txt": "one\ntwo\n", "./:odd\n名.md": "x"}),
        commit_on(world, 3, {}),
        commit_on(world, 4, {"a.txt": None, "notes.md": "one\ntwo\n", "run.sh": "true\nchmod 777 x\n"}),
        commit_on(world, 5, {"run.sh": "true\n"}),
    ]
    code, reports, _said = run("--since", "2020-01-01", "--json")
    assert code == 2 and [r["verdict"] for r in reports] == ["pass", "warn", "pass", "fail", "pass"]
    assert (reports[1]["author"], reports[1]["committed_at"]) == ("Operator", "2020-03-02T12:00:00+08:00")
    for sha, report in zip(shas, reports, strict=True):
        alone = audit(world.services, sha).as_json()
        assert {**report, "id": 0, "time": 0} == {**alone, "id": 0, "time": 0}
    assert verify(world.services).status == "intact"
    # Each was audited twice, and counts once, on its own day.
    days = by_day(latest_reports(world.services)[0], world.now, 3000)
    assert [day[1:] for day in days if any(day[1:])] == [
        (1, 0, 0),
        (0, 1, 0),
        (1, 0, 0),
        (0, 0, 1),
        (1, 0, 0),
    ]
    assert next(day.date for day in days if day.failed) == date(2020, 3, 4)

    code, said, _ = run(f"{shas[0]}..{shas[2]}", "--each")
    assert code == 1 and f"{shas[1][:7]}  warn   A18" in said
    assert said.endswith("Audited 2 commits: 1 pass, 1 warn, 0 fail.\n")
    assert run(f"{shas[0]}..{shas[2]}", "--each", "--strict")[0] == 2


def test_since_goes_by_each_commits_own_date(world, run):
    shas = [commit_on(world, day, {f"page{day}.md": ""}) for day in (2, 11, 3, 12)]

    def chosen(*words):
        return [report["commit"] for report in run(*words, "--json", "--read-only")[1]]

    assert chosen("--since", "2020-03-10") == chosen("--since", "2020年3月10日") == [shas[1], shas[3]]
    assert chosen("HEAD~1", "--since", "2020-03-10") == [shas[1]]
    assert chosen("HEAD~2..", "--since", "2020-03-10") == chosen("--each") == [shas[3]]
    assert chosen("--since", "36500d") == shas
    code, reports, said = run("--since", "7d", "--json")
    assert (code, reports) == (0, []) and "no commit since" in said
    for words in ["--since", "lately"], ["--since", ""], ["--each", "--staged"], ["HEAD..nope", "--each"]:
        code, out, said = run(*words)
        assert (code, out, said.count("\n")) == (3, "", 1)
    assert latest_reports(world.services) == ([], [])


def test_a_merge_answers_only_for_what_it_adds_itself(world, run):
    commit_on(world, 1, {"README.md": "x\n"})
    run()
    world.git("switch", "--quiet", "--create", "side")
    side = commit_on(world, 2, {"run.sh": "chmod 777 x\n"})
    world.git("switch", "--quiet", "main")
    world.git("merge", "--quiet", "--no-ff", "--no-commit", "side")
    commit_on(world, 20, {"a.txt": "x"})
    _code, (report,), _said = run("--since", "2020-03-10", "--json")
    assert [each["rule"] for each in report["findings"]] == ["A18"]
    assert [file.path for file in diff_of(world.repo, latest_reports(world.services)[0][-1]).files] == [
        "a.txt"
    ]
    assert (
        [commit.sha for commit in unaudited(world.services).commits]
        == left_to_audit(world.services)
        == [side]
    )


def test_a_commit_that_cannot_be_read_is_named_and_the_rest_is_audited(world, run):
    shas = [commit_on(world, day, {f"page{day}.md": f"day {day}"}) for day in (1, 2, 3)]
    blob = world.git("rev-parse", "HEAD:page2.md")
    world.git("clone", "--quiet", "--depth=2", world.repo.as_uri(), str(world.home / "shallow"))
    (world.repo / ".git/objects" / blob[:2] / blob[2:]).unlink()
    code, reports, said = run("--since", "2020-01-01", "--json")
    assert (code, [report["commit"] for report in reports]) == (3, [shas[0], shas[2]])
    assert f"{shas[1][:12]} was not audited" in said

    shallow = "--repo", str(world.home / "shallow")
    code, reports, said = run("--since", "2020-01-01", "--json", *shallow)
    assert (code, len(reports)) == (3, 1) and "git fetch --unshallow" in said
    assert (run("HEAD~1", *shallow)[0], run("HEAD~1..HEAD", *shallow)[0]) == (3, 0)


def test_a_date_alone_covers_the_branches_of_other_worktrees(world, run):
    first = commit_on(world, 1, {"README.md": "x\n"})
    world.git("worktree", "add", "-q", "-b", "coupons", tree := world.home / "coupons")
    world.write(tree / "coupon.py", "RATE = 1\n")
    for words in ("add", "."), ("commit", "-q", "-m", MESSAGE):
        world.git("-C", tree, *words)
    assert len(run("--since", "2020-01-01", "--json")[1]) == 2
    assert [each["commit"] for each in run("HEAD", "--since", "2020-01-01", "--json")[1]] == [first]
    reported = world.json("report", "--since", "2020-01-01")["commits"]
    assert len(reported) == 2 and all(each["verdict"] for each in reported)


def test_a_commit_that_the_hook_saw_counts_once_in_the_trend(world):
    world.commit("Start the shop", {"README.md": "x\n"})
    world.json("connect", "git")
    world.commit(MESSAGE, {"cart.py": "TOTAL = 0\n"})
    world.run("audit", "HEAD", "--each")
    reports = latest_reports(world.services, None)[0]
    assert sorted(each.trigger for each in reports) == ["hook", "manual"]
    assert sum(sum(day[1:]) for day in by_day(reports, time.time(), 2)) == 1
