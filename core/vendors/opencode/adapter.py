"""OpenCode. It has no hooks, so the payloads are those of our `plugin.js`, under OpenCode's own names."""

from __future__ import annotations

import json
import os
import re
from typing import Any

from sofagent_tui.core.base.fields import inner, required_object, required_text, text
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.vendors import tools
from sofagent_tui.core.vendors.call import (
    Answer,
    Asks,
    Call,
    Effects,
    Ending,
    Event,
    EventKind,
    Outcome,
    Reply,
)
from sofagent_tui.core.vendors.opencode import DATA, VENDOR
from sofagent_tui.core.vendors.payloads import dialog, event_of, plan, questions

KINDS: dict[str, EventKind] = {
    "tool.execute.before": "call",
    "tool.execute.after": "outcome",
    "tool.execute.end": "outcome",
    "session.created": "start",
    "chat.message": "prompt",
    "permission.asked": "ask",
    "permission.replied": "outcome",
    "question.asked": "ask",
    "subagent.started": "substart",
    "subagent.idle": "substop",
    "session.idle": "stop",
    "session.closed": "end",
}
"""`tool.execute.end` is the end of a call whose result can take no message, such as an error."""
NOT_RUN = ("The user rejected permission", "The user has specified a rule which prevents")
"""How the error starts of a call that was denied in OpenCode's own prompt, and by one of its own rules."""
_INERT = (
    "todowrite",
    "question",
    "plan_exit",
    "skill",
    "invalid",
    "list_mcp_resources",
    "list_mcp_resource_templates",
    # The calls of a subagent, and those of a script in code mode, come through the gate by themselves.
    "task",
    "execute",
)
_FILE_TOOLS = ("read", "lsp", "write", "edit", "apply_patch", "grep", "glob")
BUILT_IN = ("bash", "webfetch", "websearch", "read_mcp_resource", *_FILE_TOOLS, *_INERT)


def parse(payload: dict[str, Any]) -> Event:
    name = text(payload, "hook_event_name") or "tool.execute.before"
    if not (kind := KINDS.get(name)):
        raise UserError(say("unknown event '{name}'", name=name))
    event = event_of("opencode", name, kind, payload)
    if session := text(payload, "sessionID"):
        event = event._replace(session=session, transcript=os.path.join(database_file(), session))
    if not name.startswith("tool."):
        return _about_the_turn(event, payload)
    tool, arguments = _tool_name(payload), required_object(payload, "args")
    cwd = required_text(payload, "cwd")
    if tool == "grep":
        arguments = _with_the_folder_searched(arguments, cwd)
    elif tool == "task":
        event = event._replace(delegates=text(arguments, "description") or tool)
    elif tool in ("question", "plan_exit"):
        event = event._replace(asks=asked(arguments) if tool == "question" else plan(None))
    call = Call(
        "opencode", tool, arguments, cwd, session, event.subagent, text(payload, "callID"), editable=True
    )
    if kind == "call":
        return event._replace(call=call)
    error, code = text(payload, "error") or "", payload.get("exit")
    if error.startswith(NOT_RUN):
        return event
    ok = False if error else code == 0 if isinstance(code, int) else None if tool == "bash" else True
    return event._replace(outcome=Outcome(call, ok, error))


def database_file() -> str:
    folder = VENDOR.locate(DATA, os.path.expanduser("~"))
    return os.path.join(folder, os.environ.get("OPENCODE_DB") or "opencode.db")


def _about_the_turn(event: Event, payload: dict[str, Any]) -> Event:
    if event.name == "permission.asked":
        return event._replace(asks=dialog(text(payload, "message")))
    if event.name == "question.asked":
        asks = asked(inner(payload, "tool_input"))
        # Any answer but "No" ends plan mode, so that question is left to its own window.
        is_plan = payload.get("tool_name") == "plan_exit"
        return event._replace(asks=plan(" ".join(each.text for each in asks.questions)) if is_plan else asks)
    if error := inner(payload, "error"):
        ending: Ending = "interrupted" if error.get("name") == "MessageAbortedError" else "failed"
        words = text(inner(error, "data"), "message") or text(error, "name") or ""
        return event._replace(ending=ending, last_message=words if ending == "failed" else event.last_message)
    return event


def asked(arguments: dict[str, Any]) -> Asks:
    """What a call of `question` asks."""
    items = given if isinstance(given := arguments.get("questions"), list) else []
    renamed = [{**each, "multiSelect": each.get("multiple")} for each in items if isinstance(each, dict)]
    return questions({"questions": renamed})


def _tool_name(payload: dict[str, Any]) -> str:
    tool, servers = required_text(payload, "tool"), payload.get("servers")
    return common_name(tool, servers if isinstance(servers, list) else [])


def common_name(tool: str, servers: list[Any]) -> str:
    """OpenCode's `server_tool` as `mcp__server__tool`, so that one rule covers it for every vendor.

    A name that two of the servers could have made stays as it is.
    """
    names = {re.sub(r"[^\w-]", "_", str(server), flags=re.ASCII) for server in servers}
    owners = [name for name in names if tool.startswith(f"{name}_")]
    if len(owners) != 1 or tool in BUILT_IN:
        return tool
    return f"mcp__{owners[0]}__{tool[len(owners[0]) + 1 :]}"


def _with_the_folder_searched(arguments: dict[str, Any], cwd: str) -> dict[str, Any]:
    """Given a path that is no folder, `grep` searches the whole folder around it, after following links."""
    if not (path := text(arguments, "path")) or "\0" in path:
        return arguments
    real = os.path.realpath(os.path.normpath(os.path.join(cwd, path)))
    return arguments if os.path.isdir(real) else {**arguments, "path": os.path.dirname(real)}


def effects(tool: str, arguments: dict[str, Any]) -> Effects:
    if tool in ("webfetch", "websearch"):
        return tools.read_web(tool, arguments)
    path = text(arguments, "filePath")
    if tool == "bash" and (command := text(arguments, "command")):
        folder, purpose = text(arguments, "workdir"), text(arguments, "description") or ""
        # It drops `link/..` unseen, where the system would follow the link.
        folder = folder and os.path.normpath(folder)
        return Effects("shell", command, folder=folder, purpose=purpose, remarks=("description",))
    if tool in ("read", "lsp") and path:
        return tools.read_file(path)
    if tool == "write" and path:
        return tools.write_file(path, arguments)
    if tool == "edit" and path:
        return tools.edit_file(path, [arguments], "oldString", "newString")
    if tool == "apply_patch" and (patch := text(arguments, "patchText")):
        return tools.apply_patch(patch, "patchText")
    if tool == "grep":
        return tools.look_in(arguments.get("path"), [arguments.get("include")], content=True)
    if tool == "glob":
        return tools.look_in(arguments.get("path"), [arguments.get("pattern")])
    return Effects("inert") if tool in _INERT else tools.unknown_tool(tool, arguments)


def reply(event: str | None, answer: Answer) -> Reply:
    """The plugin lets a call go on only at `allow`, and OpenCode's own permissions come after that."""
    if answer.decision not in ("allow", "pass"):
        return Reply(json.dumps({"decision": "deny", "reason": answer.reason}))
    return Reply(
        json.dumps({"decision": "allow", **({} if answer.input is None else {"args": answer.input})})
    )


def briefing(text: str) -> Reply:
    return Reply(json.dumps({"brief": text}))


def shell_call(command: str, cwd: str) -> dict[str, Any]:
    return {"tool": "bash", "args": {"command": command}, "cwd": cwd}
