"""What happens between the operator's answer and the moment at which the hook reads it."""

import json
import signal

import pytest

from sofagent_tui.core.calls import records, waiting
from tests.support.calls import claude_payload, hook_reply, start_hook, wait_parked


def stopped_hook(world, event="PreToolUse"):
    hook = start_hook(world, claude_payload(world, "Bash", "git push origin main", event))
    (record,) = wait_parked(world)
    with world.store.writing():  # So that it is not stopped while it holds the lock.
        hook.send_signal(signal.SIGSTOP)
    return hook, record


def goes_on(hook):
    hook.send_signal(signal.SIGCONT)
    output = hook_reply(hook)["hookSpecificOutput"]
    return output.get("decision") or {
        "behavior": output["permissionDecision"],
        "message": output["permissionDecisionReason"],
        **output,
    }


@pytest.mark.parametrize("event", ["PreToolUse", "PermissionRequest"])
@pytest.mark.parametrize(
    "answer", [("approve",), ("waive",), ("approve", "--input", '{"command": "git push"}')]
)
def test_a_halt_overtakes_an_approval_that_the_agent_has_not_heard(world, event, answer):
    hook, record = stopped_hook(world, event)
    assert world.run(answer[0], record.id, *answer[1:]).returncode == 0
    world.run("halt")
    reply = goes_on(hook)
    assert reply["behavior"] == "deny" and "halted" in reply["message"]
    assert records.get(world.store, record.id).outcome == "unsent"
    assert list((world.home / ".sofagent-tui" / waiting.CALLS).iterdir()) == []
    assert world.run("verify").returncode == 0


@pytest.mark.parametrize("found, runs", [("git push origin topic", True), ("git push origin other", False)])
def test_only_the_edit_that_was_approved_runs(world, found, runs):
    hook, record = stopped_hook(world)
    world.run("approve", record.id, "--input", '{"command": "git push origin topic"}')
    world.write(waiting.edit_file(world.own, record.id), json.dumps({"command": found}))
    reply = goes_on(hook)
    if runs:
        assert (reply["behavior"], reply["updatedInput"]) == ("allow", {"command": found})
    else:
        assert reply["behavior"] == "deny" and "not those that were approved" in reply["message"]
        assert "updatedInput" not in reply
