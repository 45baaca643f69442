"""Commands that are run from a folder which has been deleted, as a worktree is when its agent is done."""

import os

import pytest

from tests.support.calls import claude_payload, hook_reply, start_hook, wait_parked


@pytest.fixture
def nowhere(world):
    """Options that start a process in a deleted folder."""
    folder = world.home / "worktree"

    def enter():
        os.mkdir(folder)
        os.chdir(folder)
        os.rmdir(folder)

    return {"preexec_fn": enter}


def test_halt_halts(world, nowhere):
    hook = start_hook(world, claude_payload(world, "Bash", "git push"), **nowhere)
    wait_parked(world)
    assert world.json("halt", **nowhere) == {"halted": True, "denied": 1}
    assert hook_reply(hook)["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert world.json("resume", **nowhere) == {"halted": False}


@pytest.mark.parametrize("verb, state", [("approve", "approved"), ("deny", "denied"), ("waive", "waived")])
def test_a_call_is_answered(world, nowhere, verb, state):
    start_hook(world, claude_payload(world, "Bash", "git push"))
    assert world.run(verb, wait_parked(world)[0].id, **nowhere).returncode == 0
    assert [call["state"] for call in world.json("calls", "--all", **nowhere)] == [state]


@pytest.mark.parametrize(
    "line",
    [
        "waivers",
        "agents",
        "notices",
        "tasks",
        "rules",
        "verify",
        "doctor",
        "connect claude",
        "disconnect claude",
    ],
)
def test_a_command_that_needs_no_folder_ends_as_it_does_elsewhere(world, nowhere, line):
    done = world.run(*line.split(), **nowhere)
    assert "no project is read" in done.stderr
    assert done.returncode == world.run(*line.split(), cwd=world.home).returncode != 3


@pytest.mark.parametrize("line", ["audit", "think list", "ask deploy"])
def test_a_command_that_needs_one_names_the_cause(world, nowhere, line):
    done = world.run(*line.split(), **nowhere)
    assert done.returncode == 3 and "the working folder was deleted: change" in done.stderr


def test_the_folder_can_be_named(world, nowhere):
    world.commit("Add the cart", {"cart.py": "total = 0\n"})
    assert world.run("audit", "HEAD", "--repo", world.repo, **nowhere).returncode == 0
