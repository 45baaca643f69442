"""Messages, answers and stops, through the real hook."""

import json
import os
import shlex
import subprocess
import sys

import pytest

from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.policy.shell.own_commands import refusal
from tests.support.calls import hook_reply, wait_parked
from tests.support.hosts import by_command, machine, set_hosts
from tests.support.leaks import leaks
from tests.support.sessions import ATTENDED, QUESTIONS, Talker, live_node
from tests.support.world import PATIENCE, wait_for

TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hL3nR6"
READ = "Read", {"file_path": "a"}


@pytest.fixture
def node(world):
    world.settings("checkpoints: {enabled: false}\nunattended: wait\n")
    return live_node(world)


def ledger(world):
    assert world.run("verify").returncode == 0
    return [row["kind"] for row in world.store.rows("SELECT kind FROM ledger ORDER BY seq")]


def test_a_message_goes_once_and_whole_to_its_own_agent_and_is_then_masked(world, node):
    talker, other = Talker(world).note("UserPromptSubmit"), Talker(world, "s-2").note("UserPromptSubmit")
    text = f'用 "$(x)" {{y}}\n{TOKEN}'
    assert not node.say("s-1", text).delivered and TOKEN not in repr(talker.now)
    assert other.hook("PostToolUse", *READ) is None
    assert talker.hook("PostToolUse", *READ, agent_id="a1") is None
    # As the first release installed it.
    payload = json.dumps(talker.payload("PostToolUse", *READ))
    subprocess.run(
        f"{world.command[0]} hook claude >/dev/null", shell=True, input=payload, text=True, check=True
    )
    assert talker.now.messages[0].delivered_at is None

    racing = [talker.start(name, *READ) for name in ("PreToolUse", "PostToolUse") * 2]
    (reply,) = filter(None, map(hook_reply, racing))
    assert reply["hookSpecificOutput"]["additionalContext"].endswith(text)
    assert "permissionDecision" not in reply["hookSpecificOutput"]
    assert talker.now.messages[0].delivered_at and not leaks(world, TOKEN)
    assert ledger(world) == ["session.message"]


def test_a_message_keeps_an_ending_turn_going_but_not_a_failed_one(world, node):
    talker = Talker(world).note("UserPromptSubmit")
    node.say("s-1", "one more")
    assert talker.hook("StopFailure") is None
    assert talker.hook("Stop")["decision"] == "block" and talker.now.state == "working"
    assert talker.hook("Stop") is None and talker.now.state == "done"


def test_a_hook_that_carries_messages_never_denies_what_it_cannot_read(world):
    done = world.run("hook", "gemini", "--no-call", stdin="{")
    assert (done.returncode, done.stdout) == (1, "")


def test_a_message_that_cannot_be_sent_is_refused_with_its_cause(world, node):
    Talker(world).note("UserPromptSubmit")
    Talker(world, "over").note("SessionEnd")
    Talker(world, "deaf", "cursor").note("stop")
    node.say("s-1", "x" * 7000)
    for session, text, cause in (
        ("s-1", " \n", "nothing to send"),
        ("s-1", "x" * 8001, "longer than"),
        ("s-1", "x" * 1001, "can wait"),
        ("s-1", "caf\udce9", "not text"),
        ("over", "hi", "has ended"),
        ("deaf", "hi", "no way"),
    ):
        with pytest.raises(UserError, match=cause):
            node.say(session, text)
    assert ledger(world) == ["session.message"]


def test_one_hook_waits_to_wake_a_window_and_none_without_one(world, node):
    talker = Talker(world).note("Stop")
    assert talker.hook("Stop", flags=["--wake"], env={"CLAUDE_CODE_SESSION_ATTENDED": "0"}) is None
    assert talker.hook("stop", flags=["--wake"], env=ATTENDED, cursor_version="3") is None
    waker = talker.start("Stop", flags=["--wake"], env=ATTENDED)
    wait_for(lambda: talker.now.can.wake)
    assert talker.hook("Stop", flags=["--wake"], env=ATTENDED) is None
    node.say("s-1", "wake up")
    assert waker.communicate(timeout=PATIENCE)[1].endswith("wake up\n") and waker.returncode == 2
    assert (talker.now.state, talker.now.can.wake) == ("working", False)


def test_a_question_is_answered_once_here_or_else_in_the_window(world, node):
    talker, question = Talker(world), ("PermissionRequest", "AskUserQuestion", QUESTIONS)
    waiter = talker.start(*question, env=ATTENDED)
    wait_for(lambda: node.sessions() and talker.now.can.answer)
    for answers, since, cause in (["a", "b"], None, "one answer for each"), (["a"], 1.0, "something else"):
        with pytest.raises(UserError, match=cause):
            node.answer_question("s-1", answers, since)
    node.answer_question("s-1", ["no"], talker.now.since)
    with pytest.raises(UserError, match="not asking"):
        node.answer_question("s-1", ["yes"])
    decision = hook_reply(waiter)["hookSpecificOutput"]["decision"]
    assert decision == {"behavior": "allow", "updatedInput": {**QUESTIONS, "answers": {"Before tax?": "No"}}}
    assert ledger(world) == ["session.answered"]

    for end in lambda _hook: talker.note("PostToolUse", *question[1:]), subprocess.Popen.terminate:
        waiter = talker.start(*question, env=ATTENDED)
        wait_for(lambda: talker.now.can.answer)
        end(waiter)
        assert hook_reply(waiter) is None
    assert os.listdir(world.own.path("sessions")) == []


