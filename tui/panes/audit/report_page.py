"""The page of the selected report. Its diff, and the session behind it, are read in other threads."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from sofagent_tui.core.audit.chains.result import Flaw
from sofagent_tui.core.audit.reports.diffs import Shown, diff_of
from sofagent_tui.core.audit.reports.report import Report
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.files.watch import when_changed
from sofagent_tui.core.node.links import Link
from sofagent_tui.tui.panes.audit.detail import Detail, report_detail, verdict_mark
from sofagent_tui.tui.panes.base import Pane
from sofagent_tui.tui.panes.long_page import LongPage
from sofagent_tui.widgets.text import Span


class ReportPage(LongPage):
    def __init__(self, pane: Pane) -> None:
        super().__init__(pane.panel, classes="detail")
        self._pane, self._here = pane, str(pane.services.places.repo)
        self.report: Report | None = None
        self.wants_finding = False
        """Whether to go to the first finding once the diff is there."""
        self._head: str | None = None
        self._flaws: Sequence[Flaw] = ()
        self._diff: tuple[Report, Shown] | None = None
        self._origin: tuple[Report | None, list[Link]] = None, []
        self._drawn: object = None
        self._detail, self._finding = Detail([], []), -1
        self._has_diff = False

    def start(self) -> None:
        diffs = when_changed(lambda: (self.report, self._head), self._read_diff)
        self._differ = self._pane.follow(diffs, self._diff_read)
        self._tracer = self._pane.follow(
            when_changed(lambda: self.report, self._read_origin), self._origin_read
        )

    @property
    def diff(self) -> Shown | None:
        """The report's diff, once it is read."""
        return self._diff[1] if self._diff and self._diff[0] == self.report else None

    @property
    def points_to_lines(self) -> bool:
        return bool(self._detail.places)

    def show_report(self, report: Report | None, flaws: Sequence[Flaw]) -> None:
        self._flaws = flaws
        if report != self.report:
            self.report, self._finding, self.wants_finding = report, -1, False
            self._differ.wake()
            self._tracer.wake()
        self._draw()

    def head_moved(self, head: str | None) -> None:
        """Reads the diff again after a commit, which may be the one that the report is about."""
        self._head = head
        self._differ.wake()

    def to_first_finding(self) -> None:
        self._finding, self.wants_finding = -1, not self._has_diff
        self.to_next_finding()

    def to_next_finding(self) -> None:
        if self.report and (places := self._detail.places):
            self._finding = (self._finding + 1) % len(places)
            # `show` would drop a newer text that is still being set out.
            self.step(self._starts[places[self._finding]] - 2 - self.top)

    def _read_diff(self) -> tuple[Report, Shown] | None:
        if (report := self.report) is None:
            return None
        folder = next(filter(os.path.isdir, filter(None, (report.repository, report.project))), self._here)
        return report, diff_of(Path(folder), report)

    def _diff_read(self, diff: tuple[Report, Shown] | None) -> None:
        self._diff = diff
        self._draw()

    def _read_origin(self) -> tuple[Report | None, list[Link]]:
        report = self.report
        return report, self._panel.node.origin(report) if report else []

    def _origin_read(self, origin: tuple[Report | None, list[Link]]) -> None:
        self._origin = origin
        self._draw()

    def _draw(self) -> None:
        report, diff, flaws = self.report, self.diff, self._flaws
        origin = self._origin[1] if self._origin[0] == report else []
        if (report, diff, flaws, origin) == self._drawn:
            return
        self._drawn = report, diff, flaws, origin
        self.retitle(verdict_mark(report) if report else "")
        if report is None:
            self._detail = Detail([], [])
            return self.show([Span(say("A report's findings and diff show here."), "dim")])
        detail = cache(lambda: report_detail(report, diff, self._here, flaws, origin))

        def shown() -> None:
            self._detail, self._has_diff = detail(), diff is not None
            if self.wants_finding:
                self.to_first_finding()
            self._panel.redraw()

        if diff is None:
            self.show(detail().blocks, report.id)
            shown()
        else:
            self.show_soon(lambda _width: detail().blocks, report.id, shown)
