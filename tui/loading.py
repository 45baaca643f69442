"""Reads what belongs to the selected row, while the selection may move faster than the reading."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Generic, TypeVar

from sofagent_tui.core.base.problems import cause

if TYPE_CHECKING:
    from sofagent_tui.core.node.interface import Node
    from sofagent_tui.tui.app import Panel

T = TypeVar("T")


class Loader(Generic[T]):
    """Shows the result of the newest job only. Each machine runs one at a time, and waits for no other."""

    def __init__(self, panel: Panel, show: Callable[[T], None], failed: Callable[[str], None]) -> None:
        self._panel, self._show, self._failed = panel, show, failed
        self._subject: object = None
        self._next: tuple[str | None, Callable[[Node], T]] | None = None
        self._busy: set[str | None] = set()
        panel.nodes.on_states(self._start)

    def load(self, subject: object, host: str | None, job: Callable[[Node], T]) -> None:
        """Runs `job` in a thread. An earlier job's result still shows if it had the same `subject`."""
        self._subject, self._next = subject, (host, job)
        self._start()

    def forget(self) -> None:
        self._subject = self._next = None

    def _start(self) -> None:
        if self._next is None or self._next[0] in self._busy:
            return
        (host, job), subject = self._next, self._subject
        # The job stays, and runs once its host is up.
        if self._panel.nodes.stale(host):
            return self._failed(self._panel.nodes.why_not(host) or "")
        node, self._next = self._panel.nodes.of(host), None

        def finish(deliver: Callable[[], None]) -> None:
            self._busy.discard(host)
            if subject == self._subject:
                deliver()
            self._start()

        self._busy.add(host)
        self._panel.work(
            lambda: job(node),
            lambda value: finish(lambda: self._show(value)),
            lambda error: finish(lambda: self._failed(cause(error))),
            wake=False,
        )
