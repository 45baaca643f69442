"""Gemini CLI's window. After an Esc the hook lives on and no event comes, but the transcript shows it."""

from collections.abc import Callable, Iterator
from typing import Any

from sofagent_tui.core.base.fields import inner, text
from sofagent_tui.core.base.times import parse_time
from sofagent_tui.core.files.reading import stamp
from sofagent_tui.core.vendors.call import Call, Event
from sofagent_tui.core.vendors.window import Report, Window, entries_with, objects, transcript_end


class GeminiWindow(Window):
    def __init__(self, event: Event) -> None:
        self._transcript, self._sent_at = event.transcript, parse_time(event.sent_at)
        self._stamp: object = None
        self._calls: list[dict[str, Any]] = []

    def watch(self, call: Call) -> Report | None:
        # An Esc cancels every call of the turn, so it does not matter which one is marked.
        if self._sent_at and any(each["status"] == "cancelled" for each in self._ended_since(self._sent_at)):
            return Report("interrupted")
        return None

    def look_back(self, call: Call, asked_at: float, is_it: Callable[[Call], bool]) -> Report | None:
        for each in self._ended_since(asked_at):
            if is_it(call._replace(input=inner(each, "args"))):
                return _report(each)
        return None

    def _ended_since(self, moment: float) -> Iterator[dict[str, Any]]:
        if self._stamp != (now := stamp(self._transcript)):
            entries = entries_with(transcript_end(self._transcript), '"toolCalls"')
            self._stamp, self._calls = now, [each for it in entries for each in objects(it.get("toolCalls"))]
        for each in self._calls:
            ended = each.get("status") in ("success", "error", "cancelled")
            if ended and (parse_time(each.get("timestamp")) or 0) >= moment:
                yield each


def _report(ended: dict[str, Any]) -> Report | None:
    responses = (inner(inner(part, "functionResponse"), "response") for part in objects(ended.get("result")))
    error = " ".join(text(response, "error") or "" for response in responses)
    if ended["status"] == "cancelled":
        return Report("rejected" if "User denied execution" in error else "interrupted")
    return Report("stopped", error) if "denied by policy" in error else None


WINDOW = GeminiWindow
