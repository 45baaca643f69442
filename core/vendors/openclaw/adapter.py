"""OpenClaw. It has no hook of this kind, so our plugin sends the `event` and `ctx` that it was given."""

from __future__ import annotations

import json
from typing import Any

from sofagent_tui.core.base.fields import inner, required_object, required_text, text
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.vendors import tools
from sofagent_tui.core.vendors.call import Answer, Call, Effects, Event, EventKind, Outcome, Reply

KINDS: dict[str, EventKind] = {
    "before_tool_call": "call",
    "after_tool_call": "outcome",
    "before_prompt_build": "start",
    "agent_end": "stop",
    "session_end": "end",
}
_INERT = (
    # The tool that `tool_call` names comes through the gate by itself.
    "tool_search",
    "tool_describe",
    "tool_call",
    "sessions_yield",
    "agents_list",
    "sessions_list",
    "sessions_history",
    "sessions_search",
    "memory_search",
    "memory_get",
    "ask_user",
    "update_plan",
    "progress_card",
    "get_goal",
    "create_goal",
    "update_goal",
    "heartbeat_respond",
)
_PLAIN_SPAWN = """
    task taskName label agentId model thinking fastMode runTimeoutSeconds mode cleanup sandbox context
    lightContext expectsCompletionMessage completionTarget collect outputSchema groupId visible group
    attachments attachAs
"""
"""The arguments of `sessions_spawn` that leave the new agent on this machine and in its own workspace."""
_LOCAL_SPAWN = {"runtime": "subagent", "placement": {"kind": "local"}}


def parse(payload: dict[str, Any]) -> Event:
    name = text(payload, "hook_event_name") or "before_tool_call"
    details, context = inner(payload, "event"), inner(payload, "ctx")
    if not (kind := KINDS.get(name)):
        raise UserError(say("unknown event '{name}'", name=name))
    session = text(context, "sessionId") or text(context, "sessionKey")
    # Where the folder is not known, nothing is inside the workspace.
    event = Event(
        kind, name, "openclaw", session, text(payload, "cwd") or text(context, "workspaceDir") or "/"
    )
    if kind not in ("call", "outcome"):
        return event
    # In code mode `exec` takes JavaScript, not a command.
    tool = required_text(details, "toolName")
    tool = "code_mode_exec" if details.get("toolKind") == "code_mode_exec" else tool
    arguments, agent = required_object(details, "params"), text(context, "agentId")
    elsewhere = arguments.get("elevated") or arguments.get("node") or arguments.get("host") == "node"
    call = Call(
        "openclaw",
        tool,
        arguments,
        event.cwd,
        session,
        None if agent == "main" else agent,
        text(details, "toolCallId"),
        escalation=tool == "exec" and bool(elsewhere),
        editable=True,
    )
    if kind == "call":
        return event._replace(call=call)
    error, code = text(details, "error"), details.get("exitCode")
    ok = False if error else code == 0 if isinstance(code, int) else None if tool == "exec" else True
    return event._replace(outcome=Outcome(call, ok, error or ""))


def effects(tool: str, arguments: dict[str, Any]) -> Effects:
    if tool in ("web_search", "web_fetch"):
        return tools.read_web(tool, arguments)
    path = text(arguments, "path")
    if tool == "exec" and (command := text(arguments, "command")):
        command, purpose = _exports(arguments.get("env")) + command, text(arguments, "title") or ""
        return Effects(
            "shell", command, folder=text(arguments, "workdir"), purpose=purpose, remarks=("title",)
        )
    if tool == "read" and path:
        return tools.read_file(path)
    if tool == "write" and path:
        return tools.write_file(path, arguments)
    if tool == "edit" and path:
        return tools.edit_file(path, arguments.get("edits", [arguments]), "oldText", "newText")
    if tool == "apply_patch" and (patch := text(arguments, "input")):
        return tools.apply_patch(patch, "input")
    if tool == "ls":
        return tools.look_in(arguments.get("path"))
    return Effects("inert") if _is_housekeeping(tool, arguments) else tools.unknown_tool(tool, arguments)


def _is_housekeeping(tool: str, arguments: dict[str, Any]) -> bool:
    """Whether a call only arranges the agent's own work. Whatever follows from it comes through the gate."""
    if tool == "process":
        return arguments.get("action") in ("list", "poll", "log")
    if tool == "subagents":
        return arguments.get("action") in (None, "list")
    if tool == "session_status":
        return not arguments.get("model")
    if tool == "sessions_spawn":
        # Any other argument may clone a repository, or start an agent whose calls this plugin never sees.
        plain = _PLAIN_SPAWN.split()
        return all(
            key in plain or not given or given == _LOCAL_SPAWN.get(key) for key, given in arguments.items()
        )
    return tool in _INERT


def _exports(variables: object) -> str:
    """A variable can make `git diff` run anything, so the call's own are judged as part of its command."""
    if not variables:
        return ""
    import shlex

    pairs = variables.items() if isinstance(variables, dict) else [("env", variables)]
    return "".join(f"export {shlex.quote(name)}={shlex.quote(str(value))}\n" for name, value in pairs)


def reply(event: str | None, answer: Answer) -> Reply:
    if answer.decision not in ("allow", "pass"):
        return Reply(json.dumps({"block": True, "blockReason": answer.reason}))
    return Reply(json.dumps({} if answer.input is None else {"params": answer.input}))


def briefing(text: str) -> Reply:
    return Reply(json.dumps({"appendSystemContext": text}))


def shell_call(command: str, cwd: str) -> dict[str, Any]:
    return {"cwd": cwd, "event": {"toolName": "exec", "params": {"command": command}}}
