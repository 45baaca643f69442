"""The pane's lists: the queue, the history and the waivers."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Sequence

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.times import MINUTE, short_time, span
from sofagent_tui.core.node.values import ELSEWHERE, Inbox, Record, Waiver, agent_of, key_of, state_word
from sofagent_tui.tui.nodes import Nodes
from sofagent_tui.tui.panes.approvals.detail import STATE_TONES, gravest_effect
from sofagent_tui.widgets.records import Column, RecordList
from sofagent_tui.widgets.text import Line, Span, joined

GRACE = 1.0
_AGENT = Column(most=24, least=15)


def _agent(host: str | None, name: str) -> Line:
    return joined((Span(host, "bold") if host else "", Span(name, "dim")), " ")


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
        nodes: Nodes,
        on_select: Callable[[Record | None], None],
        look_up: Callable[[Record], None],
    ) -> None:
        """`look_up` finds out what became of a call that has left, and passes that to `learn_fate`."""
        self._look_up = look_up
        columns = _AGENT, Column(most=16, least=5), Column(), Column(most=7), Column(most=18, right=True)
        super().__init__("", columns, self.cells, key_of, on_select=on_select, id="queue")
        self._machines = nodes
        self._answered: deque[tuple[str, float]] = deque(maxlen=500)
        self.departed: Record | None = None
        self._yields_at: float | None = None
        self.waiving: str | None = None
        """The call for which a waiver is being written here."""

    def answered_here(self, record: Record) -> None:
        """Drops a call at once, even if a look at the store that began earlier still has it as parked."""
        self._answered.append((key_of(record), record.asked_at))
        if self.departed and key_of(self.departed) == key_of(record):
            self.departed = None

    def update(self, found: Inbox, wanted: Callable[[Record], bool]) -> None:
        queue = [r for r in found.parked if (key_of(r), r.asked_at) not in self._answered] + found.to_resume
        selected, now = self.selected, time.monotonic()
        if selected is None or any(key_of(record) == key_of(selected) for record in queue):
            self.departed = None
        elif self.departed is None or key_of(self.departed) != key_of(selected):
            self.departed, self._yields_at = self._keep(selected), None
        elif queue and self._grace_is_over:
            self.departed = None
        if not queue and self._yields_at is None:
            # Once the queue has been seen to be empty, the next call to come is nobody's neighbour.
            self._yields_at = now + GRACE
        listed = sorted([*queue, *filter(None, [self.departed])], key=self._place)
        self.show([record for record in listed if wanted(record)])

    def _place(self, record: Record) -> tuple[float, int, str]:
        return record.asked_at - self._machines.ahead(record.host), record.seq, record.id

    @property
    def yielding(self) -> bool:
        """Whether the next `update` gives the departed call's place to a newcomer."""
        return self.departed is not None and len(self.items) > 1 and self._grace_is_over

    @property
    def _grace_is_over(self) -> bool:
        return self._yields_at is not None and time.monotonic() >= self._yields_at

    def _keep(self, record: Record) -> Record | None:
        if (key_of(record), record.asked_at) in self._answered:
            return None
        self._look_up(record)
        return record

    def learn_fate(self, record: Record) -> None:
        """Marks the departed call with what became of it."""
        if record.state == "waived" and key_of(record) == self.waiving:
            self.answered_here(record)
        elif self.departed and key_of(self.departed) == key_of(record):
            self.departed = record

    def cells(self, record: Record) -> Sequence[Line]:
        now, stale = self._machines.now(record.host), self._machines.stale(record.host)
        tone = "" if record.state == "parked" and not stale else "dim"
        if record.state != "parked":
            last = Span(state_word(record.state), STATE_TONES[record.state])
        elif stale:
            last = Span(say("stale link"), "bad")
        elif record.deadline is None:
            last = Span(
                say("read-only") if ELSEWHERE in record.flags else short_time(record.asked_at, now), "dim"
            )
        else:
            left = record.deadline - now
            last = Span(say("{time} left", time=span(left)), "warn" if left < MINUTE else "dim")
        tool, summary = _tool_and_summary(record)
        return (
            _agent(record.host, agent_of(record)),
            Span(tool, tone or "accent"),
            Span(summary, tone),
            gravest_effect(record),
            last,
        )


class HistoryList(RecordList[Record]):
    def __init__(self, nodes: Nodes, on_select: Callable[[Record | None], None], id: str = "history") -> None:
        columns = [
            Column(most=11, right=True),
            Column(most=9),
            Column(most=8, least=4),
            Column(most=24, least=6),
            Column(most=10, least=4),
            Column(),
        ]
        super().__init__("", columns, self.cells, key_of, on_select=on_select, id=id)
        self._machines = nodes

    def cells(self, record: Record) -> Sequence[Line]:
        tool, summary = _tool_and_summary(record)
        return (
            Span(short_time(record.asked_at, self._machines.now(record.host)), "dim"),
            Span(state_word(record.state), STATE_TONES[record.state]),
            Span(say("gate") if record.decided_by == "gate" else record.decided_by or "", "dim"),
            _agent(record.host, agent_of(record)),
            Span(tool, "accent"),
            summary,
        )


class WaiverList(RecordList[Waiver]):
    def __init__(self, nodes: Nodes, on_select: Callable[[Waiver | None], None]) -> None:
        columns = (
            _AGENT,
            Column(most=16),
            Column(),
            Column(most=10, right=True),
            Column(most=14, right=True),
        )
        empty = say("None in force.")
        super().__init__(
            say("Waivers"), columns, self.cells, key_of, empty=empty, on_select=on_select, id="waivers"
        )
        self._machines = nodes
        self.can_focus = False
        self.add_class("-none")

    def update(self, waivers: Sequence[Waiver]) -> None:
        in_force = [waiver for waiver in waivers if waiver.expires_at > self._machines.now(waiver.host)]
        self.can_focus = bool(in_force)
        self.set_class(not in_force, "-none")
        self.show(in_force)

    def cells(self, waiver: Waiver) -> Sequence[Line]:
        uses = Span(say("{n} {n:use|uses}", n=waiver.uses), "dim")
        left = Span(say("{time} left", time=span(waiver.expires_at - self._machines.now(waiver.host))), "dim")
        return (
            _agent(waiver.host, "*" if waiver.any_agent else waiver.vendor),
            Span(waiver.tool, "accent"),
            waiver.label,
            uses,
            Span(say("stale link"), "bad") if self._machines.stale(waiver.host) else left,
        )
