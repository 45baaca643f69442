"""The one way to stay current: a file event is only a wake-up, and a fresh look decides what changed.

Events can be lost (network mounts, a folder made and filled at once), so each follower also looks on a
slow timer.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")
_UNSEEN_PACE = 1.0, 60.0
_POLLING = "polling"
Poll = Callable[[], T | None]
"""Looks once, and returns what is new, or None if nothing is. It must be cheap when nothing is."""


def when_changed(stamp: Callable[[], object], load: Callable[[], T]) -> Poll[T]:
    """A poll that loads at first, and again whenever `stamp` differs or the last load failed."""
    seen: list[object] = []

    def poll() -> T | None:
        if seen == (now := [stamp()]):
            return None
        value = load()
        seen[:] = now
        return value

    return poll


_polls_may_start = threading.Event()
_polls_may_start.set()
_holds: set[Callable[[], None]] = set()
_LONGEST_HOLD = 0.5


def hold_polls() -> Callable[[], None]:
    """Delays the start of every poll, by half a second at most, until the returned function is called.

    Threads share one interpreter. A save waits for it after each system call, and is slow beside busy polls.
    """

    def release() -> None:
        _holds.discard(release)
        if not _holds:
            _polls_may_start.set()

    _holds.add(release)
    _polls_may_start.clear()
    return release


def polling_thread(work: Callable[[], None]) -> threading.Thread:
    """Makes a thread for a poll. It does not hold up the exit, but `wait_for_polls` can wait for it."""
    return threading.Thread(target=work, name=_POLLING, daemon=True)


def wait_for_polls(seconds: float) -> None:
    """Waits until the polling threads have ended, or for so long. Stop their followers first."""
    deadline = time.monotonic() + seconds
    while any(each.name == _POLLING for each in threading.enumerate()) and time.monotonic() < deadline:
        time.sleep(0.01)


class Follower(Generic[T]):
    """Runs a poll in a thread of its own. Wake-ups that pile up meanwhile count as one."""

    def __init__(
        self,
        poll: Poll[T],
        deliver: Callable[[T], None],
        report: Callable[[Exception | None], None],
        gap: float,
        tick: float,
        unseen: Callable[[], bool] = lambda: False,
    ) -> None:
        """File events start a poll at most every `gap` seconds; with none, it polls every `tick`.
        `report` gets each error, and None once the poll works again. While what it feeds is `unseen`, it
        hardly looks by itself, so wake it when that comes back into view."""
        self._unseen = unseen
        self._poll, self._deliver, self._report, self._gap, self._tick = poll, deliver, report, gap, tick
        self._stirred, self._urged = threading.Event(), threading.Event()
        self._stopped = False
        self._asked, self._answered = 1, 0
        self._thread = polling_thread(self._run)

    def start(self) -> None:
        self._thread.start()

    def stir(self) -> None:
        """Asks for a poll soon, because something may have changed."""
        self._stirred.set()

    def wake(self) -> None:
        """Polls again at once: after a change of our own, or when there is more to load."""
        self._asked += 1
        self._urged.set()
        self._stirred.set()

    def stop(self) -> None:
        self._stopped = True
        self.wake()

    @property
    def caught_up(self) -> bool:
        return self._stopped or self._answered == self._asked

    @property
    def has_polled(self) -> bool:
        """Whether its first poll is over, and the result delivered."""
        return self._stopped or self._answered > 0

    def _run(self) -> None:
        failing = False
        while not self._stopped:
            if not _polls_may_start.wait(_LONGEST_HOLD):
                _holds.clear()
                _polls_may_start.set()
            self._stirred.clear()
            self._urged.clear()
            asked = self._asked
            try:
                value = self._poll()
            except Exception as error:
                failing = True
                self._report(error)
            else:
                if failing:
                    failing = False
                    self._report(None)
                if value is not None and not self._stopped:
                    self._deliver(value)
            self._answered = asked
            gap, tick = map(max, (self._gap, self._tick), _UNSEEN_PACE if self._unseen() else (0, 0))
            if not self._stopped and not self._urged.wait(gap):
                self._stirred.wait(tick)
