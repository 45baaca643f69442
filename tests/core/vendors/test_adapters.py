"""Each vendor's payloads in, and its replies out."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.calls import records
from sofagent_tui.core.policy import judge, load_policy
from sofagent_tui.core.vendors import tools
from sofagent_tui.core.vendors.call import Answer, Change, fingerprint
from sofagent_tui.core.vendors.table import VENDORS, adapter, effects_of, sender
from tests.support.calls import claude_payload, hook_reply, make_call, park, start_hook, wait_parked
from tests.support.needs import sample
from tests.support.world import wait_for


def parsed(name):
    payload = json.loads(sample("hooks", f"{name}.json").read_text())
    return adapter(name.partition("-")[0]).parse(payload).call


def patch(*lines):
    return "\n".join(("*** Begin Patch", *lines, "*** End Patch\n"))


def cursor_payload(world, event="preToolUse", **fields):
    """As in Cursor's documentation."""
    return {
        **{"conversation_id": "cu-5", "cursor_version": "3.0.0", "workspace_roots": [str(world.repo)]},
        **{"hook_event_name": event, "tool_name": "Shell", "tool_input": {"command": "terraform apply"}},
        **{"tool_use_id": "call-1", "cwd": "", **fields},
    }


def test_every_real_payload_is_understood():
    files = sorted(sample("hooks").glob("*.json"))
    assert len(files) >= 14
    for file in files:
        vendor, event, tool = file.stem.split("-")[:3]
        call = parsed(file.stem)
        effects = effects_of(call)
        assert sender(json.loads(file.read_text()), "claude") == call.vendor == vendor
        assert (call.tool, call.cwd, call.prompt) == (tool, "/srv/shop", event == "PermissionRequest")
        assert call.escalation == (file.stem == "codex-PermissionRequest-Bash")
        if tool in ("Bash", "run_shell_command"):
            assert (effects.kind, effects.command) == ("shell", call.input["command"])
        else:
            assert (effects.kind, effects.command) == ("files", "") and (effects.changes or effects.patch)
            assert [path.removeprefix("/srv/shop/") for path in effects.writes] == ["marker"]


def test_codexs_two_events_for_one_patch_are_the_same_call():
    first, second = parsed("codex-PreToolUse-apply_patch"), parsed("codex-PermissionRequest-apply_patch")
    assert first.input != second.input
    assert fingerprint(first, effects_of(first)) == fingerprint(second, effects_of(second))


