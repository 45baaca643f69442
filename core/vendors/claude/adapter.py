"""Claude Code."""

from __future__ import annotations

import json
import os
from typing import Any

from sofagent_tui.core.base.fields import inner, required_object, required_text, text
from sofagent_tui.core.vendors import tools
from sofagent_tui.core.vendors.call import Answer, Asks, Call, Effects, Event, EventKind, Outcome, Reply
from sofagent_tui.core.vendors.payloads import dialog, event_of, kind_of, plan, questions, subagent

KINDS: dict[str, EventKind] = {
    "PreToolUse": "call",
    "PermissionRequest": "call",
    "PostToolUse": "outcome",
    "PostToolUseFailure": "outcome",
    "SessionStart": "start",
    "Stop": "stop",
    "SessionEnd": "end",
    "UserPromptSubmit": "prompt",
    "StopFailure": "stop",
    "Notification": "ask",
    "SubagentStart": "substart",
    "SubagentStop": "substop",
}
_NOTIFICATIONS: dict[str | None, EventKind] = {
    "permission_prompt": "ask",
    "elicitation_dialog": "ask",
    "idle_prompt": "idle",
}
_QUESTIONS = ("AskUserQuestion", "ExitPlanMode")
"""Claude's prompt for these is the question itself, which only its own screen can put."""
_INERT = (
    *_QUESTIONS,
    "TodoWrite", "TodoRead", "TaskCreate", "TaskUpdate", "TaskGet", "TaskList", "TaskOutput", "BashOutput",
    "EnterPlanMode", "ToolSearch", "ListAgents", "CronList", "ReportFindings", "ListMcpResourcesTool",
    "Skill", "StructuredOutput", "TaskStop", "KillShell", "ScheduleWakeup", "RefreshMcpTools",
    "ReadNotifications", "TeamCreate", "TeamDelete",
)  # fmt: skip
_DEFAULT_MODES = ("default", "manual")
_PROMPTING_MODES = (*_DEFAULT_MODES, "acceptEdits", "plan")


def parse(payload: dict[str, Any]) -> Event:
    name = required_text(payload, "hook_event_name")
    kind, prompt = kind_of(name, KINDS, payload), name == "PermissionRequest"
    event = event_of("claude", name, kind, payload)
    if prompt and payload.get("tool_name") in _QUESTIONS:
        return event._replace(kind="ask", asks=_asks(payload["tool_name"], inner(payload, "tool_input")))
    if kind not in ("call", "outcome"):
        return _about_the_turn(event, payload)
    tool, arguments = required_text(payload, "tool_name"), required_object(payload, "tool_input")
    mode = payload.get("permission_mode")
    call = Call(
        "claude",
        tool,
        arguments,
        required_text(payload, "cwd"),
        event.session,
        subagent(payload),
        text(payload, "tool_use_id"),
        prompt=prompt,
        # The first event already shows it, so that answer serves the prompt too.
        escalation=bool(arguments.get("dangerouslyDisableSandbox")) and not prompt,
        vendor_asks=prompt or mode in _PROMPTING_MODES,
        editable=True,
        restricted=mode == "plan" or tool in _QUESTIONS,
    )
    event = event._replace(asks=_asks(tool, arguments))
    if tool in ("Agent", "Task") and not prompt:
        event = event._replace(delegates=text(arguments, "description") or tool)
    if kind == "call":
        routine = mode in _DEFAULT_MODES and not prompt and _edits_own_folders(call)
        return event._replace(call=call._replace(routine_edit=routine))
    # A command in the background has only started.
    ok = False if name == "PostToolUseFailure" else None if arguments.get("run_in_background") else True
    return event._replace(outcome=Outcome(call, ok, text(payload, "error") or ""))


def _about_the_turn(event: Event, payload: dict[str, Any]) -> Event:
    if event.name == "Notification":
        kind = _NOTIFICATIONS.get(text(payload, "notification_type"), "other")
        return event._replace(kind=kind, asks=dialog(text(payload, "message")) if kind == "ask" else None)
    if event.name == "StopFailure":
        return event._replace(
            ending="failed", last_message=event.last_message or text(payload, "error") or ""
        )
    if event.name == "Stop" and isinstance(tasks := payload.get("background_tasks"), list):
        return event._replace(
            background=tuple(str(each.get("id")) for each in tasks if isinstance(each, dict))
        )
    # News of a background task begins a turn too, but nobody asked for that.
    return event._replace(prompt="") if event.prompt.startswith("<task-notification>") else event


