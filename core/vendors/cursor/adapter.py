"""Cursor, from its documentation: it cannot be run against a scripted model."""

from __future__ import annotations

import json
from typing import Any

from sofagent_tui.core.base.fields import required_object, required_text, text
from sofagent_tui.core.files.jsonfile import parse_object
from sofagent_tui.core.vendors import tools
from sofagent_tui.core.vendors.call import Answer, Call, Effects, Ending, Event, EventKind, Outcome, Reply
from sofagent_tui.core.vendors.claude import adapter as claude
from sofagent_tui.core.vendors.payloads import event_of, kind_of

KINDS: dict[str, EventKind] = {
    "preToolUse": "call",
    "postToolUse": "outcome",
    "postToolUseFailure": "outcome",
    "sessionStart": "start",
    "stop": "stop",
    "sessionEnd": "end",
    "beforeSubmitPrompt": "prompt",
}
_ENDINGS: dict[str | None, Ending] = {"aborted": "interrupted", "error": "failed"}
_NARROW_GATES: dict[str, EventKind] = dict.fromkeys(
    ("beforeShellExecution", "beforeMCPExecution", "beforeReadFile"), "call"
)
"""`preToolUse` covers them, so `connect` leaves them out. Registered by hand, they are gated all the same."""
_INERT = ("Task", "TodoWrite", "AskQuestion", "SwitchMode", "ReadLints")


def parse(payload: dict[str, Any]) -> Event:
    # A hook that was installed for Claude Code may be given Claude's name for the event.
    name = required_text(payload, "hook_event_name")
    name = name[0].lower() + name[1:]
    kind = kind_of(name, {**KINDS, **_NARROW_GATES}, payload)
    if payload.get("failure_type") == "permission_denied" and kind == "outcome":
        kind = "other"
    session = text(payload, "conversation_id") or text(payload, "session_id")
    event = event_of("cursor", name, kind, payload)._replace(session=session, cwd=_folder(payload))
    if kind not in ("call", "outcome"):
        return event._replace(ending=_ENDINGS.get(text(payload, "status"), "finished"))
    tool, arguments = _request(name, payload)
    cwd, call_id = event.cwd or required_text(payload, "cwd"), text(payload, "tool_use_id")
    call = Call("cursor", tool, arguments, cwd, session, vendor_id=call_id, editable=name == "preToolUse")
    if kind == "call":
        return event._replace(call=call)
    ok = False if name == "postToolUseFailure" else _succeeded(tool, payload)
    return event._replace(outcome=Outcome(call, ok, text(payload, "error_message") or ""))


def _folder(payload: dict[str, Any]) -> str:
    """The hook itself runs in `~/.cursor`, and `cwd` can be empty."""
    roots = payload.get("workspace_roots")
    first = roots[0] if isinstance(roots, list) and roots and isinstance(roots[0], str) else ""
    return text(payload, "cwd") or first


def _request(name: str, payload: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    if name == "beforeShellExecution":
        return "Shell", {"command": required_text(payload, "command")}
    if name == "beforeReadFile":
        return "Read", {"file_path": required_text(payload, "file_path")}
    tool = required_text(payload, "tool_name")
    if name == "beforeMCPExecution":
        tool = f"MCP:{tool}"
    if encoded := text(payload, "tool_input"):
        return tool, parse_object(encoded, "tool_input")
    return tool, required_object(payload, "tool_input")


def _succeeded(tool: str, payload: dict[str, Any]) -> bool | None:
    if tool != "Shell":
        return True
    try:
        return bool(json.loads(payload["tool_output"])["exitCode"] == 0)
    except (LookupError, TypeError, ValueError):
        return None


def effects(tool: str, arguments: dict[str, Any]) -> Effects:
    if tool in ("WebSearch", "WebFetch"):
        return tools.read_web(tool, arguments)
    if tool == "Shell" and (command := text(arguments, "command")):
        folder = text(arguments, "working_directory") or text(arguments, "cwd")
        purpose = text(arguments, "description") or ""
        return Effects("shell", command, folder=folder, purpose=purpose, remarks=("description",))
    # The documentation does not name the file tools' arguments. A call with two paths is not understood.
    paths = {path for key in ("file_path", "path") if (path := text(arguments, key))}
    if tool == "Grep" and len(paths) < 2:
        return tools.look_in(next(iter(paths), None), [arguments.get("glob")], content=True)
    if len(paths) == 1:
        path = paths.pop()
        if tool == "Read":
            return tools.read_file(path)
        if tool in ("Write", "StrReplace") and "new_string" in arguments:
            return tools.edit_file(path, [arguments])
        if tool in ("Write", "Delete"):
            return tools.write_file(path, arguments, "contents" if "contents" in arguments else "content")
    return Effects("inert") if tool in _INERT else tools.unknown_tool(tool.removeprefix("MCP:"), arguments)


def reply(event: str | None, answer: Answer) -> Reply:
    # Cursor counts silence as a failure, and its CLI gives the model only the message meant for the user.
    if answer.decision not in ("allow", "pass"):
        return Reply(
            json.dumps({"permission": "deny", "user_message": answer.reason, "agent_message": answer.reason})
        )
    edit = {} if answer.input is None else {"updated_input": answer.input}
    return Reply(json.dumps({"permission": "allow", **edit}))


def briefing(text: str) -> Reply:
    return Reply(json.dumps({"additional_context": text}))


def shell_call(command: str, cwd: str) -> dict[str, Any]:
    return {**claude.shell_call(command, cwd), "hook_event_name": "preToolUse", "tool_name": "Shell"}
