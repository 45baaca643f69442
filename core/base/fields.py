"""Taking values out of a JSON object from outside, which may hold anything."""

from __future__ import annotations

from typing import Any

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError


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
