"""The way to the screen. Writing never blocks, whether the terminal is slow, stalled or gone."""

from __future__ import annotations

import os
import select
import threading
import time
from collections.abc import Callable

BEHIND_SECONDS = 1.0
STALLED_SECONDS = 3.0
_AT_ONCE = 16_384


class Outlet:
    def __init__(self, fd: int, emptied: Callable[[], None], lost: Callable[[], None]) -> None:
        """Starts the thread that writes to the terminal.

        `emptied` and `lost` are called in the outlet's own thread.
        """
        self._fd, self._emptied, self._lost = fd, emptied, lost
        self._waiting = bytearray()
        self._waiting_since = self._moved_at = 0.0
        self._changed = threading.Condition()
        self.gone = False
        threading.Thread(target=self._run, name="outlet", daemon=True).start()

    def send(self, data: bytes) -> None:
        with self._changed:
            if not self._waiting:
                self._waiting_since = self._moved_at = time.monotonic()
            if not self.gone:
                self._waiting += data
                self._changed.notify_all()

    @property
    def behind(self) -> bool:
        """Whether the terminal has for a while not kept up with what is sent."""
        return bool(self._waiting) and time.monotonic() - self._waiting_since > BEHIND_SECONDS

    def drain(self) -> bool:
        """Waits for as long as the terminal keeps taking bytes. False if it has stalled or gone."""
        with self._changed:
            while self._waiting and (patience := self._moved_at + STALLED_SECONDS - time.monotonic()) > 0:
                self._changed.wait(patience)
            return not (self._waiting or self.gone)

    def _run(self) -> None:
        while not self.gone:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting)
                data = self._waiting[:_AT_ONCE]
            try:
                sent = os.write(self._fd, data)
            except BlockingIOError:
                # Another program has left the terminal in non-blocking mode.
                select.select([], [self._fd], [], 1)
                continue
            except OSError:
                self.gone = True
            with self._changed:
                del self._waiting[: None if self.gone else sent]
                self._moved_at = time.monotonic()
                self._changed.notify_all()
            if not self._waiting:
                (self._lost if self.gone else self._emptied)()