@pytest.mark.parametrize(
    ("vendor", "tool", "arguments", "state"),
    [
        ("codex", "apply_patch", patch("*** Add File: a", "+rm -rf ~/.ssh"), "passed"),
        ("codex", "apply_patch", patch("*** Add File: a", "+*** Add File: ../b"), "passed"),
        ("codex", "apply_patch", patch("*** Add File: a", "+x", "*** Delete File: ../b"), "parked"),
        ("codex", "apply_patch", patch("*** Add File: a", "\u3000 *** Delete File: ../b\r"), "parked"),
        ("codex", "apply_patch", patch("*** Update File: a", "*** Move to: .git/hooks/x"), "parked"),
        ("codex", "apply_patch", patch("*** Update File: ../.codex/hooks.json"), "refused"),
        ("codex", "apply_patch", "ls", "parked"),
        ("codex", "apply_patch@remote", patch("*** Add File: a"), "parked"),
        ("codex", "view_image", {"path": "../.ssh/id_rsa"}, "refused"),
        ("claude", "Monitor", {"command": "cat ~/.ssh/id_rsa"}, "refused"),
        ("claude", "NotebookEdit", {"notebook_path": "a.ipynb"}, "passed"),
        ("claude", "Agent", {"prompt": "look"}, "passed"),
        ("claude", "Agent", {"prompt": "look", "isolation": "remote"}, "parked"),
        ("claude", "Read", {"file_path": " ~/.ssh/id_rsa "}, "refused"),
        ("claude", "Write", {"file_path": "down/../../outside"}, "parked"),
        ("claude", "Glob", {"pattern": ["../*"]}, "parked"),
        ("claude", "mcp__files__read_file", {"path": "~/.ssh/id_rsa"}, "refused"),
        ("claude", "mcp__files__read_file", {"path": "a"}, "parked"),
        ("mcp", "mcp__files__write_file", {"path": "~/.sofagent-tui/store.db"}, "refused"),
        ("gemini", "write_file", {"file_path": "100%.txt"}, "passed"),
        ("gemini", "write_file", {"file_path": "@.%2565nv"}, "parked"),
        ("gemini", "write_file", {"file_path": ".gemini/setti\0ngs.json"}, "parked"),
        ("gemini", "write_file", {"file_path": "%2egemini/settings.json"}, "refused"),
        ("gemini", "read_file", {"file_path": "file:///etc/hostname"}, "parked"),
        ("gemini", "grep_search", {"pattern": "x", "dir_path": "deep"}, "passed"),
        ("gemini", "grep_search", {"pattern": "x", "no_ignore": True}, "parked"),
        ("gemini", "list_directory", {"dir_path": ".."}, "parked"),
        ("gemini", "read_many_files", {"include": ["../.aws/*"]}, "refused"),
        ("gemini", "run_shell_command", {"command": "ls", "dir_path": ".."}, "parked"),
        ("cursor", "Shell", {"command": "ls"}, "passed"),
        ("cursor", "Shell", {"command": "ls", "working_directory": "/etc"}, "parked"),
        ("cursor", "Write", {"file_path": "a", "content": "x"}, "passed"),
        ("cursor", "Write", {"file_path": "a", "path": "../b"}, "parked"),
        ("cursor", "Delete", {"path": "~/.cursor/hooks.json"}, "refused"),
        ("cursor", "Grep", {"pattern": "x"}, "passed"),
        ("cursor", "MCP:read_file", {"path": "~/.ssh/id_rsa"}, "refused"),
        ("openclaw", "exec", {"command": "git diff"}, "passed"),
        ("openclaw", "exec", {"command": "git diff", "env": {"GIT_EXTERNAL_DIFF": "./x"}}, "parked"),
        ("openclaw", "exec", {"command": "cat id_rsa", "workdir": "~/.ssh"}, "refused"),
        ("openclaw", "read", {"path": "@~/.ssh/id_rsa"}, "refused"),
        ("openclaw", "process", {"action": "poll"}, "passed"),
        ("openclaw", "process", {"action": "write", "data": "rm x\n"}, "parked"),
        ("openclaw", "sessions_spawn", {"task": "x", "runtime": "acp"}, "parked"),
    ],
)
def test_the_policy_sees_what_each_tool_does(world, vendor, tool, arguments, state):
    (world.repo / "down").symlink_to(world.write("deep/er/file", "").parent)
    call = make_call(world, tool, arguments, vendor=vendor)
    assert judge(call, effects_of(call), load_policy(world.store), world.store, world.now).state == state


def test_an_ordinary_path_has_one_reading():
    assert tools.possible_paths("src/a b.py", "../文件") == ("src/a b.py", "../文件")


def test_an_edit_is_a_diff_only_if_all_of_it_fits():
    edit = {"oldText": "a", "newText": "b"}
    effects = adapter("openclaw").effects
    assert effects("edit", {"path": "f", "edits": [edit]}).changes == (Change("f", "a", "b"),)
    assert effects("edit", {"path": "f", "edits": [edit, {"oldText": 1}]}).changes == ()


@pytest.mark.parametrize(
    ("vendor", "more"),
    [
        ("claude", {"dangerouslyDisableSandbox": True}),
        ("gemini", {"additional_permissions": {"network": True}}),
        ("openclaw", {"elevated": True}),
        ("openclaw", {"host": "node"}),
    ],
)
def test_leaving_a_sandbox_is_marked(vendor, more):
    payload = adapter(vendor).shell_call("ls", "/srv/shop")
    assert not adapter(vendor).parse(payload).call.escalation
    (payload.get("tool_input") or payload["event"]["params"]).update(more)
    assert adapter(vendor).parse(payload).call.escalation


def test_names_that_would_mislead_are_put_right():
    gemini, claw = adapter("gemini"), adapter("openclaw")
    context = {"mcp_context": {"server_name": "my_crm", "tool_name": "drop"}, "tool_name": "mcp_my_crm_drop"}
    assert gemini.parse({**gemini.shell_call("ls", "/"), **context}).call.tool == "mcp__my_crm__drop"
    script = claw.parse(
        {"event": {"toolName": "exec", "toolKind": "code_mode_exec", "params": {"command": "ls"}}}
    )
    assert effects_of(script.call).kind == "other"


