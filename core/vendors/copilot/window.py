"""Copilot CLI's window. When interrupted it waits for the hook and tells it nothing, but writes that down."""

from collections.abc import Callable
from typing import Any

from sofagent_tui.core.base.fields import inner, text
from sofagent_tui.core.base.times import parse_time
from sofagent_tui.core.files.reading import stamp
from sofagent_tui.core.vendors.call import Call, Event
from sofagent_tui.core.vendors.copilot.tools import call_started
from sofagent_tui.core.vendors.window import Report, Window, entries_with, transcript_end


class CopilotWindow(Window):
    def __init__(self, event: Event) -> None:
        self._transcript, self._sent_at = event.transcript, int(event.sent_at or 0) / 1000
        self._stamp: object = None
        self._end = b""
        self._found: dict[str, list[dict[str, Any]]] = {}

    def watch(self, call: Call) -> Report | None:
        for entry in self._entries('"type":"abort"'):
            # A subagent's own abort leaves the others at work.
            whose = text(entry, "agentId")
            if (
                self._sent_at
                and _time(entry) >= self._sent_at
                and (call.subagent or "").endswith(whose or "")
            ):
                return Report("interrupted")
        return None

    def look_back(self, call: Call, asked_at: float, is_it: Callable[[Call], bool]) -> Report | None:
        denials = {
            text(inner(entry, "data"), "toolCallId"): text(error, "message") or ""
            for word in ('"code":"denied"', '"code":"rejected"')
            for entry in self._entries(word)
            if (error := inner(inner(entry, "data"), "error")) and _time(entry) >= asked_at
        }
        for call_id, why in denials.items():
            for start in self._entries(f'"toolCallId":"{call_id}","toolName"'):
                tool, arguments = call_started(inner(start, "data"))
                if is_it(call._replace(tool=tool, input=arguments)):
                    return Report("stopped", why)
        return None

    def _entries(self, word: str) -> list[dict[str, Any]]:
        if self._stamp != (now := stamp(self._transcript)):
            self._stamp, self._end, self._found = now, transcript_end(self._transcript), {}
        if word not in self._found:
            self._found[word] = list(entries_with(self._end, word))
        return self._found[word]


def _time(entry: dict[str, Any]) -> float:
    return parse_time(entry.get("timestamp")) or 0


WINDOW = CopilotWindow
