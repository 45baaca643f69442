"""The latest calls, in the room that a large screen has below the queue. They are only to look at."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.node.values import Record
from sofagent_tui.tui.panes.approvals.history import HistoryFeed, Search
from sofagent_tui.tui.panes.approvals.lists import HistoryList
from sofagent_tui.widgets.text import Line, spans

if TYPE_CHECKING:
    from sofagent_tui.tui.panes.base import Pane


class RecentList(HistoryList):
    """Lists the calls that `passed` unasked, or else those that were decided. It reads while it is seen."""

    def __init__(self, pane: Pane, passed: bool) -> None:
        super().__init__(pane.panel.nodes, lambda _record: None, "passed" if passed else "decisions")
        self.columns = *self.columns[:2], *self.columns[3:]
        self.can_focus, self._pane, self._passed = False, pane, passed
        self.add_class("recent")
        if passed:
            self.retitle(say("Passed without asking"))
            self.empty = say("Each call that an agent makes shows here, with what became of it.")
        else:
            self.retitle(say("Latest decisions"))
            key = pane.panel.actions["approvals.history"].key
            self.empty = say("Your answers are listed here. {key} shows every call.", key=key)

    def on_mount(self) -> None:
        self._feed = HistoryFeed(self._pane, self._found)

    def on_show(self) -> None:
        self._feed.ask(Search("", self._passed, most_here=40, most_of_a_host=20))

    def on_hide(self) -> None:
        self._feed.ask(None)

    def _found(self, found: list[Record], _cut: bool) -> None:
        settled = sorted((each for each in found if each.state != "parked"), key=self._when, reverse=True)
        self.show([each for each in settled if (each.state == "passed") == self._passed])

    def cells(self, record: Record) -> Sequence[Line]:
        decided = record._replace(asked_at=record.decided_at or record.asked_at)
        when, state, _who, *call = super().cells(decided)
        return when, state, *call

    def _when(self, record: Record) -> float:
        return (record.decided_at or record.asked_at) - self._machines.ahead(record.host)

    def row(self, y: int, width: int) -> Line:
        return [" ", *spans(super().row(y, width))[1:]]  # Without the mark of a selection.

    def retitle(self, title: Line | None = None, note: Line | None = None) -> None:
        super().retitle(title)
