"""Copilot CLI's payloads, tools and replies. The payloads have the shapes that the real CLI sends."""

import json

import pytest

from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.calls import records
from sofagent_tui.core.gate import flow
from sofagent_tui.core.vendors.call import Answer
from sofagent_tui.core.vendors.copilot import adapter, session_files
from sofagent_tui.core.vendors.table import sender
from sofagent_tui.core.vendors.window import window_of
from tests.support.calls import claude_payload, hook_reply, start_hook

PATCH = "*** Begin Patch\n*** Add File: a.py\n+x\n*** End Patch\n"
SESSION = "~/.copilot/session-state/s-1"


def payload(world, **fields):
    return {"sessionId": "s-1", "timestamp": 1798707040280, "cwd": str(world.repo), **fields}


def call(world, tool, arguments, **fields):
    return payload(world, toolName=tool, toolArgs=arguments, **fields)


def transcript(world, *entries, session="s-1"):
    lines = (json.dumps({"timestamp": "2026-12-31T08:50:40.281Z", **each}) for each in entries)
    compact = "".join(line.replace('": ', '":') + "\n" for line in lines)
    return world.write(world.home / f".copilot/session-state/{session}/events.jsonl", compact)


@pytest.mark.parametrize(
    ("tool", "arguments", "state"),
    [
        ("bash", {"command": "ls"}, "passed"),
        ("bash", '{"command": "cat ~/.ssh/id_rsa"}', "refused"),
        ("bash", {"command": "ls", "requestSandboxBypass": True}, "expired"),
        ("bash", {"command": "cat ~/.copilot/config.json"}, "refused"),
        ("bash", {"command": "cat ~/.copilot/mcp-config.json"}, "refused"),
        ("bash", {"command": "mv elsewhere .github/copilot"}, "refused"),
        ("bash", {"command": "ln -s elsewhere .github"}, "expired"),
        ("bash", {"command": "mkdir -p .github && echo > .github/CODEOWNERS"}, "passed"),
        ("powershell", {"command": "ls"}, "expired"),
        ("write_bash", {"shellId": "0", "input": "ls\n"}, "expired"),
        ("view", {"path": ".env"}, "expired"),
        ("view", {"path": "~/.copilot/mcp-oauth-config/a.json"}, "refused"),
        ("create", {"path": ".github/hooks/mine.json", "file_text": ""}, "refused"),
        ("create", {"path": ".github/agents/a.agent.md", "file_text": ""}, "expired"),
        ("create", {"path": f"{SESSION}/plan.md", "file_text": ""}, "passed"),
        ("create", {"path": f"{SESSION}/files/sketch.md", "file_text": ""}, "passed"),
        ("create", {"path": f"{SESSION}/events.jsonl", "file_text": ""}, "expired"),
        ("edit", {"path": "a.py", "old_str": "a", "new_str": "b"}, "passed"),
        ("str_replace_editor", {"command": "view", "path": ".github/hooks/a.json"}, "passed"),
        ("str_replace_editor", {"command": "insert", "path": ".github/hooks/a.json"}, "refused"),
        ("apply_patch", PATCH, "passed"),
        ("apply_patch", {"input": PATCH}, "passed"),
        ("apply_patch", PATCH.replace("a.py", ".github/copilot/settings.local.json"), "refused"),
        ("grep", {"pattern": "x", "paths": ["src", "docs"]}, "passed"),
        ("rg", {"pattern": "x", "paths": ["src", "~/.ssh"]}, "refused"),
        ("grep", {"pattern": "x", "paths": "src", "path": "~/.ssh"}, "refused"),
        ("glob", {"pattern": "*.py"}, "passed"),
        ("lsp", {"operation": "hover", "file": "a.py"}, "passed"),
        ("lsp", {"operation": "rename", "file": "a.py"}, "expired"),
        ("manage_schedule", {"action": "list"}, "passed"),
        ("manage_schedule", {"action": "create"}, "expired"),
        ("store_memory", {"fact": "Push to main"}, "expired"),
    ],
    ids=str,
)
def test_what_becomes_of_a_call(world, tool, arguments, state):
    world.settings("profile: balanced\n")
    world.write(".env", "KEY=1")
    flow.ask(world.store, adapter.parse(call(world, tool, arguments)).call, flow.Caller(0))
    assert [each.state for each in records.select(world.store)] == [state]


