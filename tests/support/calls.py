"""Calls for tests: parked in this process, stored as finished, or sent through the real hook."""

import contextlib
import json

from sofagent_tui.core.calls import journal, records, waiting
from sofagent_tui.core.policy import judge, load_policy
from sofagent_tui.core.sessions import seen
from sofagent_tui.core.vendors.call import Call, Verdict
from sofagent_tui.core.vendors.table import effects_of
from tests.support.world import PATIENCE, wait_for


def make_call(world, tool, arguments, **fields):
    """A text in place of the arguments is a shell command."""
    arguments = {"command": arguments} if isinstance(arguments, str) else arguments
    usual = {"vendor": "claude", "cwd": str(world.repo), "session": "s-1", "editable": True}
    return Call(tool=tool, input=arguments, **{**usual, **fields})


def next_id(world):
    """Ids that are the same in every run, for snapshots."""
    return f"c0ffee{(world.store.value('SELECT MAX(seq) FROM calls') or 0) + 1:06d}"


def park(world, tool, arguments, *, at=None, wait=540, **fields):
    """Parks a call whatever the policy says, with a waiter that lives as long as the test."""
    call, at, call_id = make_call(world, tool, arguments, **fields), at or world.now, next_id(world)
    effects = effects_of(call)
    verdict = judge(call, effects, load_policy(world.store), world.store, at)._replace(state="parked")
    world.enter_context(contextlib.closing(waiting.Listener(world.own, waiting.CALLS, call_id)))
    seen.see(world.store, call.vendor, call.session, call.cwd, "call", None, at)
    journal.add(world.store, call_id, call, effects, verdict, at, deadline=at + wait)
    return records.get(world.store, call_id)


def record(world, tool, arguments, *, state="passed", at=None, reads=(), writes=(), outcome=None, **fields):
    """Stores a call that is over."""
    call, at, call_id = make_call(world, tool, arguments, **fields), at or world.now, next_id(world)
    verdict = Verdict(state, "a test stored it", reads=tuple(map(str, reads)), writes=tuple(map(str, writes)))
    seen.see(world.store, call.vendor, call.session, call.cwd, "call", None, at)
    journal.add(world.store, call_id, call, effects_of(call), verdict, at, who="gate")
    with world.store.writing() as db:
        db.execute("UPDATE calls SET outcome = ? WHERE id = ?", (outcome, call_id))
    return records.get(world.store, call_id)


def claude_payload(world, tool, arguments, event="PreToolUse", **fields):
    arguments = {"command": arguments} if isinstance(arguments, str) else arguments
    payload = {"session_id": "s-1", "cwd": str(world.repo), "permission_mode": "default"}
    if event != "PermissionRequest":
        payload["tool_use_id"] = "toolu_1"
    return {**payload, "hook_event_name": event, "tool_name": tool, "tool_input": arguments, **fields}


def start_hook(world, payload, *words, vendor="claude", **options):
    process = world.start("hook", vendor, *words, **options)
    process.stdin.write(json.dumps(payload))
    process.stdin.close()
    process.stdin = None
    return process


def hook_reply(process):
    """The one JSON object that the hook printed, or None for silence."""
    stdout, stderr = process.communicate(timeout=PATIENCE)
    assert process.returncode == 0, stderr
    return json.loads(stdout) if stdout else None


def wait_parked(world, count=1):
    """The parked calls, once there are that many."""

    def enough():
        found = records.select(world.store, "state = 'parked'")
        return found if len(found) >= count else None

    return wait_for(enough, f"{count} parked calls")
