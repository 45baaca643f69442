"""Runs the health checks in the background, for the tab's badge and for whoever shows them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from sofagent_tui.core.doctor.result import TROUBLE, Result
from sofagent_tui.widgets.text import Span

if TYPE_CHECKING:
    from sofagent_tui.core.doctor.runner import Runner
    from sofagent_tui.tui.app import Panel

Show = Callable[[list[Result]], None]
_rounds: dict[Panel, Rounds] = {}


class Rounds:
    """A panel's one set of results. A check that runs again keeps its last result meanwhile."""

    def __init__(self, panel: Panel) -> None:
        self.results: list[Result] = []
        self.listeners: list[Show] = []
        self._services = panel.services
        self._runner: Runner | None = None
        self._asked, self._taken, self._answered = 1, 0, 0
        self._delivered: tuple[list[Result], int] | None = None
        self._begun = False
        self._follower = panel.live.follow(self._poll, self._spread, gap=3, tick=3)

    @property
    def checking(self) -> bool:
        """Whether a run of every check is under way."""
        return self._answered != self._asked

    def run_again(self) -> None:
        self._asked += 1
        self._follower.wake()

    def begin(self) -> None:
        """Nothing is checked before this, so that the first screen has the interpreter to itself."""
        self._begun = True
        self._follower.wake()

    def _poll(self) -> tuple[list[Result], int] | None:
        if not self._begun:
            return None
        if self._runner is None:
            # Slow to import, so it is done in this thread.
            from sofagent_tui.core.doctor.runner import Runner
            from sofagent_tui.tui.panes.doctor.checks import checks

            self._runner = Runner(self._services, checks())
        runner, asked = self._runner, self._asked
        if asked != self._taken or not runner.busy:
            runner.ask(everything=asked != self._taken)
            self._taken = asked
        runner.work(0.2)
        if runner.busy:
            self._follower.wake()
        news = runner.results, self._answered if runner.busy else asked
        changed, self._delivered = news != self._delivered, news
        return news if changed else None

    def _spread(self, news: tuple[list[Result], int]) -> None:
        self.results, self._answered = news
        for show in list(self.listeners):
            show(self.results)


def rounds_of(panel: Panel) -> Rounds:
    if panel not in _rounds:
        _rounds[panel] = Rounds(panel)
        panel.held.callback(_rounds.pop, panel)
    return _rounds[panel]


def share_checks(panel: Panel, show: Show) -> None:
    """`show` gets every result whenever one changes. A check that has not answered yet is `running`."""
    rounds = rounds_of(panel)
    rounds.listeners.append(show)
    if rounds.results:
        show(rounds.results)


def start(panel: Panel) -> None:
    def show_badge(results: list[Result]) -> None:
        statuses = [result.status for result in results if result.status in TROUBLE]
        tone = "bad bold" if "fail" in statuses else "warn"
        panel.set_badge("doctor", Span(f"!{len(statuses)}", tone) if statuses else "")

    share_checks(panel, show_badge)
    rounds_of(panel).begin()
