"""Which projects are known, what is gathered from them, and whose lessons an agent is told."""

import json
import os
import shutil

import pytest

from sofagent_tui.core.audit.run import audit
from sofagent_tui.core.base.times import DAY
from sofagent_tui.core.calls import records
from sofagent_tui.core.env import programs
from sofagent_tui.core.gate.pruning import prune
from sofagent_tui.core.node.project_needs import Gatherer
from sofagent_tui.core.node.projects import read_projects
from sofagent_tui.core.sessions import seen
from sofagent_tui.core.think import changes
from sofagent_tui.core.think.brief import brief
from sofagent_tui.core.think.memory import load_memory
from tests.core.logs.test_logs_daemon import GONE, node
from tests.support import histories
from tests.support.loops import loop_run
from tests.support.projects import in_folder, project, work_in, worktree

OLD_LESSON = "\n## 2026-09-01 10:00 任务: 对账\n\n- #教训: 先抽样再全量\n"


def listed(world):
    return [(each.name, each.exists) for each in read_projects(world.services)]


def needs(world, gatherer=None):
    found = (gatherer or Gatherer()).gather(world.services)
    assert found.problems == []
    return {(found.titles[need.folder], need.kind): (need.number, need.detail) for need in found.needs}


def test_the_command_lists_each_project_once(world):
    assert world.json("projects") == [] and "No project yet" in world.run("projects").stdout
    world.commit("Start", {"src/cart.py": ""})
    tree, plain = worktree(world, "coupons"), world.home / os.fsdecode(b"caf\xe9 \x1b[2J")
    plain.mkdir()
    for age, folder in enumerate([tree.repo / "src", plain, world.repo / "src"]):
        work_in(world, folder, world.now - age)
    plain_one, shop = world.json("projects")
    assert plain_one["path"] == str(plain) and plain_one["exists"]
    assert shop == {
        "name": "shop",
        "path": str(world.repo),
        "host": None,
        "last_seen": "2026-12-25T14:00:00+08:00",
        "exists": True,
        "checkouts": [str(tree.repo)],
    }
    assert "\x1b" not in world.run("projects").stdout


def test_projects_outlive_their_pruned_calls_and_sessions(world):
    long_ago = world.now - 400 * DAY
    api, notes = project(world, "api", long_ago), world.home / "notes"
    tree = worktree(api, "api-sdk")
    notes.mkdir()
    work_in(world, world.repo, long_ago - 2)
    work_in(world, tree.repo, long_ago)
    seen.see(world.store, "claude", "only started", str(notes), "start", None, long_ago - 1)
    api.git("worktree", "remove", str(tree.repo))
    before = read_projects(world.services)
    assert [(each.name, each.checkouts) for each in before] == [("shop", ()), ("notes", ()), ("api", ())]
    prune(world.store, 30, world.now)
    assert records.select(world.store) == [] and seen.workspaces(world.store) == []
    assert read_projects(world.services) == before
    work_in(world, notes, world.now + 1)
    assert [name for name, _exists in listed(world)] == ["shop", "api", "notes"]


def test_moved_and_deleted_projects_and_equal_names(world):
    for age, path in enumerate(["work/api", "oss/api", "old/web"]):
        project(world, path)
        work_in(world, world.home / path, world.now + 9 - age)
    assert listed(world) == [("web", True), ("oss/api", True), ("work/api", True)]
    (world.home / "old/web").rename(world.home / "web")
    shutil.rmtree(world.home / "oss")
    work_in(world, world.home / "web", world.now + 10)
    assert listed(world) == [("old/web", False), ("oss/api", False), ("api", True), ("web", True)]
    world.now += 31 * DAY
    assert listed(world) == [("api", True), ("web", True)]