@pytest.mark.parametrize(
    ("vendor", "before", "tool", "ends_turn"),
    [
        ("claude", "PreToolUse", "Bash", True),
        ("codex", "PreToolUse", "Bash", False),
        ("gemini", "BeforeTool", "run_shell_command", True),
    ],
)
def test_a_stop_denies_one_sessions_calls_until_it_is_resumed(world, node, vendor, before, tool, ends_turn):
    talker, other = Talker(world, vendor=vendor), Talker(world, "s-2", vendor)
    parked = talker.start(before, tool, "git push")
    wait_parked(world)
    assert (node.stop_session("s-1"), node.stop_session("s-1")) == (1, 0)
    for reply in hook_reply(parked), talker.hook(before, tool, "ls"):
        assert '"deny"' in json.dumps(reply) and "stopped this session" in json.dumps(reply)
        assert ("continue" in reply) == ends_turn and not reply.get("continue")
    assert "deny" not in json.dumps(other.hook(before, tool, "ls"))
    assert (node.resume_session("s-1"), node.resume_session("s-1")) == (True, False)
    assert "deny" not in json.dumps(talker.hook(before, tool, "ls"))
    assert ledger(world) == ["session.stopped", "call.denied", "session.resumed"]


def test_a_session_on_another_host_is_listed_and_steered_there(world):
    other = machine(world, "box")
    set_hosts(world, box=by_command(other))
    Talker(world, "near").note("Stop")
    far = Talker(other, "far").note("PermissionRequest", "AskUserQuestion", QUESTIONS)
    listed = [(each["session"], each["host"], each["asks"]) for each in world.json("sessions", "--all-hosts")]
    assert listed == [("near", None, None), ("far", "box", "Before tax?")]
    assert not world.json("sessions", "say", "far", "hello", "--host", "box")["delivered"]
    assert world.json("sessions", "stop", "far", "--host", "box")["state"] == "stopped"
    assert (far.now.state, far.now.messages[0].text) == ("stopped", "hello")


def test_agents_may_look_but_not_steer():
    assert [refusal(words.split()) for words in ("sessions", "sessions --all", "status")] == [None] * 3
    assert all(
        refusal(["sessions", "--json", verb, "x"]) for verb in ("say", "answer", "stop", "resume", "seen")
    )


def test_the_jump_goes_to_the_agents_pane_only_while_it_is_there(world, node, terminal, monkeypatch):
    tmux, talker = terminal(argv=["cat"]), Talker(world)
    payload = json.dumps(talker.payload("SessionStart"))
    hook = [*world.command, "hook", "claude"]
    agent = f"import subprocess; subprocess.run({hook}, input={payload.encode()}); input()"
    line = shlex.join(["env", f"SOFAGENT_TUI_HOME={world.own.folder}", sys.executable, "-c", agent])
    pane = tmux.tmux("new-window", "-d", "-P", "-F", "#{pane_id}", line).strip()
    wait_for(lambda: node.sessions() and talker.now.can.jump)
    socket = tmux.folder / "socket"
    assert node.jump("s-1") == f"tmux -S {socket} attach-session -t {pane}"

    terminal(argv=["tmux", "-S", socket, "attach-session"])
    wait_for(lambda: tmux.tmux("list-clients"))
    monkeypatch.setenv("TMUX", f"{socket},1,0")
    monkeypatch.setenv("TMUX_PANE", "%0")
    assert node.jump("s-1") is None and tmux.tmux("list-clients", "-F", "#{pane_id}").strip() == pane
    tmux.tmux("respawn-pane", "-k", "-t", pane, "cat", ";", "select-window", "-t", "%0")
    with pytest.raises(UserError, match="no longer"):
        node.jump("s-1")


def test_several_choices_are_given_by_number_or_name(world, node):
    options = [{"label": "Percent", "description": "10% off"}, {"label": "Fixed"}, {"label": "Free, once"}]
    typed = {
        "3,1": "Free, once, Percent",
        "1，2": "Percent, Fixed",
        "1 2 2": "Percent, Fixed",
        "fixed, 1": "Fixed, Percent",
        "free, once": "Free, once",
        "1, but later": "1, but later",
        "1,7": "1,7",
    }
    asked = [{"question": text, "options": options, "multiSelect": True} for text in typed]
    asked.append({"question": "1,2", "options": options})
    talker = Talker(world)
    waiter = talker.start("PermissionRequest", "AskUserQuestion", {"questions": asked}, env=ATTENDED)
    wait_for(lambda: node.sessions() and talker.now.can.answer)
    listed = world.run("sessions").stdout
    assert "1. Percent: 10% off" in listed and listed.count("You may choose several") == len(typed)
    node.answer_question("s-1", [*typed, "1,2"])
    assert hook_reply(waiter)["hookSpecificOutput"]["decision"]["updatedInput"]["answers"] == {
        **typed,
        "1,2": "1,2",
    }


def test_the_list_says_which_finished_turn_is_not_yet_seen(world, node):
    Talker(world).note("UserPromptSubmit", prompt="Add coupons").note("Stop")
    assert "done, not seen" in world.run("sessions").stdout
    node.mark_seen("s-1")
    assert "done  " in world.run("sessions").stdout
