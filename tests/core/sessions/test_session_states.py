"""What each session is doing, from its vendor's events and files."""

import json
import subprocess
import sys
import time
from datetime import UTC, datetime

import pytest

from sofagent_tui.core import connect
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.node.local import LocalNode
from tests.support.calls import park, record
from tests.support.leaks import leaks
from tests.support.sessions import QUESTIONS, Talker, live_node
from tests.support.webhook import Receiver
from tests.support.world import wait_for

TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hL3nR6"


@pytest.fixture(autouse=True)
def no_checkpoints(world):
    world.settings("checkpoints: {enabled: false}\nwebhook: {after: 1s}\n")


def working(world, name, task="Add coupons", **usual):
    return Talker(world, name, **usual).note("UserPromptSubmit", prompt=task)


def test_sessions_come_in_order_of_need_and_status_counts_them(world):
    node = live_node(world)
    working(world, "ended").note("SessionEnd")
    working(world, "busy")
    working(world, "read").note("Stop")
    node.mark_seen("read")
    working(world, "finished").note("Stop", last_assistant_message="All pass.")
    park(world, "Bash", "git push", session="parks", at=time.time())
    working(world, "curious").note("PermissionRequest", "AskUserQuestion", QUESTIONS)
    working(world, "held")
    node.stop_session("held")
    Talker(world, "ancient").note("Stop", at=time.time() - 90_000)
    assert [(each.session, each.state) for each in node.sessions()] == [
        ("curious", "asking"),
        ("parks", "waiting"),
        ("finished", "done"),
        ("busy", "working"),
        ("read", "done"),
        ("held", "stopped"),
        ("ended", "gone"),
    ]
    listed = world.json("sessions", "--all")
    assert [each["session"] for each in listed][:2] == ["ancient", "ended"]
    assert {"asks": "Before tax?", "branch": "main", "project": str(world.repo)}.items() <= listed[-2].items()
    assert world.json("status") == {"parked": 1, "asking": 1, "done": 1, "halted": False}
    node.halt()
    assert world.run("status").stdout == world.run("status", "--read-only").stdout == "sofagent ■ ?1 ✓1\n"
    states = {agent.session: agent.state for agent in node.agents()[0]}
    assert (states["curious"], states["busy"], states["held"]) == ("idle", "working", "idle")


def test_status_loads_no_slow_library_and_makes_no_store(world):
    assert (
        world.run("status").stdout == "sofagent -\n" and not (world.home / ".sofagent-tui/store.db").exists()
    )
    working(world, "s-1", transcript_path=str(world.write("t.jsonl", "{}\n")))
    argv = [sys.executable, "-X", "importtime", *world.command, "status"]
    done = subprocess.run(argv, env=world.env, capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.split("\n")}
    assert "sqlite3" in loaded and not loaded & {"argparse", "psutil", "subprocess", "yaml", "dataclasses"}


def test_the_task_is_the_first_prompt_with_secrets_masked(world):
    talker = Talker(world).note("SessionStart")
    assert (talker.now.state_word, talker.now.unseen) == ("idle", False)
    talker.note("UserPromptSubmit", prompt="<task-notification>\n…")
    talker.note("UserPromptSubmit", prompt=f"\n部署 with\n{TOKEN} " + "x" * 100_000)
    talker.note("UserPromptSubmit", prompt="yes").note("SessionStart", source="compact")
    assert talker.now.task.startswith("部署 with ") and len(talker.now.task) < 520
    assert talker.now.state == "working"
    talker.note("Stop", last_assistant_message=f"I used {TOKEN}.")
    assert talker.now.last_message.startswith("I used") and not leaks(world, TOKEN)


def stamped(entry, later=5):
    return json.dumps({**entry, "timestamp": datetime.fromtimestamp(time.time() + later, UTC).isoformat()})


ESC = {"type": "user", "message": {"content": [{"type": "text", "text": "[Request interrupted by user]"}]}}


