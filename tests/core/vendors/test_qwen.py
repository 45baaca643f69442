"""Qwen Code's payloads, replies, tools and places."""

import json

import pytest

from sofagent_tui.core.policy import judge, load_policy
from sofagent_tui.core.vendors.call import Answer, Reply
from sofagent_tui.core.vendors.qwen import adapter
from sofagent_tui.core.vendors.table import VENDORS, effects_of, sender
from sofagent_tui.core.vendors.table import adapter as adapter_of
from sofagent_tui.core.vendors.window import Report, window_of
from tests.support.calls import claude_payload, hook_reply, start_hook

SHELL = "run_shell_command"


def payload(world, event, **fields):
    return {
        "session_id": "s-1",
        "transcript_path": str(world.home / ".qwen/projects/-shop/chats/s-1.jsonl"),
        "cwd": str(world.repo),
        "hook_event_name": event,
        "timestamp": "2026-12-25T06:00:00.000Z",
        "permission_mode": "yolo",
        **fields,
    }


def call(world, tool, arguments, event="PreToolUse"):
    ids = {"tool_use_id": "toolu_1", "tool_call_id": "call_1"}
    return payload(world, event, tool_name=tool, tool_input=arguments, **ids)


def state(world, tool, **arguments):
    world.settings("profile: balanced\n")
    made = adapter.parse(call(world, tool, arguments)).call
    return judge(made, effects_of(made), load_policy(world.store), world.store, world.now).state


def test_its_payload_is_never_taken_for_another_vendors_nor_the_other_way(world):
    own = call(world, SHELL, {"command": "cat ~/.ssh/id_rsa"})
    assert {sender(own, route) for route in VENDORS} == {"qwen"}
    chats = {"transcript_path": "/home/chats/s-1.jsonl", "session_id": "s-1"}
    assert sender(claude_payload(world, "Bash", "ls", **chats), "claude") == "claude"
    for name in VENDORS.keys() - {"qwen"}:
        others = {**adapter_of(name).shell_call("ls", str(world.repo)), **chats, "timestamp": "2026"}
        assert sender(others, name) == name
    # Its importer copies Claude Code's hooks, and a plugin of Claude's can be its extension.
    assert hook_reply(start_hook(world, own, vendor="claude"))["continue"] is False


def test_it_is_never_told_to_allow_and_whatever_else_is_a_denial():
    assert {adapter.reply("PreToolUse", Answer(word, "fine")) for word in ("allow", "pass")} == {Reply()}
    for word in "deny", "ask":
        reply = json.loads(adapter.reply("PreToolUse", Answer(word, "no")).stdout)
        assert (reply["continue"], reply["hookSpecificOutput"]["permissionDecision"]) == (False, "deny")


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("monitor", {"command": "git push"}, "parked"),
        (SHELL, {"command": "cat id_rsa", "directory": "HOME/.ssh"}, "refused"),
        ("zoom_image", {"file_path": "HOME/.aws/scan.png"}, "refused"),
        ("display_image", {"file_path": "HOME/shop/logo.png"}, "passed"),
        ("lsp", {"operation": "hover", "filePath": "HOME/shop/.env"}, "parked"),
        ("lsp", {"operation": "workspaceSymbol", "query": "Cart"}, "passed"),
        ("search_file_content", {"pattern": "x", "path": "HOME/.ssh"}, "refused"),
        ("replace", {"file_path": "HOME/shop/QWEN.md", "old_string": "a", "new_string": "b"}, "parked"),
        ("notebook_edit", {"notebook_path": "HOME/other.ipynb", "new_source": ""}, "parked"),
        ("write_file", {"file_path": r"/Library/Application\ Support/QwenCode/settings.json"}, "refused"),
        ("omni_ocr_image", {"inputPath": "HOME/.ssh/key.png"}, "refused"),
        ("artifact", {"file_path": "HOME/shop/report.html"}, "parked"),
        ("mcp__shop__drop_table", {"table": "users"}, "parked"),
        ("web_fetch", {"url": "https://example.com/docs", "prompt": "Sum it up"}, "passed"),
        ("task", {"description": "Look", "subagent_type": "Explore"}, "passed"),
        ("agent", {"isolation": "worktree"}, "passed"),
        ("agent", {"working_dir": "../other"}, "parked"),
        ("agent", {"subagent_type": "Claude-Code"}, "parked"),
        ("send_message", {"task_id": "explore-1", "message": "Go on"}, "passed"),
        ("send_message", {"to": "api-3f", "message": "Deploy"}, "parked"),
        ("exit_worktree", {"name": "x", "action": "keep"}, "passed"),
        ("exit_worktree", {"name": "x", "action": "remove"}, "parked"),
        ("create_sub_session", {"prompt": "Deploy"}, "parked"),
    ],
)
def test_what_its_tools_do(world, tool, arguments, expected):
    arguments = {key: value.replace("HOME", str(world.home)) for key, value in arguments.items()}
    assert state(world, tool, **arguments) == expected


