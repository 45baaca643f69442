"""One adapter a vendor: its payloads in, its replies out, and what each of its tools does."""

from __future__ import annotations

import sys
from typing import Any, Protocol, cast

from sofagent_tui.core.gate.call import Answer, Call, Effects, Event, Reply

VENDORS = ("claude",)
"""Those that run `hook`. Each is a module in this folder."""


class Adapter(Protocol):
    def parse(self, payload: dict[str, Any]) -> Event:
        """Raises a `UserError` for a payload that lacks what it needs."""

    def effects(self, tool: str, arguments: dict[str, Any]) -> Effects: ...

    def reply(self, event: str | None, answer: Answer) -> Reply:
        """`event` is the vendor's name for it, or None if the payload could not be read."""


def adapter(vendor: str) -> Adapter:
    name = f"{__name__}.{vendor}"
    __import__(name)
    return cast(Adapter, sys.modules[name])


def effects_of(call: Call) -> Effects:
    # Scripts that use `ask` name their tools as Claude Code does.
    vendor = "claude" if call.vendor == "script" else call.vendor
    return adapter(vendor).effects(call.tool, call.input) if vendor in VENDORS else Effects("other")
