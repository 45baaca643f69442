"""Claude Code."""

from __future__ import annotations

import json
from typing import Any

from sofagent_tui.core.gate.agents.payload import required_object, required_text, text
from sofagent_tui.core.gate.call import Answer, Call, Change, Effects, Event, Outcome, Reply
from sofagent_tui.core.i18n import say
from sofagent_tui.core.problems import UserError

_KINDS = {
    **{"PreToolUse": "call", "PermissionRequest": "call"},
    **{"PostToolUse": "outcome", "PostToolUseFailure": "outcome"},
    **{"SessionStart": "start", "Stop": "stop", "SessionEnd": "end"},
}
_INERT = (
    *("TodoWrite", "TodoRead", "TaskCreate", "TaskUpdate", "TaskGet", "TaskList", "TaskOutput", "BashOutput"),
    *("AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "Task", "Agent", "ToolSearch"),
)
_PROMPTING_MODES = ("default", "manual", "acceptEdits", "plan")


def parse(payload: dict[str, Any]) -> Event:
    name = required_text(payload, "hook_event_name")
    event = Event(
        _KINDS.get(name, "other"), name, "claude", text(payload, "session_id"), text(payload, "cwd") or ""
    )
    if event.kind == "other" and "tool_name" in payload:
        raise UserError(say("unknown event '{name}'", name=name))
    if event.kind not in ("call", "outcome"):
        return event
    prompt = name == "PermissionRequest"
    call = Call(
        "claude",
        required_text(payload, "tool_name"),
        required_object(payload, "tool_input"),
        required_text(payload, "cwd"),
        event.session,
        subagent=" ".join(filter(None, (text(payload, "agent_type"), text(payload, "agent_id")))) or None,
        vendor_id=text(payload, "tool_use_id"),
        prompt=prompt,
        vendor_asks=prompt or payload.get("permission_mode") in _PROMPTING_MODES,
        editable=True,
    )
    if event.kind == "call":
        return event._replace(call=call)
    return event._replace(outcome=Outcome(call, name == "PostToolUse", text(payload, "error") or ""))


def effects(tool: str, arguments: dict[str, Any]) -> Effects:
    purpose, path = text(arguments, "description") or "", text(arguments, "file_path")
    if tool == "Bash" and (command := text(arguments, "command")):
        return Effects("shell", command, purpose=purpose, remarks=("description",))
    if tool == "Read" and path:
        return Effects("files", reads=(path,))
    if tool in ("Write", "Edit", "MultiEdit") and path:
        contents = ("content", "old_string", "new_string", "edits")
        return Effects("files", writes=(path,), changes=_changes(tool, path, arguments), contents=contents)
    if tool == "NotebookEdit" and (notebook := text(arguments, "notebook_path")):
        return Effects("files", writes=(notebook,), contents=("new_source",))
    if tool in ("Grep", "Glob", "LS") and isinstance(arguments.get("path") or "", str):
        folder = (text(arguments, "path") or ".",)
        globs = tuple(filter(None, [text(arguments, "glob" if tool == "Grep" else "pattern")]))
        return (
            Effects("files", searches=folder, globs=globs)
            if tool == "Grep"
            else Effects("files", lists=folder, globs=globs)
        )
    return Effects("inert" if tool in _INERT else "other", purpose=purpose if tool in _INERT else "")


def _changes(tool: str, path: str, arguments: dict[str, Any]) -> tuple[Change, ...]:
    """Nothing unless all of the edit fits, so that a diff never stands for only a part of it."""
    if tool == "Write":
        content = arguments.get("content")
        return (Change(path, None, content),) if isinstance(content, str) else ()
    edits = arguments.get("edits") if tool == "MultiEdit" else [arguments]
    if not isinstance(edits, list) or not all(isinstance(edit, dict) for edit in edits):
        return ()
    pairs = [(edit.get("old_string"), edit.get("new_string")) for edit in edits]
    whole = all(isinstance(side, str) for pair in pairs for side in pair)
    return tuple(Change(path, old, new) for old, new in pairs) if whole else ()


def reply(event: str | None, answer: Answer) -> Reply:
    # Silence leaves the call to Claude's own rules, where an allow would remove its prompt.
    if answer.decision == "pass" or (event == "PermissionRequest" and answer.decision == "ask"):
        return Reply()
    edit = {} if answer.input is None else {"updatedInput": answer.input}
    output: dict[str, Any]
    if event == "PermissionRequest":
        more = edit if answer.decision == "allow" else {"message": answer.reason}
        output = {"hookEventName": event, "decision": {"behavior": answer.decision, **more}}
    else:
        decision = {"permissionDecision": answer.decision, "permissionDecisionReason": answer.reason}
        output = {"hookEventName": "PreToolUse", **decision, **edit}
    return Reply(json.dumps({"hookSpecificOutput": output}))
