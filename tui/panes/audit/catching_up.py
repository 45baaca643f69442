"""Audits every commit that no audit saw. It works in short steps, so that it can be stopped or quit."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from sofagent_tui.core.audit.reports.coverage import left_to_audit
from sofagent_tui.core.audit.reports.report import Report, Verdict, tally
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import cause
from sofagent_tui.core.store.services import Services
from sofagent_tui.widgets.text import joined

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel


class CatchingUp:
    def __init__(self, panel: Panel, services: Services, changed: Callable[[], object]) -> None:
        """Starts the work. `changed` is called after each step."""
        self._panel, self._changed = panel, changed
        self.total = 0
        self.running, self.stopping = True, False
        self._verdicts: list[Verdict | None] = []
        self._trouble = ""
        self._steps = self._audit(services)
        self._step()

    @property
    def done(self) -> int:
        return len(self._verdicts)

    def _audit(self, services: Services) -> Iterator[list[Report]]:
        from sofagent_tui.core.audit.run import Auditor

        auditor = Auditor(services)
        commits = auditor.git.commits_named(left_to_audit(services))
        self.total = len(commits)
        yield []
        yield from auditor.each(commits)
        if auditor.skipped:
            self._trouble = next(each.message for each in reversed(auditor.problems) if each.level == "fail")

    def _step(self) -> None:
        self._panel.work(lambda: next(self._steps, None), self._stepped, self._failed)

    def _stepped(self, reports: list[Report] | None) -> None:
        self._verdicts += (report.verdict for report in reports or ())
        if reports is not None and not self.stopping:
            self._step()
        else:
            self.running = False
            self._sum_up()
        self._changed()

    def _failed(self, error: Exception) -> None:
        self._trouble = cause(error)
        self._stepped(None)

    def _sum_up(self) -> None:
        if self._trouble:
            self._panel.tell(joined((self._trouble, tally(self._verdicts) if self.done else "")), "bad")
        elif not self.total:
            self._panel.tell(say("No recent commit is left to audit."), "ok")
        else:
            tone = "bad" if "fail" in self._verdicts else "warn" if "warn" in self._verdicts else "ok"
            self._panel.tell(tally(self._verdicts), tone)
