"""Runs the node's methods off the key thread, and brings their results back to it."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TYPE_CHECKING, Any, TypeVar

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, cause

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel

T = TypeVar("T")
KEYS_WAIT_SECONDS = 0.04
"""For how long a new request holds back the next key, so that a burst meets the screens that it expects."""


def waiting_words() -> str:
    return say("Waiting for the answer to be recorded…")


class Request:
    """One call of the node, and what follows it on the key thread."""

    def __init__(self, done: Callable[[Any], object], failed: Callable[[], object], host: str | None) -> None:
        self.done, self.failed = done, failed
        self.on_success: Callable[[], object] = lambda: None
        self.result: Future[Any] = Future()
        self.holds_keys_until = time.monotonic() + (KEYS_WAIT_SECONDS if host is None else 0)
        self.pending = True


class Requests:
    """The panel's requests that are under way. An error of one shows in the footer."""

    def __init__(self, panel: Panel) -> None:
        self._panel = panel
        self._pending: list[Request] = []
        self._last_changes: dict[str | None, Request] = {}

    def read(self, job: Callable[[], T], done: Callable[[T], object], host: str | None = None) -> Request:
        """Runs `job` in a thread, and then `done` on the key thread. No key waits for another `host`."""
        return self._start(job, Request(done, lambda: None, host), after=None)

    def change(
        self,
        job: Callable[[], T],
        done: Callable[[T], object],
        failed: Callable[[], object] = lambda: None,
        host: str | None = None,
    ) -> Request:
        """Runs `job` as `read` does, but only after the changes that its host was asked for before it."""
        earlier, self._last_changes[host] = self._last_changes.get(host), Request(done, failed, host)
        return self._start(job, self._last_changes[host], after=earlier)

    async def catch_up(self, pressed_at: float) -> None:
        """Delivers the results that are there or come in a moment, before a key is taken.

        The moment counts from when the key was pressed, so that the waits of several keys never add up.
        """
        while True:
            for request in [each for each in self._pending if each.result.done()]:
                self._deliver(request)
            held_until = max((each.holds_keys_until for each in self._pending), default=0)
            if min(held_until, pressed_at + KEYS_WAIT_SECONDS) <= time.monotonic():
                return
            await asyncio.sleep(0.002)

    async def give_head_start(self) -> None:
        """Waits a moment for a change that has just begun on this machine, which drawing would slow."""
        change = self._last_changes.get(None)
        while change and change.pending and time.monotonic() < change.holds_keys_until:
            if change.result.done():
                return self._deliver(change)
            await asyncio.sleep(0.002)

    def _start(self, job: Callable[[], object], request: Request, after: Request | None) -> Request:
        def run() -> None:
            if after:
                wait([after.result])
            try:
                request.result.set_result(job())
            except Exception as error:
                request.result.set_exception(error)
                raise  # So that it is still told if the panel ends first.

        def finished(_outcome: object) -> None:
            self._deliver(request)

        self._pending.append(request)
        self._panel.work(run, finished, finished, wake=request is self._last_changes.get(None))
        return request

    def _deliver(self, request: Request) -> None:
        if not request.pending:
            return
        request.pending = False
        self._pending.remove(request)
        if isinstance(error := request.result.exception(), Exception):
            self._panel.tell(cause(error), "bad")
            request.failed()
            return
        try:
            request.on_success()
            request.done(request.result.result())
        except EXPECTED as fault:
            self._panel.tell(cause(fault), "bad")
