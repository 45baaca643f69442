"""Copilot CLI. Its payloads name no event, and give a call no id.

It is never told "allow", not even of a call that a person approved: that would run a command past the user's
own deny rules and path limits.
"""

from __future__ import annotations

import json
import os
from typing import Any

from sofagent_tui.core.base.fields import inner, required_text, text
from sofagent_tui.core.vendors.call import (
    Answer,
    Asks,
    Call,
    Event,
    EventKind,
    Outcome,
    Question,
    Reply,
)
from sofagent_tui.core.vendors.copilot import VENDOR
from sofagent_tui.core.vendors.copilot.tools import arguments_of, name_of
from sofagent_tui.core.vendors.copilot.tools import effects as effects
from sofagent_tui.core.vendors.payloads import dialog, plan

KINDS: dict[str, EventKind] = {
    "preToolUse": "call",
    "postToolUse": "outcome",
    "postToolUseFailure": "outcome",
    "sessionStart": "start",
    "agentStop": "stop",
    "sessionEnd": "end",
    "userPromptSubmitted": "prompt",
    "notification": "ask",
    "subagentStart": "substart",
    "subagentStop": "substop",
}
_TOLD_BY = (
    ({"toolName", "toolResult"}, "postToolUse"),
    ({"toolName", "error"}, "postToolUseFailure"),
    ({"toolName", "hookName", "toolInput"}, "permissionRequest"),
    ({"toolName"}, "preToolUse"),
    ({"toolArgs"}, "preToolUse"),
    ({"notification_type"}, "notification"),
    ({"agentName", "stopReason"}, "subagentStop"),
    ({"agentName"}, "subagentStart"),
    ({"stopReason"}, "agentStop"),
    ({"prompt"}, "userPromptSubmitted"),
    ({"source"}, "sessionStart"),
    ({"reason"}, "sessionEnd"),
    ({"errorContext"}, "errorOccurred"),
    ({"trigger"}, "preCompact"),
)
"""The keys that tell each event. The first that fits counts, and what none fits is taken for a call."""
_DIALOGS = ("permission_prompt", "elicitation_dialog")


def parse(payload: dict[str, Any]) -> Event:
    if "hook_event_name" in payload and "sessionId" not in payload:
        from sofagent_tui.core.vendors.copilot.claude_form import as_native

        payload = as_native(payload)
    name = next((name for keys, name in _TOLD_BY if keys <= payload.keys()), "preToolUse")
    event = _event(name, payload)
    if event.kind not in ("call", "outcome"):
        return _about_the_turn(event, payload)
    tool, cwd = required_text(payload, "toolName"), required_text(payload, "cwd")
    arguments = arguments_of(tool, payload, "toolArgs")
    call = Call(
        "copilot",
        name_of(tool, cwd, event.transcript),
        arguments,
        cwd,
        event.session,
        event.subagent,
        escalation=bool(arguments.get("requestSandboxBypass")),
        editable=tool != "apply_patch",
    )
    event = event._replace(asks=_asks(tool, arguments))
    if tool == "task":
        event = event._replace(delegates=text(arguments, "description") or tool)
    if event.kind == "outcome":
        return event._replace(outcome=_outcome(call, payload))
    # All hooks are given the same time for one call, so it shows when a call reaches us twice.
    return event._replace(call=call._replace(vendor_id=event.sent_at or None))


def _event(name: str, payload: dict[str, Any]) -> Event:
    """A subagent's events carry its own id as the session's, and are moved to the session that it serves."""
    sessions = os.path.join(VENDOR.locate(VENDOR.folder, os.path.expanduser("~")), "session-state")
    session, agent = text(payload, "sessionId"), text(payload, "agentId")
    if parent := text(payload, "parentAgentId"):
        from sofagent_tui.core.vendors.copilot.session_files import session_of

        session = session_of(parent, sessions)
    kind_of_agent = text(payload, "agentType") or text(payload, "agentName")
    return Event(
        KINDS.get(name, "other"),
        name,
        "copilot",
        session,
        text(payload, "cwd") or "",
        transcript=text(payload, "transcriptPath")
        or (f"{sessions}/{session}/events.jsonl" if session else ""),
        sent_at=str(stamp) if isinstance(stamp := payload.get("timestamp"), int) else "",
        subagent=" ".join(filter(None, (kind_of_agent, agent))) or None,
    )


def _about_the_turn(event: Event, payload: dict[str, Any]) -> Event:
    if event.kind == "ask":
        if payload["notification_type"] not in _DIALOGS:
            return event._replace(kind="other")
        return event._replace(asks=dialog(text(payload, "message")))
    if event.subagent and event.kind not in ("substart", "substop"):
        return event._replace(kind="other")
    if event.kind == "stop":
        from sofagent_tui.core.vendors.copilot.session_files import with_last_words

        return with_last_words(event)
    prompt = text(payload, "prompt") or ""
    # News of a background command begins a turn too, but nobody asked for that.
    return event._replace(prompt="" if prompt.startswith("<system_notification>") else prompt)


def _asks(tool: str, arguments: dict[str, Any]) -> Asks | None:
    if tool != "ask_user":
        return plan(text(arguments, "summary")) if tool == "exit_plan_mode" else None
    words = text(arguments, "question") or text(arguments, "message")
    choices = _choices(arguments)
    return Asks("question", (Question(words, choices, ("",) * len(choices)),) if words else ())


def _choices(arguments: dict[str, Any]) -> tuple[str, ...]:
    """A question lists its choices, or comes with a form. Of a form with one field, those are the field's."""
    fields = inner(inner(arguments, "requestedSchema"), "properties")
    field = inner(fields, next(iter(fields))) if len(fields) == 1 else {}
    given = arguments.get("choices") or field.get("enum") or field.get("oneOf")
    labels = (
        each.get("title") if isinstance(each, dict) else each
        for each in (given[:20] if isinstance(given, list) else ())
    )
    return tuple(label for label in labels if isinstance(label, str))


def _outcome(call: Call, payload: dict[str, Any]) -> Outcome:
    result = inner(payload, "toolResult")
    told = text(result, "textResultForLlm") or ""
    if result.get("resultType") != "success":
        return Outcome(call, False, text(payload, "error") or told)
    if call.tool != "bash":
        return Outcome(call, True)
    # A command that fails is still a success. Its last line tells, unless it goes on in the background.
    _before, ended, code = told.rpartition("\n")[2].removesuffix(">").rpartition(" with exit code ")
    if not ended or not code.lstrip("-").isdigit():
        return Outcome(call, None)
    return Outcome(call, code == "0", "" if code == "0" else f"Exit code {code}")


def reply(event: str | None, answer: Answer) -> Reply:
    if answer.decision not in ("allow", "pass"):
        return Reply(json.dumps({"permissionDecision": "deny", "permissionDecisionReason": answer.reason}))
    return Reply() if answer.input is None else Reply(json.dumps({"modifiedArgs": answer.input}))


def briefing(text: str) -> Reply:
    return Reply(json.dumps({"additionalContext": text}))


def shell_call(command: str, cwd: str) -> dict[str, Any]:
    return {"cwd": cwd, "toolName": "bash", "toolArgs": {"command": command}}