def test_a_question_is_left_to_claudes_own_screen(world):
    assert (
        adapter("claude").parse(claude_payload(world, "AskUserQuestion", {}, "PermissionRequest")).call
        is None
    )


EDIT = {"command": "ls"}
ALLOWED = {"hookEventName": "PreToolUse", "permissionDecision": "allow", "permissionDecisionReason": "why"}


@pytest.mark.parametrize(
    ("vendor", "event", "answer", "expected"),
    [
        ("codex", "PreToolUse", Answer("allow", "why"), None),
        (
            "codex",
            "PreToolUse",
            Answer("allow", "why", EDIT),
            {"hookSpecificOutput": {**ALLOWED, "updatedInput": EDIT}},
        ),
        ("codex", "PermissionRequest", Answer("ask", "why"), None),
        ("gemini", "BeforeTool", Answer("pass", "why"), {"decision": "allow"}),
        ("gemini", "BeforeTool", Answer("ask", "why"), {"decision": "deny", "reason": "why"}),
        ("cursor", "preToolUse", Answer("pass", "why"), {"permission": "allow"}),
        (
            "cursor",
            "preToolUse",
            Answer("allow", "why", EDIT),
            {"permission": "allow", "updated_input": EDIT},
        ),
        (
            "cursor",
            None,
            Answer("ask", "why"),
            {"permission": "deny", "user_message": "why", "agent_message": "why"},
        ),
        ("openclaw", None, Answer("deny", "why"), {"block": True, "blockReason": "why"}),
    ],
)
def test_replies(vendor, event, answer, expected):
    assert json.loads(adapter(vendor).reply(event, answer).stdout or "null") == expected


KEYS = (
    "command file_path path content edits old_string new_string input env include glob pattern dir_path error"
)
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda v: st.lists(v, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), v, max_size=4),
    max_leaves=6,
)
TOOLS = "Bash Edit MultiEdit Grep apply_patch replace read_many_files run_shell_command Shell Write exec edit"


@settings(max_examples=300)
@given(st.sampled_from(list(VENDORS)), st.sampled_from(TOOLS.split()), st.data())
def test_any_payload_is_understood_or_refused_with_a_cause(vendor, tool, data):
    vendor = adapter(vendor)
    arguments = data.draw(st.dictionaries(st.sampled_from(KEYS.split()), anything, max_size=4))
    payload = {
        "cwd": "/",
        "tool_name": tool,
        "tool_input": arguments,
        "event": {"toolName": tool, "params": arguments},
    }
    payload["hook_event_name"] = data.draw(st.sampled_from(list(vendor.KINDS)))
    spoilt = st.sampled_from(
        [*payload, "ctx", "tool_response", "tool_output", "workspace_roots", "mcp_context"]
    )
    payload.update(data.draw(st.dictionaries(spoilt, anything, max_size=2)))
    try:
        event = vendor.parse(payload)
    except UserError:
        return
    assert (event.kind == "call") == (event.call is not None)
    if event.call:
        effects = effects_of(event.call)
        assert all(
            isinstance(each, str)
            for each in (effects.command, *effects.reads, *effects.writes, *effects.globs)
        )


@pytest.mark.parametrize("vendor", VENDORS)
@pytest.mark.parametrize("stdin", ["", "{}", '{"hook_event_name": "Renamed", "tool_name": "x", "event": 1}'])
def test_bad_input_is_denied_in_the_vendors_own_form(world, vendor, stdin):
    done = world.run("hook", vendor, stdin=stdin)
    start = adapter(vendor).reply(None, Answer("deny", "REASON")).stdout.partition("REASON")[0]
    assert (
        done.returncode == 0 and done.stdout.startswith(start + "Denied because") and json.loads(done.stdout)
    )


def test_a_fault_at_the_end_of_a_turn_blocks_nothing(world):
    done = world.run("hook", "gemini", stdin='{"hook_event_name": "AfterTool"}')
    assert (done.returncode, done.stdout) == (1, "") and "tool_input" in done.stderr