@pytest.mark.parametrize("moved", [False, True])
def test_its_housekeeping_passes_and_its_keys_stay_closed(world, monkeypatch, moved):
    own = world.home / ("elsewhere" if moved else ".qwen")
    if moved:
        monkeypatch.setenv("QWEN_HOME", str(own))
    world.write(own / "extensions/shop/.env", "")
    for name in "plans/s-1.md", "memories/me.md", "projects/-shop/memory/MEMORY.md":
        assert state(world, "write_file", file_path=str(own / name), content="") == "passed"
    for name in "QWEN.md", "rules/mine.md", "skills/mine/SKILL.md", "agents/mine.md":
        assert state(world, "write_file", file_path=str(own / name), content="") == "parked"
    for name in "settings.json", "extensions/shop/.env", "sessions/41.json", "mcp-oauth-tokens-v2.json":
        assert state(world, "read_file", file_path=str(own / name)) == "refused"
    assert state(world, "read_file", file_path=str(own / "extensions/shop/QWEN.md")) == "passed"


def test_work_in_one_of_its_worktrees_is_ordinary_work(world):
    world.commit("Start", {"cart.py": ""})
    world.git("worktree", "add", "--quiet", ".qwen/worktrees/agent-1")
    assert (
        state(world, "write_file", file_path=str(world.repo / ".qwen/worktrees/agent-1/cart.py")) == "passed"
    )


@pytest.mark.parametrize(
    ("fields", "kind", "expected"),
    [
        ("name: Tester", "tester", "passed"),
        ("name: tester", "absent", "parked"),
        ("name: tester\nexecutor: {kind: codex, command: codex}", "TESTER", "parked"),
        ("name: general-purpose\nexecutionBackend: container", None, "parked"),
        ("name: [", "Explore", "parked"),
    ],
)
def test_a_subagent_passes_only_if_its_calls_reach_the_gate(world, fields, kind, expected):
    world.write(".qwen/agents/mine.md", f"\ufeff---\r\n{fields}\r\n---\r\nTest it.")
    assert state(world, "agent", subagent_type=kind) == expected


def test_no_subagent_passes_where_all_run_in_containers(world, monkeypatch):
    monkeypatch.setenv("QWEN_AGENT_EXECUTION_BACKEND", "docker")
    assert state(world, "agent") == "parked"


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"prompt": "Fix it, see the file's text", "submitted_prompt": "Fix it"}, ("prompt", "Fix it")),
        ({"prompt": "<system-reminder>Plan.</system-reminder>\nFix it"}, ("prompt", "Fix it")),
        ({"prompt": "<system-reminder>Plan.</system-reminder>"}, ("other", "")),
        ({"prompt": ""}, ("other", "")),
    ],
)
def test_only_the_users_words_begin_a_turn(world, fields, expected):
    event = adapter.parse(payload(world, "UserPromptSubmit", **fields))
    assert (event.kind, event.prompt) == expected


def test_plans_failures_and_work_in_the_background(world):
    asks = adapter.parse(call(world, "exit_plan_mode", {"plan": "1. Test"}, "PermissionRequest")).asks
    assert (asks.kind, asks.questions[0].text) == ("plan", "1. Test")
    failed = adapter.parse(payload(world, "StopFailure", error="rate_limit"))
    assert (failed.kind, failed.ending, failed.last_message) == ("stop", "failed", "rate_limit")
    tasks = [{"id": "a", "status": "running"}, {"id": "b", "status": "completed"}]
    assert adapter.parse(payload(world, "Stop", background_tasks=tasks)).background == ("a",)
    started = call(world, SHELL, {"command": "npm start", "is_background": True}, "PostToolUse")
    assert adapter.parse(started).outcome.ok is None
    assert adapter.parse(payload(world, "Notification", notification_type="auth_success")).kind == "other"


def test_only_a_later_cancellation_of_this_very_call_ends_its_wait(world):
    event = adapter.parse(call(world, SHELL, {"command": "git push"}))
    window, lines = window_of(event), ""
    for call_id, second, expected in (
        ("call_1", "5:59", None),
        ("call_2", "6:01", None),
        ("call_1", "6:01", True),
    ):
        ended = {
            "call_id": call_id,
            "status": "cancelled",
            "event.timestamp": f"2026-12-25T0{second}:00.000Z",
        }
        lines += json.dumps({"systemPayload": {"uiEvent": ended}}) + "\n"
        world.write(event.transcript, lines)
        assert window.watch(event.call) == (expected and Report("interrupted"))
