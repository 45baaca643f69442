"""OpenCode's window. Its database shows a call that its own prompt or rules stopped, or that Esc cut off."""

import contextlib
import os
from collections.abc import Callable

from sofagent_tui.core.base.fields import inner, text
from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.vendors.call import Call, Event
from sofagent_tui.core.vendors.opencode.adapter import NOT_RUN
from sofagent_tui.core.vendors.window import Report, Window

_LATEST_PARTS = (
    "SELECT rowid AS position, data FROM part WHERE session_id = :session ORDER BY rowid DESC LIMIT 200"
)


class OpenCodeWindow(Window):
    def __init__(self, event: Event) -> None:
        self._file = os.path.dirname(event.transcript)

    def look_back(self, call: Call, asked_at: float, is_it: Callable[[Call], bool]) -> Report | None:
        return self.last_word(call)

    def last_word(self, call: Call) -> Report | None:
        error = self._error_of(call)
        if error.startswith(NOT_RUN):
            # The rest of a rule's error is the whole list of rules.
            return Report("stopped", error.partition(" Here are some")[0])
        return Report("interrupted") if error == "Tool execution aborted" else None

    def _error_of(self, call: Call) -> str:
        from sofagent_tui.core.vendors.database import opened

        session = call.subagent.split()[-1] if call.subagent else call.session
        with contextlib.suppress(*EXPECTED), opened(self._file) as database:
            for _position, part in database.records(_LATEST_PARTS, session=session):
                if part and call.vendor_id and part.get("callID") == call.vendor_id:
                    return text(inner(part, "state"), "error") or ""
        return ""


WINDOW = OpenCodeWindow
