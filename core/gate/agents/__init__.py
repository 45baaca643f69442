"""One adapter a vendor: its payloads in, its replies out, and what each of its tools does."""

from __future__ import annotations

import sys
from typing import Any, Protocol, cast

from sofagent_tui.core.gate.agents.tools import unknown_tool
from sofagent_tui.core.gate.call import Answer, Call, Effects, Event, Reply

VENDORS = ("claude", "codex", "gemini", "cursor", "openclaw")
"""Those that run `hook`. Each is a module in this folder, and one in `connect`."""
GRACE = 20
"""Seconds beyond the wait after which the hook denies, whatever it is stuck on. The vendor waits longer."""
FAILED = "Denied because the sofagent-tui gate failed: "
PROBE = "sofagent_tui_probe"
"""A payload with this key only tests the hook. Its call is judged, not recorded, and always denied."""


class Adapter(Protocol):
    KINDS: dict[str, str]
    """The events to be registered, by the vendor's names, and the `Event.kind` of each."""

    def parse(self, payload: dict[str, Any]) -> Event:
        """Raises a `UserError` for a payload that lacks what it needs."""

    def effects(self, tool: str, arguments: dict[str, Any]) -> Effects: ...

    def reply(self, event: str | None, answer: Answer) -> Reply:
        """`event` is the vendor's name for it, or None if the payload could not be read."""

    def briefing(self, text: str) -> Reply:
        """The reply to a session's start that puts `text` before the model."""

    def shell_call(self, command: str, cwd: str) -> dict[str, Any]:
        """The payload with which the vendor would ask to run a command."""


def adapter(vendor: str) -> Adapter:
    name = f"{__name__}.{vendor}"
    __import__(name)
    return cast(Adapter, sys.modules[name])


def sender(payload: dict[str, Any], route: str) -> str:
    """Whose payload this is. A hook can be run by another vendor than the one it was installed for: Cursor
    loads Claude Code's, and others import them. A reply in the wrong form would let a call run."""
    if "cursor_version" in payload:
        return "cursor"
    if payload.get("hook_event_name") in ("BeforeTool", "AfterTool", "AfterAgent"):
        return "gemini"
    return "codex" if "turn_id" in payload else route


def probe_answer(token: object) -> Answer:
    return Answer("deny", f"Only a test of the sofagent-tui gate: {token}")


def effects_of(call: Call) -> Effects:
    # Scripts that use `ask` name their tools as Claude Code does.
    vendor = "claude" if call.vendor == "script" else call.vendor
    return (adapter(vendor).effects if vendor in VENDORS else unknown_tool)(call.tool, call.input)
