"""Gemini CLI. Its allow is only "no objection", and its calls have no id."""

from __future__ import annotations

import json
import os
import re
from typing import Any

from sofagent_tui.core.base.fields import inner, required_object, required_text, text
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.vendors import tools
from sofagent_tui.core.vendors.call import Answer, Call, Effects, Event, EventKind, Outcome, Reply
from sofagent_tui.core.vendors.claude import adapter as claude
from sofagent_tui.core.vendors.payloads import dialog, event_of, kind_of, plan, questions

KINDS: dict[str, EventKind] = {
    "BeforeTool": "call",
    "AfterTool": "outcome",
    "SessionStart": "start",
    "AfterAgent": "stop",
    "SessionEnd": "end",
    "BeforeAgent": "prompt",
    "Notification": "ask",
}
_INERT = (
    "write_todos",
    "update_topic",
    "ask_user",
    "enter_plan_mode",
    "exit_plan_mode",
    "complete_task",
    "invoke_agent",
    "activate_skill",
    "list_background_processes",
    "read_background_output",
    "get_internal_docs",
    "tracker_create_task",
    "tracker_update_task",
    "tracker_get_task",
    "tracker_list_tasks",
    "tracker_add_dependency",
    "tracker_visualize",
    "list_mcp_resources",
)

briefing = claude.briefing


def parse(payload: dict[str, Any]) -> Event:
    name = required_text(payload, "hook_event_name")
    kind = kind_of(name, KINDS, payload)
    event = event_of("gemini", name, kind, payload)._replace(sent_at=text(payload, "timestamp") or "")
    if kind not in ("call", "outcome"):
        return _about_the_turn(event, payload)
    arguments = required_object(payload, "tool_input")
    call = Call(
        "gemini",
        _tool_name(payload),
        arguments,
        required_text(payload, "cwd"),
        event.session,
        escalation=bool(arguments.get("additional_permissions")),
        editable=True,
    )
    if call.tool == "invoke_agent":
        event = event._replace(delegates=text(arguments, "prompt") or text(arguments, "agent_name") or "")
    elif call.tool == "ask_user":
        event = event._replace(asks=questions(arguments))
    elif call.tool == "exit_plan_mode":
        event = event._replace(asks=plan(text(arguments, "plan_filename") or text(arguments, "plan_path")))
    if kind == "outcome":
        return event._replace(outcome=_outcome(call, inner(payload, "tool_response")))
    _require_the_file(call)
    if call.tool == "invoke_agent":
        from sofagent_tui.core.vendors.gemini.subagents import is_local

        call = call._replace(remote=not is_local(text(arguments, "agent_name") or "", call.cwd))
    return event._replace(call=call)


def _about_the_turn(event: Event, payload: dict[str, Any]) -> Event:
    if event.kind == "ask":
        if payload.get("notification_type") != "ToolPermission":
            return event._replace(kind="other")
        return event._replace(asks=dialog(text(payload, "message")))
    if event.prompt.startswith("<hook_context>"):
        # Without a terminal, what a hook said at the session's start stands before the user's words.
        return event._replace(prompt=event.prompt.partition("</hook_context>")[2])
    return event._replace(last_message=text(payload, "prompt_response") or "")


def _tool_name(payload: dict[str, Any]) -> str:
    """An MCP tool gets the name that it has with the other vendors, so that one rule covers it."""
    server, tool = (text(inner(payload, "mcp_context"), key) for key in ("server_name", "tool_name"))
    return f"mcp__{server}__{tool}" if server and tool else required_text(payload, "tool_name")


def _require_the_file(call: Call) -> None:
    """Told to edit a `pre-commit` that is not there, Gemini looks for one, and edits `.husky/pre-commit`."""
    path = text(call.input, "file_path")
    if call.tool != "replace" or not path or os.path.isabs(path) or call.input.get("old_string") == "":
        return
    meant = tools.possible_paths(path)
    if len(meant) > 1 or not os.path.exists(os.path.join(call.cwd, path)):
        raise UserError(
            say("Gemini CLI would guess which file '{path}' means; give its full path", path=path)
        )


def _outcome(call: Call, response: dict[str, Any]) -> Outcome:
    if response.get("error"):
        return Outcome(call, False, text(inner(response, "error"), "message") or "")
    if call.tool != "run_shell_command":
        return Outcome(call, True if response else None)
    # Only the text for the model tells how a command ended: after its output, and only if it failed.
    ending = (text(response, "llmContent") or "")[-300:]
    if failure := re.search(r"^(Exit Code: -?[1-9]\d*|Signal: \w+)$", ending, re.MULTILINE):
        return Outcome(call, False, failure[1])
    finished = "\nProcess Group PGID: " in ending and not call.input.get("is_background")
    return Outcome(call, True if finished else None)


def effects(tool: str, arguments: dict[str, Any]) -> Effects:
    if tool in ("google_web_search", "web_fetch"):
        return tools.read_web(tool, arguments)
    path, folder = text(arguments, "file_path"), arguments.get("dir_path")
    if tool == "run_shell_command" and (command := text(arguments, "command")):
        purpose = text(arguments, "description") or ""
        return Effects(
            "shell", command, folder=text(arguments, "dir_path"), purpose=purpose, remarks=("description",)
        )
    if tool == "read_file" and path:
        return tools.read_file(path)
    if tool == "write_file" and path:
        return tools.write_file(path, arguments)
    if tool == "replace" and path:
        # Not a remark: where the old text is not found, a model works the edit out from the instruction.
        return tools.edit_file(path, [arguments])._replace(purpose=text(arguments, "instruction") or "")
    if tool in ("grep_search", "search_file_content"):
        search = tools.look_in(
            folder, [arguments.get("include_pattern", arguments.get("include"))], content=True
        )
        return search._replace(kind="other") if arguments.get("no_ignore") else search
    if tool == "read_many_files" and isinstance(patterns := arguments.get("include"), list):
        # It matches in any case and with either slash, so which files it reads cannot be told exactly.
        return tools.look_in(None, patterns, content=True)._replace(kind="other")
    if tool in ("glob", "list_directory"):
        return tools.look_in(folder, [arguments.get("pattern")])
    return Effects("inert") if tool in _INERT else tools.unknown_tool(tool, arguments)


def reply(event: str | None, answer: Answer) -> Reply:
    # Never silence: with nothing on stdout, Gemini takes whatever is on stderr for the reply.
    if answer.decision not in ("allow", "pass"):
        return Reply(json.dumps({"decision": "deny", "reason": answer.reason}))
    edit = {"hookSpecificOutput": {"hookEventName": "BeforeTool", "tool_input": answer.input}}
    return Reply(json.dumps({"decision": "allow", **({} if answer.input is None else edit)}))


def shell_call(command: str, cwd: str) -> dict[str, Any]:
    return {
        **claude.shell_call(command, cwd),
        "hook_event_name": "BeforeTool",
        "tool_name": "run_shell_command",
    }
