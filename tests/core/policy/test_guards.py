"""Guards against a runaway agent."""

from sofagent_tui.core.gate import queue
from sofagent_tui.core.gate.waivers_grant import grant
from tests.support.calls import park, record


def make(world, *lines, **fields):
    for line in lines:
        record(world, "Bash", line, **fields)


def test_the_same_call_many_times_running_parks_until_it_is_approved(world, verdict):
    make(world, *["ls"] * 9)
    assert verdict("ls").state == "passed"
    record(world, "Bash", {"command": "ls", "description": "once more"})
    found = verdict("ls")
    assert (found.state, found.guard, found.reason) == (
        "parked",
        True,
        "the agent has made this same call 10 times running",
    )
    assert verdict("pwd").state == verdict("ls", session="s-2").state == "passed"

    queue.settle(world.store, park(world, "Bash", "ls").id, "denied", "op", world.now)
    assert verdict("ls").guard
    queue.settle(world.store, park(world, "Bash", "ls").id, "approved", "op", world.now)
    make(world, *["ls"] * 9)
    assert verdict("ls").state == "passed"
    make(world, "ls")
    assert verdict("ls").guard


def test_another_call_ends_a_run_but_not_one_from_another_subagent(world, verdict):
    world.settings("guards: {repeats: 2}")
    make(world, "ls", "pwd", "ls")
    assert verdict("ls").state == "passed"
    make(world, "pwd", subagent="helper")
    make(world, "ls")
    assert verdict("ls").guard


def test_a_budget_holds_for_its_period_and_starts_afresh_when_approved(world, verdict):
    world.settings("guards: {budget: 3, period: 10m}")
    make(world, "echo 0", at=world.now - 601)
    make(world, "echo 1", "echo 2")
    assert verdict("ls").state == "passed"
    make(world, "echo 3")
    assert verdict("ls").reason == "the agent has used its budget of 3 calls in 10 min"
    assert verdict("cat ~/.ssh/deploy").state == "refused"
    assert not verdict({"file_path": "a"}, "Edit", prompt=True).guard

    queue.settle(world.store, park(world, "Bash", "ls").id, "approved", "op", world.now)
    make(world, "echo 4", "echo 5")
    assert verdict("ls").state == "passed"
    make(world, "echo 6")
    assert verdict("ls").guard
    world.now += 601
    assert verdict("ls").state == "passed"


def test_callers_without_a_session_are_counted_by_workspace(world, verdict):
    world.settings("guards: {budget: 2, repeats: 0}")
    make(world, "ls", "ls", session=None, cwd=str(world.home))
    assert verdict("ls", session=None).state == "passed"
    make(world, "ls", "ls", session=None)
    assert verdict("ls", session=None).guard


def test_a_waiver_does_not_lift_a_guard(world, verdict):
    world.settings("guards: {repeats: 2}")
    make(world, "pytest", "pytest")
    paused = park(world, "Bash", "pytest")
    grant(world.store, park(world, "Bash", "make", session="s-2").id, "tool", 900, "op", world.now)
    assert queue.parked(world.store, world.now) == [paused]
    assert verdict("pytest").guard and verdict("pytest -x").state == "waived"
