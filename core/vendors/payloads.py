"""What the payloads of several vendors have in common."""

from typing import Any

from sofagent_tui.core.base.fields import text
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.vendors.call import EventKind


def kind_of(name: str, kinds: dict[str, EventKind], payload: dict[str, Any]) -> EventKind:
    """The kind of an event. An unknown one about a tool is an error: it may be a call under a new name."""
    if name not in kinds and "tool_name" in payload:
        raise UserError(say("unknown event '{name}'", name=name))
    return kinds.get(name, "other")


def subagent(payload: dict[str, Any]) -> str | None:
    return " ".join(filter(None, (text(payload, "agent_type"), text(payload, "agent_id")))) or None