@pytest.mark.parametrize(
    ("vendor", "prompt", "entry", "ending"),
    [
        ("claude", "UserPromptSubmit", ESC, "interrupted"),
        ("claude", "UserPromptSubmit", {"type": "assistant", "isApiErrorMessage": True}, "failed"),
        ("codex", "UserPromptSubmit", {"payload": {"type": "turn_aborted"}}, "interrupted"),
        ("codex", "UserPromptSubmit", {"payload": {"type": "task_complete"}}, "failed"),
        ("gemini", "BeforeAgent", {"type": "info", "content": "Request cancelled."}, "interrupted"),
        ("gemini", "BeforeAgent", {"type": "error", "content": "[API Error]"}, "failed"),
    ],
)
def test_a_turn_that_ends_with_no_event_is_read_from_the_transcript(world, vendor, prompt, entry, ending):
    file, node = world.write("t.jsonl", stamped(entry, -60) + "\n"), live_node(world)
    talker = Talker(world, vendor=vendor, transcript_path=str(file)).note(prompt, prompt="go")
    before = node.sessions_revision()
    assert talker.now.state == "working"
    file.write_bytes(b"\xff[1]\n[]\n" + stamped(entry).encode() + b'\n{"type": "mode"}\n{"half')
    assert (talker.now.state, talker.now.ending) == ("done", ending) and node.sessions_revision() != before
    assert node.agents()[0][0].state == "idle"


@pytest.mark.parametrize(
    ("vendor", "event", "fields", "ending"),
    [
        ("claude", "StopFailure", {"error": "rate_limit"}, "failed"),
        ("claude", "Notification", {"notification_type": "idle_prompt"}, "interrupted"),
        ("codex", "Interrupt", {}, "interrupted"),
        ("cursor", "stop", {"status": "aborted"}, "interrupted"),
    ],
)
def test_an_interrupted_or_failed_turn_is_not_working(world, vendor, event, fields, ending):
    record(world, "Bash", "ls", vendor=vendor, at=time.time())
    now = Talker(world, vendor=vendor).note(event, **fields).now
    assert (now.state, now.ending, now.unseen) == ("done", ending, ending == "failed")


def test_a_question_outlasts_the_calls_beside_it_and_ends_with_its_own(world):
    talker = working(world, "s-1")
    talker.hook("PreToolUse", "AskUserQuestion", QUESTIONS)
    since = talker.now.since
    talker.note("PostToolUse", "Read", {"file_path": "a"})
    talker.note("PostToolUse", "Bash", "ls", agent_id="a1")
    talker.note("PermissionRequest", "AskUserQuestion", QUESTIONS)
    talker.note("Notification", notification_type="permission_prompt", message="Claude needs you")
    assert (talker.now.question, talker.now.since) == ("Before tax?", since)
    assert talker.note("PostToolUse", "AskUserQuestion", QUESTIONS).now.state == "working"
    assert talker.note("PermissionRequest", "ExitPlanMode", {"plan": "1. Test"}).now.asks.kind == "plan"


def test_the_vendors_own_dialog_is_asking_until_the_call_has_run(world):
    codex = working(world, "s-1", vendor="codex")
    assert codex.hook("PermissionRequest", "mcp__docs__get_page", {}, flags=("--wait", "0")) is not None
    assert codex.now.state == "working"
    world.settings("profile: watch\n")
    assert codex.hook("PermissionRequest", "mcp__docs__get_page", {}, flags=("--wait", "0")) is None
    assert (codex.now.state, codex.now.asks.kind) == ("asking", "dialog")
    assert codex.note("PostToolUse", "mcp__docs__get_page", {}).now.state == "working"


