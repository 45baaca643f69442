"""Codex CLI. Its protocol looks like Claude Code's, but a bare allow, or an ask, counts as a failed hook."""

from __future__ import annotations

from typing import Any

from sofagent_tui.core.base.fields import required_object, required_text, text
from sofagent_tui.core.vendors import tools
from sofagent_tui.core.vendors.call import Answer, Call, Effects, Event, EventKind, Outcome, Reply
from sofagent_tui.core.vendors.claude import adapter as claude
from sofagent_tui.core.vendors.payloads import event_of, kind_of, questions, subagent

KINDS: dict[str, EventKind] = {
    "PreToolUse": "call",
    "PermissionRequest": "call",
    "PostToolUse": "outcome",
    "SessionStart": "start",
    "Stop": "stop",
    "SessionEnd": "end",
    "UserPromptSubmit": "prompt",
    "Interrupt": "stop",
    "SubagentStart": "substart",
    "SubagentStop": "substop",
}
_INERT_IN_NAMESPACES = {
    "collaboration": "spawn_agent wait_agent list_agents send_message followup_task interrupt_agent",
    "multi_agent_v1": "spawn_agent wait_agent send_input resume_agent close_agent",
    "message_user": "request_user_input request_user_input_async",
    "clock": "sleep curr_time",
}
"""The hook is given a tool's namespace and its name as one word, such as `clocksleep`."""
_INERT = (
    *(space + name for space, names in _INERT_IN_NAMESPACES.items() for name in names.split()),
    "update_plan",
    "request_user_input",
    "request_user_input_async",
    "create_goal",
    "get_goal",
    "update_goal",
    "new_context",
    "get_context_remaining",
    "tool_search",
    "list_agent_models",
    "spawn_agent",
    "wait_agent",
    "close_agent",
    "list_agents",
    "list_mcp_resources",
    "list_mcp_resource_templates",
)

briefing, shell_call = claude.briefing, claude.shell_call


def parse(payload: dict[str, Any]) -> Event:
    name = required_text(payload, "hook_event_name")
    kind, prompt = kind_of(name, KINDS, payload), name == "PermissionRequest"
    event = event_of("codex", name, kind, payload)
    if kind == "prompt" and event.subagent:
        return event._replace(kind="other", prompt="")
    if kind not in ("call", "outcome"):
        return event._replace(ending="interrupted") if name == "Interrupt" else event
    tool = required_text(payload, "tool_name")
    call = Call(
        "codex",
        # Its paths are another machine's, so it is not the tool that we know.
        f"{tool}@remote" if payload.get("tool_target_is_remote") else tool,
        required_object(payload, "tool_input"),
        required_text(payload, "cwd"),
        event.session,
        subagent(payload),
        text(payload, "tool_use_id"),
        text(payload, "turn_id"),
        prompt=prompt,
        # The model need give no justification, and then nothing tells a request to leave the sandbox from
        # any other prompt about a command. A patch can do no more than it shows.
        escalation=prompt and tool in ("Bash", "request_permissions"),
        vendor_asks=prompt,
        editable=not prompt,
        # It has no routine prompt: it asks where its sandbox, a rule or an approval mode stops a call.
        restricted=prompt,
    )
    if tool in _INERT and tool.endswith("spawn_agent") and not prompt:
        event = event._replace(delegates=text(call.input, "task_name") or text(call.input, "message") or tool)
    if tool in _INERT and tool.endswith("request_user_input"):
        event = event._replace(asks=questions(call.input))
    # The after-tool event has a command's output, but not its exit code.
    return event._replace(call=call) if kind == "call" else event._replace(outcome=Outcome(call, None))


def effects(tool: str, arguments: dict[str, Any]) -> Effects:
    if tool in ("web_search", "webrun"):
        return tools.read_web(tool, arguments)
    command = text(arguments, "command")
    if tool == "Bash" and command:
        return Effects(
            "shell", command, purpose=text(arguments, "description") or "", remarks=("description",)
        )
    if tool == "apply_patch" and command:
        return tools.apply_patch(command, "command")._replace(remarks=("description",))
    if tool == "view_image" and (path := text(arguments, "path")):
        return tools.read_file(path)
    return Effects("inert") if tool in _INERT else tools.unknown_tool(tool, arguments)


def reply(event: str | None, answer: Answer) -> Reply:
    if event != "PermissionRequest" and answer.decision == "allow" and answer.input is None:
        return Reply()
    return claude.reply(event, answer)
