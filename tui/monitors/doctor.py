"""Runs the health checks in the background, for the tab's badge and for whoever shows them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from sofagent_tui.core.doctor.result import TROUBLE, Check, Result
from sofagent_tui.widgets.text import Span

if TYPE_CHECKING:
    from sofagent_tui.core.doctor.runner import Runner
    from sofagent_tui.core.env.hosts import Host
    from sofagent_tui.tui.app import Panel

Show = Callable[[list[Result]], None]
_News = tuple[list[Result], int]
"""The results, and how many requests to run every check they answer."""


class Rounds:
    """A project's one set of results. A check that runs again keeps its last result meanwhile."""

    def __init__(self, panel: Panel) -> None:
        self.results: list[Result] = []
        self.listeners: list[Show] = []
        self._services = panel.services
        self._runner: Runner | None = None
        self._asked, self._taken, self._answered = 1, 0, 0
        self._delivered: _News | None = None
        self._begun = self._due = self._daemons_changed = False
        # A look at every stamp is too dear for the usual pace. File events bring most changes sooner.
        self._follower = panel.desk.live.follow(self._poll, self._spread, gap=4, tick=50)
        self._nodes = panel.nodes
        self._hosts: list[Host] = []

    @property
    def checking(self) -> bool:
        """Whether a run of every check is under way."""
        return self._answered != self._asked

    def begin(self) -> None:
        """Starts the checks.

        Nothing is checked before this, so that the first screen has the interpreter to itself.
        """
        self._begun = True
        self.look()

    def look(self) -> None:
        """Runs the checks whose files have changed."""
        self._due = True
        self._follower.wake()

    def run_again(self) -> None:
        self._asked += 1
        self.look()

    def daemons_changed(self) -> None:
        """A process that dies changes no file."""
        self._daemons_changed = True
        self.look()

    def _poll(self) -> _News | None:
        if not self._begun:
            return None
        # These are slow to import, so it is done in this thread.
        from sofagent_tui.core.doctor.runner import EVERY, Runner
        from sofagent_tui.tui.panes.doctor.checks import checks

        runner = self._runner = self._runner or Runner(self._services, checks())
        if self._hosts != (hosts := [remote.host for remote in self._nodes.remotes.values()]):
            self._hosts, self._due = hosts, True
            runner.replace("host.", self._host_checks())
        if self._due or not runner.busy:
            self._due = False
            if (asked := self._asked) != self._taken:
                self._taken, self._daemons_changed = asked, False
                runner.ask(EVERY)
            elif self._daemons_changed:
                self._daemons_changed = False
                runner.ask("daemon.")
            else:
                runner.ask()
        runner.work(0.2)
        if runner.busy:
            self._follower.wake()
        news = runner.results, self._answered if runner.busy else self._taken
        changed, self._delivered = news != self._delivered, news
        return news if changed else None

    def _host_checks(self) -> list[Check]:
        """They go by the panel's own links, and make none."""
        from sofagent_tui.core.doctor.hosts import check_of

        remotes = self._nodes.remotes.values()
        return [check_of(remote.host, partial(getattr, remote, "state")) for remote in remotes]

    def _spread(self, news: _News) -> None:
        self.results, self._answered = news
        for show in list(self.listeners):
            show(self.results)


def rounds_of(panel: Panel) -> Rounds:
    desk = panel.desk
    desk.rounds = desk.rounds or Rounds(panel)
    return desk.rounds


def share_checks(panel: Panel, show: Show) -> None:
    """Follows the health checks.

    `show` gets every result whenever one changes. A check that has not answered yet is `running`.
    """
    rounds = rounds_of(panel)
    rounds.listeners.append(show)
    if rounds.results:
        show(rounds.results)


def start(panel: Panel) -> None:
    from sofagent_tui.core.notify.daemon_changes import follow_daemons

    def show_badge(results: list[Result]) -> None:
        statuses = [result.status for result in results if result.status in TROUBLE]
        tone = "bad bold" if "fail" in statuses else "warn"
        panel.set_badge("doctor", Span(f"!{len(statuses)}", tone) if statuses else "")

    rounds = rounds_of(panel)
    show_badge([])
    share_checks(panel, show_badge)
    panel.desk.live.share(follow_daemons, lambda _found: rounds.daemons_changed(), gap=0.5, tick=3)
    rounds.begin()