def test_subagents_go_by_their_descriptions(world):
    talker = working(world, "s-1")
    for number, description in enumerate(("Find callers", "Read docs")):
        talker.hook("PreToolUse", "Agent", {"description": description})
        talker.note("SubagentStart", agent_id=f"a{number}", agent_type="Explore")
        talker.note("PostToolUse", "Agent", {"description": description})
    assert talker.now.subagents == ("Find callers", "Read docs")
    talker.note("SubagentStop", agent_id="a0", agent_type="Explore")
    talker.note("Stop", background_tasks=[{"id": "a1"}])
    talker.note("PostToolUse", "Bash", "ls", agent_id="a1", agent_type="Explore")
    assert (talker.now.state, talker.now.subagents) == ("done", ("Read docs",))
    assert talker.note("Stop", background_tasks=[]).now.subagents == ()


def test_codex_sessions_of_one_minute_have_different_names_and_any_id_finds_one(world):
    ids = [f"01a2c034-5aae-7643-8552-c6ce2fa9894{n}" for n in range(3)]
    for each in ids:
        working(world, each, vendor="codex")
    node = live_node(world)
    sessions = node.sessions()
    assert len({each.name for each in sessions}) == 3
    assert {agent.name for agent in node.agents()[0]} == {each.name for each in sessions}
    for each in sessions:
        for wanted in each.id, each.id[:6].upper(), each.session, each.name, f" {each.id}\n":
            assert node.session(wanted).id == each.id
    for wanted, cause in ("01a2c034", "more than one"), ("", "no session"), ("%", "no session"):
        with pytest.raises(UserError, match=cause):
            node.session(wanted)


def test_a_session_whose_process_has_ended_is_gone(world):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as agent:
        talker, node = Talker(world).note("Stop", pid=agent.pid), live_node(world)
        before = node.sessions_revision()
        assert talker.now.state == "done"
    assert (talker.now.state, talker.now.unseen) == ("gone", False) and node.sessions_revision() != before


def test_listing_does_the_same_work_for_each_busy_session(world):
    def steps(sessions):
        with world.store.writing() as db:
            for number in range(sessions):
                for _call in range(5):
                    record(world, "Read", {"file_path": "a"}, session=f"{sessions}-{number}")
        counted = []
        db.set_progress_handler(lambda: counted.append(1), 20)
        node = LocalNode(world.services)
        count = len(node.agents()[0]), len(node.sessions())
        db.set_progress_handler(None, 0)
        return len(counted) / sum(count)

    assert steps(10) * 1.3 > steps(70)


def test_questions_and_finished_turns_go_to_the_webhook_with_no_panel_and_no_words(world, monkeypatch):
    receiver = Receiver(world, monkeypatch)
    working(world, "read", "a private task").note("Stop")
    live_node(world).mark_seen("read")
    working(world, "plans").note("PermissionRequest", "ExitPlanMode", {"plan": "a private plan"})
    working(world, "ends", "a private task").hook("Stop", last_assistant_message="a private reply")
    (post,) = wait_for(lambda: receiver.posts)
    kinds = {(each["kind"], each["name"]) for each in post.body["events"]}
    assert kinds == {("session_asking", "claude plans"), ("session_done", "claude ends")}
    assert "claude plans has a plan" in post.body["text"] and "private" not in json.dumps(post.body)


@pytest.mark.parametrize("vendor", ["claude", "codex", "gemini", "cursor"])
def test_hooks_without_the_new_events_only_earn_advice(world, vendor):
    file = connect.connect(world.services, vendor).edits[-1].path
    settings = json.loads(file.read_text())
    new = [
        "UserPromptSubmit",
        "BeforeAgent",
        "beforeSubmitPrompt",
        "StopFailure",
        "Notification",
        "Interrupt",
    ]
    settings["hooks"] = {event: groups[:1] for event, groups in settings["hooks"].items() if event not in new}
    file.write_text(json.dumps(settings))
    (fault,) = [f for f in connect.inspect(world.services, vendor).faults if f.kind != "untrusted"]
    assert (fault.level, fault.fixable) == ("warn", True) and "connecting again" in fault.message
    connect.connect(world.services, vendor)
    assert {f.kind for f in connect.inspect(world.services, vendor).faults} <= {"untrusted"}
