"""What the payloads of several vendors have in common."""

from typing import Any

from sofagent_tui.core.base.fields import text
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.vendors.call import Asks, Event, EventKind, Question


def kind_of(name: str, kinds: dict[str, EventKind], payload: dict[str, Any]) -> EventKind:
    """The kind of an event. An unknown one about a tool is an error: it may be a call under a new name."""
    if name not in kinds and "tool_name" in payload:
        raise UserError(say("unknown event '{name}'", name=name))
    return kinds.get(name, "other")


def subagent(payload: dict[str, Any]) -> str | None:
    return " ".join(filter(None, (text(payload, "agent_type"), text(payload, "agent_id")))) or None


def event_of(vendor: str, name: str, kind: EventKind, payload: dict[str, Any]) -> Event:
    """An event with the fields that Claude Code's payloads have, and those that copy them."""
    return Event(
        kind,
        name,
        vendor,
        text(payload, "session_id"),
        text(payload, "cwd") or "",
        transcript=text(payload, "transcript_path") or "",
        model=text(payload, "model") or "",
        subagent=subagent(payload) if text(payload, "agent_id") else None,
        prompt=(text(payload, "prompt") or "") if kind == "prompt" else "",
        last_message=text(payload, "last_assistant_message") or "",
    )


def questions(arguments: dict[str, Any]) -> Asks:
    """What a call of a tool for questions asks. The vendors' tools take the same arguments."""
    found = map(_question, _objects(arguments, "questions"))
    return Asks("question", tuple(each for each in found if each.text))


def _question(fields: dict[str, Any]) -> Question:
    options = [option for option in _objects(fields, "options") if text(option, "label")]
    return Question(
        text(fields, "question") or "",
        tuple(text(option, "label") or "" for option in options),
        tuple(text(option, "description") or "" for option in options),
        fields.get("multiSelect") is True,
    )


def plan(words: str | None) -> Asks:
    return Asks("plan", (Question(words or ""),))


def dialog(words: str | None) -> Asks:
    return Asks("dialog", (Question(words or ""),))


def _objects(values: dict[str, Any], key: str) -> list[dict[str, Any]]:
    items = values.get(key)
    return [item for item in items[:20] if isinstance(item, dict)] if isinstance(items, list) else []