def test_an_unaudited_commit_is_found_once_and_git_runs_only_after_a_change(world, monkeypatch):
    api, gatherer = project(world, "api"), Gatherer()
    assert needs(world, gatherer) == {}
    api.commit("Skip the hook", {"a.py": "a = 1\n"})
    tree = worktree(api, "sdk")
    work_in(world, tree.repo)
    tree.commit("Skip it again", {"b.py": "b = 1\n"})
    both = {("api", "unaudited"): (1, "Skip the hook"), ("api@sdk", "unaudited"): (1, "Skip it again")}
    assert needs(world, gatherer) == needs(world, gatherer) == both
    with monkeypatch.context() as patch:
        patch.setattr(programs, "run", lambda *words, **_options: pytest.fail(f"it ran {words}"))
        assert needs(world, gatherer) == both
    audit(api.services, "HEAD", False)
    assert list(needs(world, gatherer)) == [("api@sdk", "unaudited")]


def test_fetched_commits_raise_no_alarm_and_pushed_ones_do(world):
    api = project(world, "api")
    world.git("clone", "--quiet", "--bare", str(api.repo), str(world.home / "api.git"))
    world.git("clone", "--quiet", str(world.home / "api.git"), str(world.home / "theirs"))
    theirs = in_folder(world, world.home / "theirs")
    theirs.commit("Made elsewhere", {"a.py": "a = 1\n"})
    theirs.git("push", "--quiet")
    api.git("remote", "add", "origin", str(world.home / "api.git"))
    api.git("pull", "--quiet", "origin", "main")
    assert needs(world) == {}
    api.commit("Made here", {"b.py": "b = 1\n"})
    api.git("push", "--quiet", "origin", "main")
    assert needs(world) == {("api", "unaudited"): (1, "Made here")}


def test_sofagents_files_in_another_project(world):
    api = project(world, "api")
    loop_run(api, "loop-1")
    api.write(".sofagent/think.md", OLD_LESSON)
    failed = histories.audit("Add a key", fired={2: ("FAIL", "a key")})
    api.write(".sofagent/audit/history.jsonl", json.dumps(failed) + "\n")
    node(api, pid=GONE)
    found = needs(world)
    assert "dead" in found.pop(("api", "dead"))[1]
    assert found == {
        ("api", "waiting"): (1, "Add expiry to coupons"),
        ("api", "failed"): (1, "A2 Add a key"),
        ("api", "stale"): (1, "先抽样再全量"),
    }
    assert needs(api) == {}


def test_a_broken_repository_is_a_problem_beside_the_rest(world):
    api, web = project(world, "api"), project(world, "web")
    web.commit("Skip the hook", {"a.py": "a = 1\n"})
    api.write(".git/config", "[broken\n")
    found = Gatherer().gather(world.services)
    assert [need.folder for need in found.needs] == [str(web.repo)]
    assert [problem.file for problem in found.problems] == [str(api.repo)]


def test_lessons_reach_every_worktree_and_no_other_project(world):
    api = project(world, "api")
    one, two = worktree(api, "one"), worktree(api, "two")
    changes.add(one.services, "Round the totals last")
    assert not one.data.exists()
    two.write(".sofagent/think.md", OLD_LESSON)
    [theirs] = [each for each in load_memory(two.services).lessons if "抽样" in each.text]
    changes.confirm(two.services, theirs.id)
    for checkout in api, one, two:
        assert "Round the totals" in brief(checkout.services) and "抽样" in brief(checkout.services)
    assert "抽样" in one.run("think", "brief").stdout
    assert brief(world.services) == ""
    api.git("worktree", "remove", "--force", str(one.repo))
    assert "Round the totals" in brief(two.services)


def test_the_copies_of_a_committed_lesson_count_once_and_retire_together(world):
    world.commit("Keep the lessons", {".sofagent/think.md": OLD_LESSON})
    tree = worktree(world, "coupons")
    [here], [there] = load_memory(world.services).lessons, load_memory(tree.services).lessons
    assert here.confidence == there.confidence
    assert tree.run("think", "retire", there.id).returncode == 0
    assert load_memory(world.services).lessons == load_memory(tree.services).lessons == []
    assert tree.run("think", "undo").returncode == 0
    assert [(each.data / "think.md").read_text() for each in (world, tree)] == [OLD_LESSON] * 2
