"""The Overview's table of agents. The wider the terminal, the more columns it has."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.times import DAY, short_time
from sofagent_tui.core.node.figures import Agent, state_word
from sofagent_tui.core.node.sessions import Session
from sofagent_tui.core.node.values import key_of, key_on, on_host
from sofagent_tui.tui.panes.overview.needs import one_line
from sofagent_tui.tui.panes.sessions.rows import state_mark
from sofagent_tui.widgets.meters import sparkline
from sofagent_tui.widgets.records import Column
from sofagent_tui.widgets.text import Line, Span

if TYPE_CHECKING:
    from sofagent_tui.tui.panes.overview.board import Board

_COLUMNS = {
    "state": Column(say("State"), most=13),
    "name": Column(say("Agent"), most=17, least=8),
    "task": Column(say("Task")),
    "place": Column(say("Where"), most=24, least=12),
    "activity": Column(say("Last hour"), most=12),
    "call": Column(say("Last call")),
    "cost": Column(say("Cost"), most=8, right=True),
}
_LEAST_WIDTHS = {"activity": 110, "call": 140}
"""How wide the terminal must be for each column that is not always there."""
_SIGNS = {"waiting": ("●", "warn"), "working": ("▸", "accent"), "idle": ("·", ""), "gone": ("·", "dim")}


class AgentRow(NamedTuple):
    agent: Agent
    session: Session | None
    """With its figures, once they are read. None for an agent of sofagent's, and after a quiet day."""

    @property
    def key(self) -> object:
        return self.agent.host, self.agent.name, self.agent.session, self.agent.workspace

    @property
    def task(self) -> str:
        return one_line(self.session and self.session.task)

    @property
    def place(self) -> str:
        """Such as `build1:shop@coupons`."""
        place = self.session and self.session.place
        return on_host(self.agent.host, place or os.path.basename(self.agent.workspace or ""))

    @property
    def state(self) -> Line:
        """In the words of Sessions, except that an agent which has long been quiet is not called working."""
        if self.session and (self.session.state != "working" or self.agent.state == "working"):
            return state_mark(self.session)
        sign, tone = _SIGNS[self.agent.state]
        return Span(f"{sign} ", tone), Span(state_word(self.agent.state), tone)

    @property
    def rank(self) -> int:
        """Sorts those that need the operator first."""
        if self.session and self.session.state == "asking":
            return 0
        if self.session and self.session.unseen:
            return 2
        return {"waiting": 1, "working": 3, "idle": 4, "gone": 5}[self.agent.state]


def agent_rows(board: Board) -> list[AgentRow]:
    """Those that need the operator first. One that has been gone for a day is left to the command."""
    spent = board.spending | (board.hosts.spending if board.hosts else {})
    sessions = {key_of(s): s._replace(spending=spent.get(key_of(s))) for s in board.sessions or ()}
    since = board.services.clock() - DAY
    known = [*(board.agents[0] if board.agents else ()), *(board.hosts.agents if board.hosts else ())]
    rows = [
        AgentRow(agent, sessions.get(key_on(agent.host, agent.session_id or "")))
        for agent in known
        if agent.state != "gone" or (agent.last_seen or 0) > since
    ]
    return sorted(rows, key=lambda row: (row.rank, row.agent.name))


def agent_columns(width: int, titled: bool) -> list[Column]:
    columns = (column for name, column in _COLUMNS.items() if width >= _LEAST_WIDTHS.get(name, 0))
    return [column if titled else column._replace(title="") for column in columns]


def agent_cells(row: AgentRow, width: int, now: float, stale: bool) -> Sequence[Line]:
    """`stale` says that its host is down, so that its state is not known."""
    agent, spent = row.agent, row.session and row.session.spending and row.session.spending.spent
    dim = "dim" if stale or agent.state == "gone" else ""
    call = Span(agent.last_call or say("last seen {time}", time=short_time(agent.last_seen, now)), "dim")
    cells: dict[str, Line] = {
        "state": Span(say("stale link"), "bad") if stale else row.state,
        "name": Span(agent.name, dim),
        "task": Span(row.task, dim) if row.task or width >= _LEAST_WIDTHS["call"] else call,
        "place": Span(row.place, "dim"),
        "activity": sparkline(agent.activity, dim or "accent") if agent.activity else "",
        "call": call,
        "cost": Span(spent.cost_text, dim) if spent else "",
    }
    return [cell for name, cell in cells.items() if width >= _LEAST_WIDTHS.get(name, 0)]
