"""Brings what changes on disk to the screen. Polls run in threads, and never block the keys."""

from __future__ import annotations

import contextlib
import queue
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from sofagent_tui.core.base.problems import cause
from sofagent_tui.core.files.wakeups import Watcher
from sofagent_tui.core.files.watch import Follower, Poll
from sofagent_tui.core.store.services import Services

T = TypeVar("T")
_Listener = tuple[Callable[[Any], None], Callable[[], bool]]


def if_different(load: Callable[[], T]) -> Poll[T]:
    """Makes a poll that loads every time, and gives the value only when it has changed."""
    last: list[T] = []

    def poll() -> T | None:
        before, last[:] = list(last), [load()]
        return None if last == before else last[0]

    return poll


class Live:
    def __init__(self, services: Services, post: Callable[[Callable[[], None]], None]) -> None:
        """Prepares to follow the disk. `post` runs a function in the interface's thread, soon."""
        self._services, self._post = services, post
        self._early: queue.SimpleQueue[Callable[[], None]] | None = None
        """Until the first screen, results wait here for `show_first_results`."""
        self._early_lock = threading.Lock()
        self._followers: list[Follower[Any]] = []
        self._shared: dict[object, tuple[list[_Listener], list[Any]]] = {}
        self._failures: dict[object, str] = {}
        self._stopped = False
        self._project: Live | None = None
        self.watcher = Watcher(self._folders, self._stir)

    def for_project(self, services: Services) -> Live:
        """Makes the part that follows one project, and stops that of the project before.

        The part is woken, stirred and stopped with the whole, and its failures show with the whole's.
        """
        if self._project:
            self._project.stop()
        self._project = Live(services, self._hand_over)
        return self._project

    @property
    def _all_followers(self) -> list[Follower[Any]]:
        return self._followers + (self._project._followers if self._project else [])

    def follow(
        self,
        poll: Poll[T],
        show: Callable[[T], None],
        *,
        gap: float = 0.25,
        tick: float = 3.0,
        unseen: Callable[[], bool] = lambda: False,
    ) -> Follower[T]:
        """Shows each result of `poll`. The next poll waits until the last result is on screen.

        An error in `poll` stays in the footer until it works again.
        """

        def report(error: Exception | None) -> None:
            self._wait_for(lambda: self._note_failure(poll, error))

        follower = Follower(
            poll, lambda value: self._wait_for(lambda: show(value)), report, gap, tick, unseen
        )
        if not self._stopped:
            self._followers = [*self._followers, follower]
            follower.start()
        return follower

    def unfollow(self, follower: Follower[Any]) -> None:
        follower.stop()
        self._followers = [other for other in self._followers if other is not follower]

    def share(
        self,
        source: Callable[[Services], Poll[T]],
        show: Callable[[T], None],
        *,
        gap: float = 0.25,
        tick: float = 3.0,
        unseen: Callable[[], bool] = lambda: False,
    ) -> None:
        """Follows a value that several parts show.

        As `follow`, for a value that several parts show. `source` is polled once for all of them, at the
        pace that the first asked for, and a latecomer gets the latest value at once.
        """
        first = source not in self._shared
        listeners, latest = self._shared.setdefault(source, ([], []))
        listeners.append((show, unseen))
        for value in latest:
            show(value)

        def spread(value: T) -> None:
            latest[:] = [value]
            for listener, _unseen in list(listeners):
                listener(value)

        def all_unseen() -> bool:
            return all(unseen() for _show, unseen in listeners)

        if first:
            self.follow(source(self._services), spread, gap=gap, tick=tick, unseen=all_unseen)

    @property
    def failures(self) -> list[str]:
        return list(
            dict.fromkeys([*self._failures.values(), *(self._project.failures if self._project else ())])
        )

    @property
    def caught_up(self) -> bool:
        return all(follower.caught_up for follower in self._all_followers)

    def keep_first_results(self) -> None:
        """Has results wait for `show_first_results`."""
        self._early = queue.SimpleQueue()

    def show_first_results(self, seconds: float, attempt: Callable[[Callable[[], None]], None]) -> None:
        """Shows each follower's first result, and keeps the interface's thread for `seconds` at most.

        `attempt` runs each step, and deals with its errors.
        """
        early, deadline = self._early or queue.SimpleQueue(), time.monotonic() + seconds
        while not self._has_polled and time.monotonic() < deadline:
            with contextlib.suppress(queue.Empty):
                attempt(early.get(timeout=0.002))
        with self._early_lock:
            self._early = None
        while not early.empty():
            self._post(early.get())

    def wait_for_first_polls(self, seconds: float) -> None:
        """Waits, in another thread, until each follower has shown a result, or for `seconds` at most."""
        deadline = time.monotonic() + seconds
        while not self._has_polled and time.monotonic() < deadline:
            time.sleep(0.01)

    @property
    def _has_polled(self) -> bool:
        return all(follower.has_polled for follower in self._all_followers)

    def _hand_over(self, step: Callable[[], None]) -> None:
        with self._early_lock:
            if self._early is None:
                self._post(step)
            else:
                self._early.put(step)

    def wake(self) -> None:
        """Looks at everything now, as after a change of our own."""
        for follower in self._all_followers:
            follower.wake()

    def stop(self) -> None:
        self._stopped = True
        for follower in self._followers:
            follower.stop()
        if self._project:
            self._project.stop()
        self.watcher.stop()

    def _folders(self) -> list[Any]:
        places = (self._project or self)._services.places
        data = [folder.path for folder in places.candidates()]
        return [self._services.home.folder, places.repo / ".sofagent", *data]

    def _stir(self) -> None:
        for follower in self._all_followers:
            follower.stir()

    def _note_failure(self, poll: object, error: Exception | None) -> None:
        if error is None:
            self._failures.pop(poll, None)
        else:
            self._failures[poll] = cause(error)

    def _wait_for(self, step: Callable[[], None]) -> None:
        done = threading.Event()

        def run() -> None:
            try:
                if not self._stopped:
                    step()
            finally:
                done.set()

        self._hand_over(run)
        while not done.wait(0.2) and not self._stopped:
            pass