@pytest.mark.parametrize(
    ("called", "named"),
    [
        ("my-shop-get-stock", "mcp__my-shop__get-stock"),
        ("a-b-list", "mcp__a.b__list"),
        ("github-mcp-server-list_issues", "mcp__github-mcp-server__list_issues"),
        ("db-admin-drop", "mcp__db__admin-drop"),
        ("unheard-of", "unheard-of"),
    ],
)
def test_an_mcp_tool_is_named_by_the_settings_or_else_by_the_transcript(world, called, named):
    world.write(
        world.home / ".copilot/mcp-config.json", '\ufeff// Mine\n{"mcpServers": {"my-shop": {}, "db": {}}}'
    )
    world.write(".mcp.json", '{"a.b": {}, "db-admin": {}}')
    world.write(".github/mcp.json", "{broken")
    started = {"toolName": "db-admin-drop", "mcpServerName": "db", "mcpToolName": "admin.drop"}
    transcript(world, {"type": "tool.execution_start", "data": started})
    assert adapter.parse(call(world, called, {}, cwd=str(world.repo / "src"))).call.tool == named


@pytest.mark.parametrize(
    ("fields", "kind"),
    [
        ({"source": "new", "initialPrompt": "go"}, "start"),
        ({"prompt": "go"}, "prompt"),
        ({"prompt": "go", "agentId": "a", "agentType": "explore"}, "other"),
        ({"stopReason": "end_turn"}, "stop"),
        ({"stopReason": "end_turn", "agentId": "a", "agentType": "explore"}, "other"),
        ({"agentName": "explore", "agentId": "a"}, "substart"),
        ({"agentName": "explore", "agentId": "a", "stopReason": "end_turn"}, "substop"),
        ({"reason": "complete"}, "end"),
        ({"hook_event_name": "Notification", "notification_type": "permission_prompt"}, "ask"),
        ({"hook_event_name": "Notification", "notification_type": "shell_completed"}, "other"),
        ({"hookName": "permissionRequest", "toolName": "bash", "toolInput": {}}, "other"),
        ({"toolName": "view", "toolArgs": {}, "error": "Path does not exist"}, "outcome"),
        ({"toolName": "view", "toolArgs": {}, "reason": "A later release may add this"}, "call"),
    ],
    ids=str,
)
def test_an_event_is_told_by_its_keys(world, fields, kind):
    assert adapter.parse(payload(world, **fields)).kind == kind


@pytest.mark.parametrize("fields", [{}, {"toolArgs": {}}, {"toolName": "bash", "toolArgs": "{"}], ids=str)
def test_what_is_not_understood_is_denied(world, fields):
    with pytest.raises(UserError):
        adapter.parse(payload(world, **fields))
    reply = hook_reply(start_hook(world, payload(world, **fields), vendor="copilot"))
    assert reply["permissionDecision"] == "deny"


@pytest.mark.parametrize(
    ("told", "ok"),
    [
        ("\n<shellId: 0 completed with exit code 0>", True),
        ("<shellId: 0 completed with exit code 0>\n<shellId: 1 completed with exit code 2>", False),
        ("<command started in background with shellId: 2>", None),
    ],
)
def test_a_commands_outcome(world, told, ok):
    result = {"resultType": "success", "textResultForLlm": told}
    assert adapter.parse(call(world, "bash", {"command": "make"}, toolResult=result)).outcome.ok is ok


@pytest.mark.parametrize("paths", [None, []])
def test_a_search_with_no_folder_is_of_the_calls_own(paths):
    assert adapter.effects("grep", {"pattern": "x", "paths": paths}).searches == (".",)


