"""Taking values out of a vendor's payload, which may hold anything."""

from __future__ import annotations

from typing import Any

from sofagent_tui.core.i18n import say
from sofagent_tui.core.problems import UserError


def text(values: dict[str, Any], key: str) -> str | None:
    value = values.get(key)
    return value if isinstance(value, str) and value else None


def required_text(values: dict[str, Any], key: str) -> str:
    if (value := text(values, key)) is None:
        raise UserError(say("the payload has no usable '{key}'", key=key))
    return value


def required_object(values: dict[str, Any], key: str) -> dict[str, Any]:
    if not isinstance(value := values.get(key), dict):
        raise UserError(say("the payload has no usable '{key}'", key=key))
    return value


def inner(values: dict[str, Any], key: str) -> dict[str, Any]:
    value = values.get(key)
    return value if isinstance(value, dict) else {}


def kind_of(name: str, kinds: dict[str, str], payload: dict[str, Any]) -> str:
    """An unknown event about a tool may be a call under a new name, so it must not pass in silence."""
    if name not in kinds and "tool_name" in payload:
        raise UserError(say("unknown event '{name}'", name=name))
    return kinds.get(name, "other")


def subagent(payload: dict[str, Any]) -> str | None:
    return " ".join(filter(None, (text(payload, "agent_type"), text(payload, "agent_id")))) or None
