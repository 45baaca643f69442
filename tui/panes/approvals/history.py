"""Keeps a list of past calls current, from this machine and every host."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from sofagent_tui.core.files.watch import when_changed
from sofagent_tui.core.node.values import Record
from sofagent_tui.tui.monitors.calls import inboxes_of
from sofagent_tui.tui.nodes import ByHost

if TYPE_CHECKING:
    from sofagent_tui.tui.panes.base import Pane


class Search(NamedTuple):
    words: str
    passed: bool
    """Whether the calls that needed nobody count too."""
    most_here: int
    most_of_a_host: int


class HistoryFeed:
    def __init__(self, pane: Pane, show: Callable[[list[Record], bool], None]) -> None:
        """`show` gets the calls, newest first, and whether there are more. Nothing is read until `ask`."""
        self._nodes, self._node, self._show = pane.panel.nodes, pane.panel.node, show
        self._inboxes = inboxes_of(pane.panel)
        self._search: Search | None = None
        self._gathering = self._nodes.gather(None, self._merge, gap=2)
        self._follower = pane.follow(when_changed(self._stamp, self._read), self._gathering.here, gap=0.5)

    def ask(self, search: Search | None) -> None:
        """Follows this search from now on, or none."""
        if search != self._search:
            self._search = search
            self._gathering.ask(
                (lambda node: node.history(search.words, search.most_of_a_host, search.passed))
                if search
                else None
            )
            self._follower.wake()

    def _stamp(self) -> object:
        # The inbox changes with sofagent's own queues, which are not in the store.
        return self._search and (self._search, self._node.revision(), self._inboxes.merged)

    def _read(self) -> list[Record]:
        search = self._search
        return self._node.history(search.words, search.most_here, search.passed) if search else []

    def _merge(self, parts: ByHost[list[Record]]) -> None:
        if search := self._search:
            found = [record for part in parts.values() for record in part]
            found.sort(key=lambda record: record.asked_at - self._nodes.ahead(record.host))
            cut = any(
                len(part) >= (search.most_of_a_host if host else search.most_here)
                for host, part in parts.items()
            )
            self._show(found[::-1], cut)
