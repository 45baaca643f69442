"""The list of sessions, each followed by its running subagents."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.node.sessions import Session
from sofagent_tui.core.node.values import key_of, on_host
from sofagent_tui.widgets.records import Column, RecordList
from sofagent_tui.widgets.text import Line, Span

if TYPE_CHECKING:
    from sofagent_tui.tui.nodes import Nodes

_MOST_SUBAGENTS = 4


class Row(NamedTuple):
    session: Session
    subagent: int | None = None
    """Which of the session's subagents the row shows, if it shows one."""

    @property
    def key(self) -> str:
        return key_of(self.session) if self.subagent is None else f"{key_of(self.session)}/{self.subagent}"


def rows_of(sessions: Sequence[Session]) -> list[Row]:
    return [
        Row(session, number)
        for session in sessions
        for number in (None, *range(min(len(session.subagents), _MOST_SUBAGENTS)))
    ]


def state_mark(session: Session) -> Line:
    """The state as a sign and a word, so that it reads without colour."""
    sign, tone = {
        "asking": ("?", "warn bold"),
        "waiting": ("●", "warn"),
        "working": ("▸", "accent"),
        "stopped": ("■", "bad"),
        "gone": ("·", "dim"),
        "done": ("✓", "ok" if session.unseen else "dim"),
    }[session.state]
    if session.state == "done" and session.ending in ("failed", "interrupted"):
        sign, tone = ("✗", "bad") if session.ending == "failed" else ("!", "dim")
    return Span(f"{sign} ", tone), Span(session.state_word, tone)


def title_of(session: Session) -> str:
    """The task on one line, or the name of a session that has had no prompt."""
    return " ".join((session.task or session.name).split())


class SessionList(RecordList[Row]):
    def __init__(self, nodes: Nodes, on_select: Callable[[Row | None], None]) -> None:
        columns = Column(most=13), Column(), Column(most=8), Column(most=20), Column(most=8, right=True)
        super().__init__("", columns, self.cells, lambda row: row.key, on_select=on_select, id="sessions")
        self._machines = nodes

    def cells(self, row: Row) -> Sequence[Line]:
        session = row.session
        if row.subagent is not None:
            return "", Span("└ " + " ".join(session.subagents[row.subagent].split()), "dim"), "", "", ""
        stale, spent = self._machines.stale(session.host), session.spending and session.spending.spent
        return (
            Span(say("stale"), "dim") if stale else state_mark(session),
            Span(title_of(session), "dim" if stale or session.state == "gone" else ""),
            Span(session.vendor, "dim"),
            Span(on_host(session.host, session.place), "dim"),
            spent.cost_text if spent else "",
        )
