"""sofagent's own queues: loop runs that we may answer, and gateway calls that we may only show."""

import json

import pytest

from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.node import inbox
from sofagent_tui.core.sofagent import loops
from tests.support.loops import fake_resume, loop_run

WAITING = "loop-2026-12-25T04-50-27-849Z-379cbb"
GATEWAY = "gw-my2iia7u-f282b276ad04"


def parked_ids(world):
    return [record.id for record in inbox.read_inbox(world.services).parked]


def the_run(world):
    [run] = inbox.read_sofagent(world.services).runs.values()
    return run


def test_the_real_sample(world):
    world.use_sample_home()
    run, gateway = world.json("calls")
    assert (run["id"], run["input"]["task"]) == (WAITING, "Add expiry to src/coupon.js")
    assert run["input"]["auditResult"] == "PASS" and "A1" in run["input"]["auditReport"]
    assert (gateway["id"], gateway["tool"]) == (GATEWAY, "delete_customer")
    finished = world.json("calls", "--all")[0]
    assert (finished["input"]["task"], finished["state"]) == ("Tidy src/cart.js", "approved")

    refused = world.run("approve", GATEWAY)
    assert refused.returncode == 3 and "Only the program that hosts" in refused.stderr
    assert world.run("approve", finished["id"]).returncode == 3

    done = world.run("deny", WAITING, "--reason", "add a test")
    assert done.returncode == 0 and "loop --resume" in done.stderr
    written = json.loads((world.home / f".sofagent/data/hitl/resolved/{WAITING}.json").read_text())
    assert (written["checkpointId"], written["decision"], written["comment"]) == (
        WAITING,
        "reject",
        "add a test",
    )
    assert written["resolvedAt"].endswith("Z") and written["resolvedAt"] > "2026-12-25T04:50:27.954Z"
    assert [call["id"] for call in world.json("calls")] == [GATEWAY]
    assert world.run("approve", WAITING).returncode == 3


@pytest.mark.parametrize("status", ["completed", "aborted", "blocked", "running"])
def test_a_run_that_has_moved_on_does_not_wait(world, status):
    loop_run(world, "loop-1", status=status)
    assert parked_ids(world) == []


@pytest.mark.parametrize(
    "answer",
    [
        {"checkpointId": "loop-1", "decision": "reject", "resolvedAt": "2026-12-25T04:59:59.999Z"},
        {"checkpointId": "loop-1", "decision": "waive", "resolvedAt": "2026-12-25T05:30:00.000Z"},
        {"checkpointId": "loop-1", "decision": "approve"},
    ],
)
def test_a_stale_or_invalid_answer_is_no_answer(world, answer):
    loop_run(world, "loop-1")
    world.write(".sofagent/hitl/resolved/loop-1.json", json.dumps(answer))
    assert parked_ids(world) == ["loop-1"]
    with pytest.raises(UserError, match="answered"):
        loops.resume(world.services, the_run(world))


def test_a_rejection_is_not_left_to_be_replayed(world):
    loop_run(world, "loop-1")
    fake_resume(world, parks_again=True)
    after = loops.resume(
        world.services, loops.answer(world.services, the_run(world), "reject", "tester", None)
    )
    assert after.waiting and not after.answer_file.exists()


def test_an_answer_binds_to_the_round_that_was_shown(world):
    loop_run(world, "loop-1")
    shown = the_run(world)
    loop_run(world, "loop-1", at="2026-12-25T05:10:00.000Z")
    with pytest.raises(UserError, match="moved on"):
        loops.answer(world.services, shown, "approve", "tester", None)


def test_only_the_latest_run_is_resumed(world):
    loop_run(world, "loop-1")
    answered = loops.answer(world.services, the_run(world), "approve", "tester", None)
    loop_run(world, "loop-2", at="2026-12-25T05:10:00.000Z")
    with pytest.raises(UserError, match="latest"):
        loops.resume(world.services, answered)


def test_an_exit_code_of_zero_is_not_taken_for_success(world):
    loop_run(world, "loop-1")
    world.settings("sofagent:\n  resume_command: 'true'\n")
    with pytest.raises(UserError, match="not resumed"):
        loops.resume(world.services, loops.answer(world.services, the_run(world), "approve", "tester", None))


def test_a_broken_file_is_a_problem_and_hides_nothing(world):
    loop_run(world, "loop-1")
    world.write(".sofagent/hitl/pending/loop-0.json", "{")
    world.write(".sofagent/gateway/pending/gw-1.json", '{"request": 3, "createdAt": []}')
    done = world.run("calls", "--json")
    assert {call["id"] for call in json.loads(done.stdout)} == {"loop-1", "gw-1"}
    assert "loop-0.json:1: not valid JSON" in done.stderr