def _asks(tool: str, arguments: dict[str, Any]) -> Asks | None:
    if tool == "AskUserQuestion":
        return questions(arguments)
    return plan(text(arguments, "plan")) if tool == "ExitPlanMode" else None


def _edits_own_folders(call: Call) -> bool:
    """Whether a call only edits files below the folder in which Claude was started, or now works.

    The repository may reach higher, but about files up there Claude asks even in its accept-edits mode.
    """
    found = effects(call.tool, call.input)
    if found.kind != "files" or not found.writes:
        return False
    given = call.cwd, os.environ.get("CLAUDE_PROJECT_DIR") or call.cwd
    try:
        folders = tuple(os.path.join(os.path.realpath(folder), "") for folder in given)
        paths = [os.path.realpath(os.path.join(call.cwd, os.path.expanduser(path))) for path in found.writes]
    except ValueError:
        return False
    return all(path.startswith(folders) for path in paths)


def effects(tool: str, arguments: dict[str, Any]) -> Effects:
    if tool in ("WebSearch", "WebFetch"):
        return tools.read_web(tool, arguments)
    purpose, path = text(arguments, "description") or "", text(arguments, "file_path")
    if tool in ("Bash", "Monitor") and (command := text(arguments, "command")) and "ws" not in arguments:
        return Effects("shell", command, purpose=purpose, remarks=("description",))
    if tool == "Read" and path:
        return tools.read_file(path)
    if tool == "Write" and path:
        return tools.write_file(path, arguments)
    if tool in ("Edit", "MultiEdit") and path:
        return tools.edit_file(path, [arguments] if tool == "Edit" else arguments.get("edits"))
    if tool == "NotebookEdit" and (notebook := text(arguments, "notebook_path")):
        return Effects("files", writes=tools.possible_paths(notebook), contents=("new_source",))
    if tool == "Grep":
        return tools.look_in(arguments.get("path"), [arguments.get("glob")], content=True)
    if tool in ("Glob", "LS"):
        return tools.look_in(arguments.get("path"), [arguments.get("pattern")])
    if tool == "LSP" and (source := text(arguments, "filePath")):
        return tools.read_file(source)
    if _is_housekeeping(tool, arguments):
        return Effects("inert", purpose=purpose)
    return tools.unknown_tool(tool, arguments)


def _is_housekeeping(tool: str, arguments: dict[str, Any]) -> bool:
    """Whether a call only arranges the agent's own work. Whatever follows from it comes through the gate."""
    if tool in ("Agent", "Task"):
        return arguments.get("isolation") in (None, "worktree")
    if tool == "SendMessage":
        # An address with a scheme, a path or a reference in brackets names another session.
        return not set(text(arguments, "to") or "") & set(":/[")
    if tool == "EnterWorktree":
        # With no path it makes a new worktree of this repository. A path may lead to any other folder.
        return not arguments.get("path")
    if tool == "ExitWorktree":
        return arguments.get("action") == "keep"
    return tool in _INERT


def reply(event: str | None, answer: Answer) -> Reply:
    # Silence leaves the call to Claude's own rules, where an allow would remove its routine prompt.
    if answer.decision == "pass" or (event == "PermissionRequest" and answer.decision == "ask"):
        return Reply()
    edit = {} if answer.input is None else {"updatedInput": answer.input}
    if event == "PermissionRequest":
        more = edit if answer.decision == "allow" else {"message": answer.reason}
        return _output(event, {"decision": {"behavior": answer.decision, **more}})
    decision = {"permissionDecision": answer.decision, "permissionDecisionReason": answer.reason}
    return _output("PreToolUse", {**decision, **edit})


def briefing(text: str) -> Reply:
    return _output("SessionStart", {"additionalContext": text})


def shell_call(command: str, cwd: str) -> dict[str, Any]:
    return {
        "hook_event_name": "PreToolUse",
        "cwd": cwd,
        "tool_name": "Bash",
        "tool_input": {"command": command},
    }


def _output(event: str, fields: dict[str, Any]) -> Reply:
    return Reply(json.dumps({"hookSpecificOutput": {"hookEventName": event, **fields}}))
