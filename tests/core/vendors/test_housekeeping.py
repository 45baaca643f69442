"""Tools that only arrange an agent's own work pass, and those that hand it elsewhere do not."""

import pytest

from sofagent_tui.core.calls import records
from sofagent_tui.core.gate import flow
from sofagent_tui.core.vendors.table import adapter, effects_of
from tests.support.calls import claude_payload

CARD = "agent_card_url: https://agents.invalid/card"


@pytest.mark.parametrize(
    ("vendor", "tool", "arguments", "kind"),
    [
        ("claude", "Skill", {"skill": "review"}, "inert"),
        ("claude", "StructuredOutput", {"path": "/etc/passwd"}, "inert"),
        ("claude", "LSP", {"operation": "hover", "filePath": "a.py"}, "files"),
        ("claude", "SendMessage", {"to": "researcher"}, "inert"),
        ("claude", "SendMessage", {"to": "worker [3fa9c1]"}, "other"),
        ("claude", "Agent", {"isolation": "worktree"}, "inert"),
        ("claude", "Agent", {"isolation": "remote"}, "other"),
        ("claude", "TeamCreate", {"team_name": "review"}, "inert"),
        ("claude", "TeamDelete", {}, "inert"),
        ("claude", "EnterWorktree", {"name": "coupons"}, "inert"),
        ("claude", "EnterWorktree", {"path": "/srv/other"}, "other"),
        ("claude", "ExitWorktree", {"action": "keep"}, "inert"),
        ("claude", "ExitWorktree", {"action": "remove"}, "other"),
        ("codex", "multi_agent_v1wait_agent", {}, "inert"),
        ("codex", "mcp__chat__send_message", {}, "other"),
        ("codex", "send_message", {}, "other"),
        ("codex", "collaborationspawn_agent@remote", {}, "other"),
        ("gemini", "activate_skill", {"name": "review"}, "inert"),
        ("openclaw", "memory_get", {"path": "MEMORY.md"}, "inert"),
        ("openclaw", "session_status", {}, "inert"),
        ("openclaw", "session_status", {"model": "another"}, "other"),
        ("openclaw", "subagents", {"action": "cancel"}, "other"),
    ],
)
def test_the_kind_of_a_tool(vendor, tool, arguments, kind):
    assert adapter(vendor).effects(tool, arguments).kind == kind


@pytest.mark.parametrize(
    ("arguments", "kind"),
    [
        ({"label": "Review", "runtime": "subagent", "placement": {"kind": "local"}}, "inert"),
        ({"projectGitUrl": "", "worktree": False}, "inert"),
        ({"projectGitUrl": "https://git.invalid/a/b"}, "other"),
        ({"placement": {"kind": "profile", "profileId": "cloud"}}, "other"),
        *(({key: "x"}, "other") for key in ("runtime", "projectId", "cwd", "thread", "project_git_url")),
    ],
)
def test_openclaw_spawns_unasked_only_in_its_own_workspace(arguments, kind):
    assert adapter("openclaw").effects("sessions_spawn", {"task": "Review", **arguments}).kind == kind


@pytest.mark.parametrize(
    ("name", "folder", "front", "state"),
    [
        ("generalist", ".gemini", "name: helper", "passed"),
        ("helper", ".gemini", "name: helper", "passed"),
        ("helper", "shop/.gemini", "name: helper\r\nkind: local\r", "passed"),
        ("unheard-of", ".gemini", "name: helper", "expired"),
        ("helper", ".gemini", f"name: helper\nkind: remote\n{CARD}", "expired"),
        ("helper", "shop/.gemini", "name: helper\nagent_card_json: '{}'", "expired"),
        ("generalist", ".gemini/extensions/team", f"- name: generalist\n  {CARD}", "expired"),
        ("generalist", ".gemini", "name: [broken", "expired"),
    ],
)
def test_only_a_local_gemini_agent_passes(world, name, folder, front, state):
    world.write(world.home / folder / "agents/any.md", f"\ufeff---\n{front}\n---\nHelp.\n")
    payload = claude_payload(world, "invoke_agent", {"agent_name": name, "prompt": "Go"}, "BeforeTool")
    flow.ask(world.store, adapter("gemini").parse(payload).call, flow.Caller(0))
    (record,) = records.select(world.store)
    assert (record.state, effects_of(record.call).kind) == (state, "inert" if state == "passed" else "other")
