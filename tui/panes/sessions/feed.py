"""Keeps the list of sessions current. States come at once, and the figures from transcripts follow."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from sofagent_tui.core.node.sessions import Session
from sofagent_tui.core.node.values import key_of
from sofagent_tui.tui.monitors.sessions import sessions_of

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel
    from sofagent_tui.tui.nodes import ByHost

STATES_FIRST = 0.15
"""For how many seconds figures and story wait after a change, so that the new state is on screen first."""
_READ_AGAIN = 10
"""After how many seconds the figures of all sessions are read, changed or not."""
_MOST_READ_SINGLY = 10
"""When more sessions than this have changed, all are read in one go."""


class Feed:
    def __init__(
        self, panel: Panel, show: Callable[[list[Session]], None], unseen: Callable[[], bool]
    ) -> None:
        self._panel, self._show = panel, show
        self.everything = False
        self._recent: list[Session] | None = None
        self._read: dict[str, Session] = {}
        """By key, the sessions as they were when their transcripts were last read."""
        self._local: dict[str, Session] = {}
        self._states_read: dict[str, Session] = {}
        """By id, this machine's sessions with their figures, and as they were listed before that reading."""
        self._period: object = None
        self._reading = False
        self._figures = panel.nodes.gather(None, self._figures_came, gap=1)
        self._follower = panel.live.follow(self._read_here, self._figures.here, gap=1, tick=2, unseen=unseen)
        self.ask_for(everything=False)

    def start(self) -> None:
        sessions_of(self._panel).listen(self._states_came)

    @property
    def loaded(self) -> bool:
        return self._recent is not None

    def ask_for(self, everything: bool) -> None:
        """Lists all sessions from now on, or only those of the last day."""
        self.everything = everything
        self._figures.ask(lambda node: node.sessions(everything, "quick"))
        self._follower.wake()

    def _read_here(self) -> list[Session] | None:
        """Reads the figures of the sessions that have changed, and now and then those of all."""
        if not self.loaded:
            return None
        if not self._reading:
            time.sleep(STATES_FIRST)
        node, everything = self._panel.node, self.everything
        states = {each.id: each for each in self._recent or () if each.host is None}
        changed = [name for name, each in states.items() if each != self._states_read.get(name)]
        # A subagent's transcript grows with no other sign.
        period = everything, time.monotonic() // _READ_AGAIN
        if self._reading or period != self._period or len(changed) > _MOST_READ_SINGLY:
            self._local = {each.id: each for each in node.sessions(everything, "quick")}
        elif changed:
            self._local |= {name: node.session(name, "quick") for name in changed}
        else:
            return None
        self._states_read, self._period = states, period
        self._reading = any(each.spending and each.spending.reading for each in self._local.values())
        if self._reading:
            self._follower.wake()
        return list(self._local.values())

    def _states_came(self, sessions: list[Session]) -> None:
        first, self._recent = not self.loaded, sessions
        self._merge()
        if first:
            self._follower.wake()

    def _figures_came(self, found: ByHost[list[Session]]) -> None:
        self._read = {key_of(each): each for part in found.values() for each in part}
        if self.loaded:
            self._merge()

    def _merge(self) -> None:
        recent = {key_of(each): self._with_figures(each) for each in self._recent or ()}
        sessions = (self._read | recent if self.everything else recent).values()
        ahead = self._panel.nodes.ahead
        self._show(sorted(sessions, key=lambda each: _by_our_clock(each, ahead(each.host)).need))

    def _with_figures(self, session: Session) -> Session:
        if (read := self._read.get(key_of(session))) is None:
            return session
        subagents = session.subagents or (read.subagents if read.state == session.state else ())
        return session._replace(spending=read.spending, model=read.model, subagents=subagents)


def _by_our_clock(session: Session, ahead: float) -> Session:
    return (
        session._replace(since=session.since - ahead, started_at=session.started_at - ahead)
        if ahead
        else session
    )
