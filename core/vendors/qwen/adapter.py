"""Qwen Code. Its hook for a call runs last, once its mode, its rules and its own prompt have let it go.

There it heeds only a denial: an allow skips nothing, and edited arguments are ignored.
"""

from __future__ import annotations

import json
from typing import Any

from sofagent_tui.core.base.fields import inner, required_object, required_text, text
from sofagent_tui.core.vendors.call import Answer, Asks, Call, Event, EventKind, Outcome, Reply
from sofagent_tui.core.vendors.claude import adapter as claude
from sofagent_tui.core.vendors.payloads import dialog, event_of, kind_of, plan, questions
from sofagent_tui.core.vendors.qwen.tool_list import SHELL, current_name
from sofagent_tui.core.vendors.qwen.tool_list import effects as effects

KINDS: dict[str, EventKind] = {
    "PreToolUse": "call",
    "PostToolUse": "outcome",
    "PostToolUseFailure": "outcome",
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PermissionRequest": "ask",
    "Notification": "idle",
    "Stop": "stop",
    "StopFailure": "stop",
    "SubagentStart": "substart",
    "SubagentStop": "substop",
    "SessionEnd": "end",
}

briefing = claude.briefing


def parse(payload: dict[str, Any]) -> Event:
    name = required_text(payload, "hook_event_name")
    kind = kind_of(name, KINDS, payload)
    # A subagent's calls do not name its type, so only the id is the same in all its events.
    event = event_of("qwen", name, kind, payload)._replace(subagent=text(payload, "agent_id"))
    event = event._replace(sent_at=text(payload, "timestamp") or "")
    if kind not in ("call", "outcome"):
        return _about_the_turn(event, payload)
    tool, arguments = (
        current_name(required_text(payload, "tool_name")),
        required_object(payload, "tool_input"),
    )
    # The model's id is the one in the transcript.
    call_id = text(payload, "tool_call_id") or text(payload, "tool_use_id")
    call = Call(
        "qwen", tool, arguments, required_text(payload, "cwd"), event.session, event.subagent, call_id
    )
    if tool == "agent":
        event = event._replace(delegates=text(arguments, "description") or tool)
    if kind == "outcome":
        ok = False if name == "PostToolUseFailure" else None if _only_starts(call) else True
        return event._replace(outcome=Outcome(call, ok, text(payload, "error") or ""))
    if tool == "agent":
        from sofagent_tui.core.vendors.qwen.subagents import is_gated

        call = call._replace(remote=not is_gated(arguments.get("subagent_type"), call.cwd))
    return event._replace(call=call)


def _only_starts(call: Call) -> bool:
    return call.tool == "monitor" or bool(call.input.get("is_background"))


def _about_the_turn(event: Event, payload: dict[str, Any]) -> Event:
    if event.kind == "ask":
        return event._replace(asks=_asks(text(payload, "tool_name") or "", inner(payload, "tool_input")))
    if event.kind == "idle" and payload.get("notification_type") != "idle_prompt":
        return event._replace(kind="other")
    if event.kind == "prompt":
        # The event comes again with each tool's result, which has no words of the user's.
        prompt = text(payload, "submitted_prompt") or _without_reminders(event.prompt)
        return event._replace(kind="prompt" if prompt else "other", prompt=prompt)
    if event.name == "StopFailure":
        error = text(payload, "error_details") or text(payload, "error") or ""
        return event._replace(ending="failed", last_message=event.last_message or error)
    if event.name == "Stop" and isinstance(tasks := payload.get("background_tasks"), list):
        running = (each for each in tasks if isinstance(each, dict) and each.get("status") == "running")
        return event._replace(background=tuple(str(each.get("id")) for each in running))
    return event


def _without_reminders(prompt: str) -> str:
    """Qwen puts words of its own before the user's."""
    own = prompt.lstrip().startswith("<system-reminder>")
    return (prompt.rpartition("</system-reminder>")[2] if own else prompt).strip()


def _asks(tool: str, arguments: dict[str, Any]) -> Asks:
    if tool == "ask_user_question":
        return questions(arguments)
    if tool == "exit_plan_mode":
        return plan(text(arguments, "plan"))
    subject = text(arguments, "command") or text(arguments, "file_path") or text(arguments, "url") or ""
    return dialog(f"{tool} {subject}".strip())


def reply(event: str | None, answer: Answer) -> Reply:
    """Of several hooks, the last `permissionDecision` wins. So we never say allow, which would undo another
    hook's denial. And ours has `continue`, which no later hook can undo, and which stops only this call."""
    if answer.decision in ("allow", "pass"):
        return Reply()
    decision = {"permissionDecision": "deny", "permissionDecisionReason": answer.reason}
    specific = {"hookEventName": "PreToolUse", **decision}
    return Reply(json.dumps({"continue": False, "stopReason": answer.reason, "hookSpecificOutput": specific}))


def shell_call(command: str, cwd: str) -> dict[str, Any]:
    return {**claude.shell_call(command, cwd), "tool_name": SHELL}
