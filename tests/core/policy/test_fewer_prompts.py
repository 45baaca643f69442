"""Wider waivers, suggested rules and the replay, through the real commands where a user would."""

import time

import pytest

from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.calls.waivers import Reach
from sofagent_tui.core.gate import flow, halt, queue
from sofagent_tui.core.node.local import LocalNode
from tests.support.calls import make_call, park


@pytest.fixture(autouse=True)
def today(world):
    world.now = time.time()


@pytest.fixture
def remote(world):
    """A branch `feat` that is three commits ahead of `origin`."""
    world.git("init", "--quiet", "--bare", str(world.home / "origin.git"))
    world.git("remote", "add", "origin", str(world.home / "origin.git"))
    world.commit("Start", {"a": "0"})
    world.git("checkout", "--quiet", "-b", "feat")
    world.git("push", "--quiet", "--set-upstream", "origin", "feat", "main")
    for number in range(3):
        world.commit("More", {"a": f"more {number}"})


def answer(world, line, state, tool="Bash"):
    queue.settle(world.store, park(world, tool, line).id, state, "op", world.now)


def test_a_waiver_of_an_effect_covers_every_tool_and_nothing_graver(world, verdict):
    waiver = world.json("waive", park(world, "Bash", "echo a >> CLAUDE.md").id, "--scope", "effect")
    assert (waiver["scope"], waiver["effects"]) == ("effect", ["steer"])
    assert verdict({"file_path": "AGENTS.md", "content": ""}, "Write").state == "waived"
    assert [verdict(line).state for line in ("git push", "cp .env CLAUDE.md")] == ["parked"] * 2
    assert "teach the gate" in world.run("waive", park(world, "Bash", "frob").id, "--scope", "effect").stderr


@pytest.mark.parametrize(
    ("flags", "states"),
    [
        ((), "parked parked"),
        (("--project",), "waived parked"),
        (("--project", "--any-agent"), "waived waived"),
    ],
)
def test_a_waiver_reaches_as_far_as_it_is_told(world, verdict, flags, states):
    world.commit("Start", {"a": ""})
    world.git("worktree", "add", "--quiet", tree := str(world.home / "tree"))
    world.git("init", "--quiet", other := str(world.home / "other"))
    world.json("waive", park(world, "Bash", "git push").id, "--scope", "command", *flags)
    found = verdict("git push", cwd=tree), verdict("git push", "run_shell_command", vendor="gemini", cwd=tree)
    assert [each.state for each in found] == states.split()
    assert verdict("git push", cwd=other).state == "parked"
    assert world.run("verify").returncode == 0


def test_one_branch_can_be_pushed_all_day(world, remote, verdict):
    world.json(
        "waive", park(world, "Bash", "git push -u origin feat").id, "--scope", "branch", "--for", "24h"
    )
    same = "git push", "git push origin HEAD", "git push origin HEAD:refs/heads/feat 2>&1 | tail"
    assert {verdict(line).state for line in same} == {"waived"}
    other = (
        "origin main",
        "origin feat main",
        "origin HEAD:main",
        "-f",
        "origin +feat",
        "origin :feat",
        "--tags",
        "--all",
    )
    assert {verdict(f"git push {rest}").state for rest in other} == {"parked"}
    world.settings("profile: balanced\n")
    assert verdict("git checkout main && git push").state == "parked"
    world.git("checkout", "--quiet", "main")
    assert verdict("git push").state == "parked"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("git push", "pushes 3 commits to origin/feat"),
        ("git push origin HEAD:new", "pushes 3 commits to the new branch origin/new"),
        ("git push -f origin main:feat", "overwrites origin/feat: adds 0 commits, and drops at least 0"),
    ],
)
def test_a_push_is_said_in_commits(world, remote, line, words):
    assert LocalNode(world.services).context(park(world, "Bash", line).id).consequences[0].words == words


def test_a_saved_rule_covers_nothing_graver(world, verdict):
    node, call = LocalNode(world.services), park(world, "Bash", "git push origin a")
    node.pass_always(call.id, node.offers(call.id)["command", Reach(True, True)].rule)
    assert verdict("git push origin b", "run_shell_command", vendor="gemini").state == "passed"
    assert verdict("git push --force").state == "parked"


def test_rules_are_suggested_from_approvals_and_never_after_a_denial(world, verdict):
    for number in range(3):
        for line in (
            f"git push origin b{number}",
            f"git fetch r{number}",
            "git push --force",
            "frob && git reset --hard",
        ):
            answer(world, line, "approved")
        answer(world, {"file_path": "CLAUDE.md", "content": str(number)}, "approved", "Write")
    answer(world, "git add .", "approved")
    answer(world, "ls && git fetch elsewhere", "denied")
    park(world, "Bash", "git push")
    halt.halt(world.store, "op", world.now)
    found = world.json("rules", "suggest")
    named = {each["rule"].get("command") or each["rule"]["path"]: each for each in found}
    assert {name: each["prompts"] for name, each in named.items()} == {"git push": 3, "./CLAUDE.md": 3}
    assert world.run("rules", "accept", "nothing").returncode == 3
    assert world.run("rules", "accept", named["git push"]["id"]).returncode == 0
    assert [verdict(line).state for line in ("git push origin c", "git push -f")] == ["passed", "parked"]
    assert len(world.json("rules", "suggest")) == 1
    assert [verdict(f"sofagent-tui rules {verb}").state for verb in ("suggest", "accept 1")] == [
        "parked",
        "refused",
    ]


def test_a_replay_shows_a_change_before_it_is_made(world):
    patch = "*** Begin Patch\n*** Add File: a.py\n+1\n*** End Patch"
    calls = [make_call(world, "Bash", line) for line in ("ls", "git add .", "mkdir a", "git push")]
    for call in [*calls, make_call(world, "apply_patch", patch, vendor="codex")]:
        flow.ask(world.store, call, flow.Caller(wait=0))
    counts = "calls", "prompts_before", "prompts_after", "changed"
    assert [world.json("rules", "replay")[key] for key in counts] == [5, 3, 3, 0]
    assert [world.json("rules", "replay", "--profile", "balanced")[key] for key in counts] == [5, 3, 1, 2]
    draft = world.write(world.home / "draft.yml", "rules: [{action: refuse, path: a.py}]\n")
    [change] = world.json("rules", "replay", "--settings", draft)["changes"]
    assert (change["before"], change["after"]) == ("passed", "refused")


def test_an_exact_call_reaches_no_further(world):
    with pytest.raises(UserError, match="wider scope"):
        LocalNode(world.services).grant(park(world, "Bash", "make").id, "call", 60, reach=Reach(project=True))
