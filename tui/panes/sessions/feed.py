"""Keeps the list of sessions current. States come at once, and the figures from transcripts follow."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from sofagent_tui.core.files.watch import when_changed
from sofagent_tui.core.node.sessions import Session
from sofagent_tui.tui.live import if_different

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel
    from sofagent_tui.tui.nodes import ByHost


class Feed:
    def __init__(
        self, panel: Panel, show: Callable[[list[Session]], None], unseen: Callable[[], bool]
    ) -> None:
        self._panel, self._show, node = panel, show, panel.node
        self.everything = self.loaded = False
        self._found: ByHost[list[Session]] = {}
        self._figures: dict[str, Session] = {}
        """This machine's sessions as they were when their transcripts were last read."""
        states = when_changed(
            lambda: (node.sessions_revision(), self.everything), lambda: node.sessions(self.everything)
        )
        self._hosts = panel.nodes.gather(None, self._states_came, states, gap=0.05, tick=1, unseen=unseen)
        self._figures_follower = panel.live.follow(
            if_different(self._read_figures), self._figures_came, gap=1, tick=2, unseen=unseen
        )
        self.ask_for(everything=False)

    def ask_for(self, everything: bool) -> None:
        """Lists all sessions from now on, or only those of the last day."""
        self.everything = everything
        self._hosts.ask(lambda node: node.sessions(everything, "quick"))
        self._panel.live.wake()

    def _read_figures(self) -> list[Session]:
        # The list comes first: reading transcripts would slow the first screen.
        found = self._panel.node.sessions(self.everything, "quick") if self.loaded else []
        if any(each.spending and each.spending.reading for each in found):
            self._figures_follower.wake()
        return found

    def _states_came(self, found: ByHost[list[Session]]) -> None:
        first, self._found, self.loaded = not self.loaded, found, None in found
        self._merge()
        if first:
            self._panel.call_after_refresh(self._figures_follower.wake)

    def _figures_came(self, found: list[Session]) -> None:
        self._figures = {each.id: each for each in found}
        if found:
            self._merge()

    def _merge(self) -> None:
        ahead = self._panel.nodes.ahead
        sessions = [self._with_figures(each) for part in self._found.values() for each in part]
        self._show(sorted(sessions, key=lambda each: _by_our_clock(each, ahead(each.host)).need))

    def _with_figures(self, session: Session) -> Session:
        if session.host or (read := self._figures.get(session.id)) is None:
            return session
        subagents = session.subagents or (read.subagents if read.state == session.state else ())
        return session._replace(spending=read.spending, model=read.model, subagents=subagents)


def _by_our_clock(session: Session, ahead: float) -> Session:
    return session._replace(since=session.since - ahead, started_at=session.started_at - ahead)
