"""What a vendor's `adapter.py` must provide."""

from typing import Any, Protocol

from sofagent_tui.core.vendors.call import Answer, Effects, Event, EventKind, Reply


class Adapter(Protocol):
    """A vendor's payloads in, its replies out, and what each of its tools does."""

    KINDS: dict[str, EventKind]
    """The events to be registered, by the vendor's names. The first is the one that gates calls."""

    def parse(self, payload: dict[str, Any]) -> Event:
        """Reads a payload. Raises a `UserError` for one that lacks what it needs."""

    def effects(self, tool: str, arguments: dict[str, Any]) -> Effects:
        """What a call of this tool would do."""

    def reply(self, event: str | None, answer: Answer) -> Reply:
        """Our answer in the vendor's form. `event` is None if the payload could not be read."""

    def briefing(self, text: str) -> Reply:
        """The reply to a session's start that puts `text` before the model."""

    def shell_call(self, command: str, cwd: str) -> dict[str, Any]:
        """The payload with which the vendor would ask to run a command."""
