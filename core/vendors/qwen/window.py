"""Qwen Code's window. After an Esc the hook lives on, but the transcript shows the call as cancelled."""

from collections.abc import Callable

from sofagent_tui.core.base.fields import inner, text
from sofagent_tui.core.base.times import parse_time
from sofagent_tui.core.files.reading import stamp
from sofagent_tui.core.vendors.call import Call, Event
from sofagent_tui.core.vendors.window import Report, Window, entries_with, transcript_end


class QwenWindow(Window):
    def __init__(self, event: Event) -> None:
        self._transcript, self._sent_at = event.transcript, parse_time(event.sent_at) or 0
        self._stamp: object = None
        self._cancelled: dict[str | None, float] = {}
        """When each call was cancelled, by its id."""

    def watch(self, call: Call) -> Report | None:
        return self._cancelled_since(call, self._sent_at)

    def look_back(self, call: Call, asked_at: float, is_it: Callable[[Call], bool]) -> Report | None:
        return self._cancelled_since(call, asked_at)

    def _cancelled_since(self, call: Call, moment: float) -> Report | None:
        """The time matters, as some models give the same id to many calls."""
        if self._stamp != (now := stamp(self._transcript)):
            entries = entries_with(transcript_end(self._transcript), '"cancelled"')
            events = (inner(inner(entry, "systemPayload"), "uiEvent") for entry in entries)
            self._stamp = now
            self._cancelled = {
                text(event, "call_id"): parse_time(event.get("event.timestamp")) or 0
                for event in events
                if event.get("status") == "cancelled"
            }
        return Report("interrupted") if self._cancelled.get(call.vendor_id or "", -1) >= moment else None


WINDOW = QwenWindow
