"""The pane's three lists: the queue, the history and the waivers."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Sequence

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.times import MINUTE, short_time, span
from sofagent_tui.core.node.values import ELSEWHERE, Inbox, Record, Waiver, state_word
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.panes.approvals.detail import STATE_TONES, gravest_effect
from sofagent_tui.widgets.records import Column, RecordList
from sofagent_tui.widgets.text import Line, Span

GRACE = 1.0


def _id(item: Record | Waiver) -> str:
    return item.id


def _tool_and_summary(record: Record) -> tuple[str, str]:
    """An MCP tool's whole name would be cut just before the part that matters."""
    prefix, *names = record.call.tool.split("__", 2)
    if prefix == "mcp" and len(names) == 2:
        return names[0], f"{names[1]} {record.summary}"
    return record.call.tool, record.summary


class QueueList(RecordList[Record]):
    """A selected call that leaves the queue by itself stays listed, and marked, until the operator moves on.
    Otherwise a key that was meant for it would reach its neighbour."""

    def __init__(
        self,
        services: Services,
        on_select: Callable[[Record | None], None],
        look_up: Callable[[Record], None],
    ) -> None:
        """`look_up` finds out what became of a call that has left, and passes that to `learn_fate`."""
        self._look_up = look_up
        columns = Column(most=10), Column(most=16), Column(), Column(most=7), Column(most=18, right=True)
        super().__init__("", columns, self.cells, _id, on_select=on_select, id="queue")
        self._services = services
        self._answered: deque[tuple[str, float]] = deque(maxlen=500)
        self.departed: Record | None = None
        self._yields_at: float | None = None
        self.waiving: str | None = None
        """The call for which a waiver is being written here."""

    def answered_here(self, record: Record) -> None:
        """Drops a call at once, even if a look at the store that began earlier still has it as parked."""
        self._answered.append((record.id, record.asked_at))
        if self.departed and self.departed.id == record.id:
            self.departed = None

    def update(self, found: Inbox, wanted: Callable[[Record], bool]) -> None:
        queue = [r for r in found.parked if (r.id, r.asked_at) not in self._answered] + found.to_resume
        selected, now = self.selected, time.monotonic()
        if selected is None or any(record.id == selected.id for record in queue):
            self.departed = None
        elif self.departed is None or self.departed.id != selected.id:
            # Once the queue has been seen to be empty, the next call to come is nobody's neighbour.
            self.departed, self._yields_at = self._keep(selected), None if queue else now + GRACE
        elif queue and self._grace_is_over:
            self.departed = None
        listed = sorted([*queue, *filter(None, [self.departed])], key=lambda r: (r.asked_at, r.seq, r.id))
        self.show([record for record in listed if wanted(record)])

    @property
    def yielding(self) -> bool:
        """Whether the next `update` gives the departed call's place to a newcomer."""
        return self.departed is not None and len(self.items) > 1 and self._grace_is_over

    @property
    def _grace_is_over(self) -> bool:
        return self._yields_at is not None and time.monotonic() >= self._yields_at

    def _keep(self, record: Record) -> Record | None:
        if (record.id, record.asked_at) in self._answered:
            return None
        self._look_up(record)
        return record

    def learn_fate(self, record: Record) -> None:
        """Marks the departed call with what became of it."""
        if record.state == "waived" and record.id == self.waiving:
            self.answered_here(record)
        elif self.departed and self.departed.id == record.id:
            self.departed = record

    def cells(self, record: Record) -> Sequence[Line]:
        now, tone = self._services.clock(), "" if record.state == "parked" else "dim"
        if record.state != "parked":
            last = Span(state_word(record.state), STATE_TONES[record.state])
        elif record.deadline is None:
            last = Span(
                say("read-only") if ELSEWHERE in record.flags else short_time(record.asked_at, now), "dim"
            )
        else:
            left = record.deadline - now
            last = Span(say("{time} left", time=span(left)), "warn" if left < MINUTE else "dim")
        tool, summary = _tool_and_summary(record)
        return (
            Span(record.call.vendor, "dim"),
            Span(tool, tone or "accent"),
            Span(summary, tone),
            gravest_effect(record),
            last,
        )


class HistoryList(RecordList[Record]):
    def __init__(self, services: Services, on_select: Callable[[Record | None], None]) -> None:
        columns = [Column(most=11, right=True), *(Column(most=most) for most in (9, 8, 8, 10)), Column()]
        super().__init__("", columns, self.cells, _id, on_select=on_select, id="history")
        self._services = services

    def cells(self, record: Record) -> Sequence[Line]:
        tool, summary = _tool_and_summary(record)
        return (
            Span(short_time(record.asked_at, self._services.clock()), "dim"),
            Span(state_word(record.state), STATE_TONES[record.state]),
            Span(record.decided_by or "", "dim"),
            Span(record.call.vendor, "dim"),
            Span(tool, "accent"),
            summary,
        )


class WaiverList(RecordList[Waiver]):
    def __init__(self, services: Services, on_select: Callable[[Waiver | None], None]) -> None:
        columns = (
            Column(most=10),
            Column(most=16),
            Column(),
            Column(most=10, right=True),
            Column(most=14, right=True),
        )
        empty = say("None in force.")
        super().__init__(
            say("Waivers"), columns, self.cells, _id, empty=empty, on_select=on_select, id="waivers"
        )
        self._services = services
        self.can_focus = False
        self.add_class("-none")

    def update(self, waivers: Sequence[Waiver]) -> None:
        in_force = [waiver for waiver in waivers if waiver.expires_at > self._services.clock()]
        self.can_focus = bool(in_force)
        self.set_class(not in_force, "-none")
        self.show(in_force)

    def cells(self, waiver: Waiver) -> Sequence[Line]:
        uses = Span(say("{n} {n:use|uses}", n=waiver.uses), "dim")
        left = Span(say("{time} left", time=span(waiver.expires_at - self._services.clock())), "dim")
        return (
            Span("*" if waiver.any_agent else waiver.vendor, "dim"),
            Span(waiver.tool, "accent"),
            waiver.label,
            uses,
            left,
        )