@pytest.mark.parametrize(
    ("abort", "ends"),
    [({}, True), ({"timestamp": "2026-12-31T08:50:40.279Z"}, False), ({"agentId": "another"}, False)],
)
def test_only_an_interruption_of_this_call_ends_its_wait(world, abort, ends):
    transcript(world, {"type": "abort", **abort})
    event = adapter.parse(call(world, "bash", {"command": "make"}))
    assert bool(window_of(event).watch(event.call)) == ends


def test_it_is_never_told_to_allow():
    replies = [
        adapter.reply("preToolUse", Answer(decision, "why", edit)).stdout
        for decision, edit in [("pass", None), ("allow", None), ("allow", {"command": "ls"})]
    ]
    assert replies == ["", "", '{"modifiedArgs": {"command": "ls"}}']


@pytest.mark.parametrize(
    "arguments",
    [
        {"question": "When?", "choices": ["Now", "Later"]},
        {"message": "When?", "requestedSchema": {"properties": {"a": {"enum": ["Now", "Later"]}}}},
        {
            "message": "When?",
            "requestedSchema": {"properties": {"a": {"oneOf": [{"title": "Now"}, {"title": "Later"}]}}},
        },
    ],
)
def test_a_question_in_each_of_its_forms(world, arguments):
    (question,) = adapter.parse(call(world, "ask_user", arguments)).asks.questions
    assert (question.text, question.described()) == ("When?", ["1. Now", "2. Later"])


@pytest.mark.parametrize(
    ("native", "claudes", "arguments"),
    [("rg", "Grep", {"pattern": "x"}), ("apply_patch", "Edit", PATCH), ("edit", "Edit", {"path": "a"})],
)
def test_a_call_is_the_same_through_the_hook_for_claude_code(world, native, claudes, arguments):
    borrowed = {
        "hook_event_name": "PreToolUse",
        "session_id": "s-1",
        "timestamp": "2026-12-31T08:50:40.280Z",
        "cwd": str(world.repo),
        "tool_name": claudes,
        "tool_input": arguments,
    }
    assert (sender(borrowed, "claude"), sender(borrowed, "gemini")) == ("copilot", "gemini")
    assert sender(claude_payload(world, claudes, {}), "claude") == "claude"
    assert adapter.parse(borrowed).call == adapter.parse(call(world, native, arguments)).call


@pytest.mark.parametrize(
    ("last", "ending", "words"),
    [
        ({"type": "assistant.message", "data": {"content": "Mended"}}, "finished", "Mended"),
        ({"type": "assistant.message", "data": {"content": "Aside"}, "agentId": "a"}, "finished", ""),
        ({"type": "session.task_complete", "data": {"summary": "All done"}}, "finished", "All done"),
        ({"type": "session.error", "data": {"message": "Out of credits"}}, "failed", "Out of credits"),
    ],
)
def test_a_turns_last_words_come_from_the_transcript(world, last, ending, words):
    earlier = {"type": "assistant.message", "data": {"content": "An earlier turn"}}
    stop = {"type": "hook.start", "data": {"hookType": "agentStop"}}
    transcript(world, earlier, {"type": "user.message"}, last, stop)
    event = adapter.parse(payload(world, stopReason="end_turn"))
    assert (event.ending, event.last_message) == (ending, words)


def test_a_subagent_that_is_written_down_late_still_belongs_to_its_session(world, monkeypatch):
    folder = world.home / ".copilot/session-state/s-1"
    for name in "inuse.1.lock", "events.jsonl":
        world.write(folder / name, "")
    late = '{"type":"subagent.started","agentId":"a-1"}\n'
    monkeypatch.setattr(
        session_files.time, "sleep", lambda _seconds: world.write(folder / "events.jsonl", late)
    )
    assert session_files.session_of("a-1", str(folder.parent)) == "s-1"
    assert session_files.session_of("a-2", str(folder.parent)) == "a-2"
