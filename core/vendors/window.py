"""What an agent's own window did with a call, where the vendor tells no hook.

No event reports a Yes in Claude Code's dialog, an Esc in Gemini CLI, or a call that the vendor's own rule
stopped. The vendor's files show it. Their formats are no contract, so whatever cannot be read means that
nothing is known, and nothing read here ever lets a call run.
"""

import json
import os
from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple

from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.files import MB
from sofagent_tui.core.files.reading import open_regular
from sofagent_tui.core.vendors.call import Call, Event
from sofagent_tui.core.vendors.table import VENDORS, vendor_module

_TAIL = 4 * MB
"""How much of a transcript's end is read."""


class Report(NamedTuple):
    what: Literal["accepted", "rejected", "stopped", "interrupted"]
    """A person `accepted` or `rejected` the call in the vendor's dialog; the vendor itself `stopped` it
    before it ran; or a person `interrupted` it, perhaps while it ran."""
    detail: str = ""
    """The person's or the vendor's own words."""


class Window:
    """One session's window, as a hook of that session can see it. Of this one, nothing can be seen."""

    def watch(self, call: Call) -> Report | None:
        """What has happened to a call for which this hook waits. Asked a few times a second."""
        return None

    def look_back(self, call: Call, asked_at: float, is_it: Callable[[Call], bool]) -> Report | None:
        """Why an earlier call has had no outcome. Where the vendor gives calls no id, `is_it` tells which."""
        return None

    def last_word(self, call: Call) -> Report | None:
        """Why the vendor has just told this hook to end. It may wait a moment to learn that."""
        return None

    def shows_dialog(self, call: Call) -> bool:
        """Whether a person sees the vendor's dialog about this call while our hook for that dialog waits."""
        return False

    def dialog_is_gated(self, home: Home) -> bool:
        """Whether a dialog that we open will reach our hook, and nothing else can answer it unasked."""
        return False


def window_of(event: Event | None) -> Window:
    """The window from which an event came."""
    if event is None or not VENDORS[event.vendor].has_window:
        return Window()
    window: Window = vendor_module(event.vendor, "window").WINDOW(event)
    return window


def transcript_end(path: str) -> bytes:
    """The last lines of a transcript, or nothing if it cannot be read."""
    try:
        with open(open_regular(path), "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - _TAIL))
            return file.read(_TAIL)
    except (*EXPECTED, ValueError):
        return b""


def entries_with(transcript: bytes, word: str) -> Iterator[dict[str, Any]]:
    """The whole entries whose lines hold `word`, oldest first."""
    wanted, end = word.encode(errors="replace"), 0
    while (found := transcript.find(wanted, end)) >= 0:
        start, end = transcript.rfind(b"\n", 0, found) + 1, transcript.find(b"\n", found)
        if end < 0:
            return
        try:
            entry = json.loads(transcript[start:end])
        except (ValueError, RecursionError):
            continue
        if isinstance(entry, dict):
            yield entry


def objects(items: object) -> list[dict[str, Any]]:
    """The objects in what should be a list of them."""
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