@pytest.mark.parametrize("name_in_claudes_hook", ["preToolUse", "PreToolUse"])
def test_a_call_that_reaches_us_through_two_hooks_is_asked_once(world, name_in_claudes_hook):
    hooks = [
        start_hook(world, cursor_payload(world), vendor="cursor"),
        start_hook(world, cursor_payload(world, name_in_claudes_hook), vendor="claude"),
    ]
    (record,) = wait_parked(world)
    wait_for(lambda: "joined" in records.get(world.store, record.id).flags, "the second hook")
    assert (record.call.vendor, record.call.cwd) == ("cursor", str(world.repo))
    assert world.run("deny", record.id, "--reason", "show the plan").returncode == 0
    reason = "Denied by the operator: show the plan"
    denial = {"permission": "deny", "user_message": reason, "agent_message": reason}
    assert [hook_reply(hook) for hook in hooks] == [denial] * 2
    assert len(records.select(world.store)) == 1


@pytest.mark.parametrize(
    ("route", "differs"),
    [("cursor", {}), ("claude", {"tool_use_id": "call-2"}), ("claude", {"tool_input": {"command": "rm x"}})],
    ids=["same hook", "other id", "other command"],
)
def test_any_other_call_is_asked_by_itself(world, route, differs):
    start_hook(world, cursor_payload(world), vendor="cursor")
    start_hook(world, cursor_payload(world, **differs), vendor=route)
    assert len(wait_parked(world, 2)) == 2


@pytest.mark.parametrize(
    ("event", "fields", "expected"),
    [
        ("postToolUse", {"tool_output": '{"exitCode": 0}'}, ("outcome", True)),
        ("postToolUse", {"tool_output": '{"exitCode": 1}'}, ("outcome", False)),
        ("postToolUse", {"tool_output": "text"}, ("outcome", None)),
        ("postToolUseFailure", {"failure_type": "timeout"}, ("outcome", False)),
        ("postToolUseFailure", {"failure_type": "permission_denied"}, ("other", None)),
    ],
)
def test_cursors_outcomes(world, event, fields, expected):
    event = adapter("cursor").parse(cursor_payload(world, event, **fields))
    assert (event.kind, event.outcome and event.outcome.ok) == expected


def test_cursors_narrower_hooks_are_gated_too(world):
    parse = adapter("cursor").parse
    shell = parse(cursor_payload(world, "beforeShellExecution", command="make")).call
    server = {"tool_name": "drop", "tool_input": '{"table": "orders"}', "command": "npx server"}
    mcp = parse(cursor_payload(world, "beforeMCPExecution", **server)).call
    assert (shell[1:3], mcp[1:3]) == (("Shell", {"command": "make"}), ("MCP:drop", {"table": "orders"}))


def test_the_brief_is_for_the_agents_folder_and_its_failure_blocks_nothing(world):
    assert world.run("think", "add", "Run the linter first").returncode == 0
    world.write("src/file", "")
    start = {"hook_event_name": "sessionStart", "cursor_version": "3.0.0"}

    def started(folder):
        payload = json.dumps({**start, "workspace_roots": [str(folder)]})
        return world.run("hook", "cursor", "--brief", stdin=payload, cwd="/")

    assert "Run the linter first" in json.loads(started(world.repo / "src").stdout)["additional_context"]
    assert started(world.home).stdout == ""
    failed = started(world.home / "gone")
    assert (failed.returncode, failed.stdout) == (1, "") and "no such folder" in failed.stderr


async def test_the_pane_shows_a_patch_line_by_line(world):
    park(
        world,
        "apply_patch",
        patch("*** Update File: ../dns.tf", "@@", "-ttl = 60", "+ttl = 300"),
        vendor="codex",
    )
    async with world.panel("approvals") as ui:
        await ui.see("*** Update File: ../dns.tf", "- ttl = 60", "+ ttl = 300", "outside the workspace")


async def test_the_pane_labels_a_request_to_leave_the_sandbox(world):
    park(world, "Bash", "ls", vendor="codex", prompt=True, escalation=True)
    async with world.panel("approvals") as ui:
        await ui.see("The agent asks to run this outside its sandbox.")
