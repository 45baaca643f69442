"""What the Audit pane shows: the reports or the unaudited commits, their trend, and the selected one."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from textual.app import ComposeResult
from textual.widget import Widget

from sofagent_tui.core.audit.chains.result import TAMPERED, Flaw
from sofagent_tui.core.audit.chains.verify import Verification, verify_poll
from sofagent_tui.core.audit.reports.latest import Listing
from sofagent_tui.core.audit.reports.report import Report, verdict_word
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import Problem
from sofagent_tui.core.doctor.result import Result
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.monitors.doctor import share_checks
from sofagent_tui.tui.panes.audit import rows, summary
from sofagent_tui.tui.panes.audit.catching_up import CatchingUp
from sofagent_tui.tui.panes.audit.feeds import Feeds, Missed, Sifted, Wish, matching
from sofagent_tui.tui.panes.audit.report_page import ReportPage
from sofagent_tui.tui.panes.base import Pane
from sofagent_tui.widgets.bar import Bar
from sofagent_tui.widgets.page import Page
from sofagent_tui.widgets.records import RecordList
from sofagent_tui.widgets.text import Line, joined

_ROWS_FOR_TREND, _TALL = 28, 40


class AuditBrowser(Pane):
    DEFAULT_CSS = """
    AuditBrowser #trend { display: none; height: auto; }
    .-wide AuditBrowser .split > .main { width: 11fr; }
    .-wide AuditBrowser #trend.-fits { display: block; }
    """

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.feeds = Feeds(services)
        self.listing: Listing | None = None
        self.sifted = Sifted(Wish(), [], [], [])
        self.missed: Missed | None = None
        self.checked: Verification | None = None
        self.bar, self.page, self.trend = Bar(), ReportPage(self), Page(say("Trend"), id="trend")
        self.trend.can_focus = False
        self._room = 0
        """The width for which the list has its columns."""
        self.list = RecordList[Report](
            "", rows.columns(0), self._cells, lambda r: r.id, on_select=self._moved
        )
        self._catching_up: CatchingUp | None = None
        self._flaws: dict[str | None, list[Flaw]] = {}
        self._on_commits = self._verifying = self._hooked = False
        self._wanted: str | None = None

    def compose(self) -> ComposeResult:
        yield self.bar
        yield Widget(Widget(self.list, self.trend, classes="main"), self.page, classes="split")

    def on_mount(self) -> None:
        self._sifter = self.follow(self.feeds.sift, self._sifted)
        self._coverer = self.follow(self.feeds.cover, self._covered, gap=1)
        self.page.start()
        self._loader = self.follow(self.feeds.load, self._loaded)
        share_checks(self.panel, self._doctor_checked)
        self._show_list()

    def on_resize(self) -> None:
        self._show_summary()
        self.call_after_refresh(self._fit_columns)

    def on_unmount(self) -> None:
        if self._catching_up:
            self._catching_up.stopping = True

    def _fit_columns(self) -> None:
        if (room := self.list.size.width) != self._room:
            self._room, self.list.columns = room, rows.columns(room)
            self._show_list()

    # What comes in

    def _loaded(self, listing: Listing) -> None:
        self.listing = listing
        self._sifter.wake()
        (self._coverer if listing.progress is None else self._loader).wake()
        # Only now: side by side, the two would slow each other and the keys.
        if listing.progress is None and not self._verifying:
            self._verifying = True
            self.share(verify_poll, self._verified)

    def _sifted(self, sifted: Sifted) -> None:
        self.sifted = sifted
        self._show_list()

    def _covered(self, missed: Missed) -> None:
        self.missed = missed
        self.page.head_moved(missed.head)
        self._show_list()

    def _doctor_checked(self, results: list[Result]) -> None:
        hooked = any(each.id == "git.hook" and each.used and each.status == "ok" for each in results)
        if hooked != self._hooked:
            self._hooked = hooked
            self._show_list()

    def _verified(self, checked: Verification) -> None:
        self.checked, self._flaws = checked, {}
        for flaw in (flaw for chain in checked.chains for flaw in chain.problems):
            self._flaws.setdefault(flaw.report, []).append(flaw)
        self.feeds.flawed = frozenset(self._flaws)
        self._sifter.wake()
        self._show_list()

    # Showing

    @property
    def problems(self) -> Sequence[Problem]:
        return self.listing.problems if self.listing else ()

    @property
    def _selected(self) -> Report | None:
        return self.page.report

    def _cells(self, report: Report) -> Sequence[Line]:
        tampered = any(flaw.status == TAMPERED for flaw in self._flaws.get(report.id, ()))
        named = (
            self.sifted.wish.everywhere
            or report.project != self.sifted.project
            or self._room >= rows.ROOM_FOR_PROJECT
        )
        project = self.sifted.names.get(report.project or "", "") if named else ""
        return rows.cells(report, self._room, self.services.clock(), project, tampered)

    def _show_list(self) -> None:
        wish = self.sifted.wish
        if self._on_commits:
            listed = matching(self.missed.rows, Wish(self.filter)) if self.missed else []
            self.caption(self.list, say("Commits that no audit saw"), self._no_commits())
        else:
            listed = self.sifted.reports
            name = joined(
                (
                    say("Reports"),
                    say("all projects") if wish.everywhere else "",
                    wish.verdict and verdict_word(wish.verdict) or "",
                    wish.rule or "",
                )
            )
            self.caption(self.list, name, self._no_reports())
        repeats = self.sifted.repeats
        if self._selected and self._selected.id in repeats and not (self._wanted or self._on_commits):
            self._wanted = self._selected.id
        self.list.show(listed)
        if self._wanted and self.list.select(repeats.get(self._wanted, self._wanted)):
            self._wanted = None
        self._show_summary()

    def _no_reports(self) -> str:
        if self.sifted.elsewhere and self.sifted.wish == Wish():
            return say(
                "No audit in this project yet. {run} audits its commits, and {key} lists all projects.",
                run=self.panel.actions["audit.catch_up"].key,
                key=self.panel.actions["audit.everywhere"].key,
            )
        if self.listing is None or (self.listing.reports and self.sifted.wish == Wish()):
            return say("Reading the history…")
        if self.listing.reports:
            return say("Nothing matches the filter.")
        key = self.panel.actions["audit.catch_up"].key
        if self._hooked:
            return say(
                "No audit yet. Each new commit gets one, and {key} audits the recent commits.", key=key
            )
        return say(
            "No audit yet. {key} audits the recent commits. To audit each new one: sofagent-tui connect git",
            key=key,
        )

    def _no_commits(self) -> str:
        if self.missed is None or self.missed.trouble:
            return (self.missed and self.missed.trouble) or say("Reading the history…")
        if self.missed.looked:
            return say("No commit since the first audit here has gone unaudited.")
        if self._hooked:
            return say("No audit is about a recent commit here. Each new commit gets one.")
        return say("No audit is about a recent commit here. To audit every commit: sofagent-tui connect git")

    def _show_summary(self) -> None:
        if (work := self._catching_up) and work.running:
            self.bar.show(summary.progress_row(work.done, work.total))
        else:
            self.bar.show(
                summary.status_row(self.checked, self.missed, self.listing and self.listing.progress)
            )
        sifted, tall = self.sifted, self.size.height >= _TALL
        has_reports = bool(self.listing and self.listing.reports)
        self.trend.set_class(has_reports and self.size.height >= _ROWS_FOR_TREND, "-fits")
        self.trend.show(lambda width: summary.trend_page(sifted, width, 5 if tall else 3, 5 if tall else 3))

    def _moved(self, report: Report | None) -> None:
        self.page.show_report(report, self._flaws.get(report.id, []) if report else [])

    def _wish(self, wish: Wish) -> None:
        self.feeds.wish, self.filter = wish, wish.text
        self._sifter.wake()
        self._show_list()

    def filter_changed(self) -> None:
        self._wish(self.feeds.wish._replace(text=self.filter))

    def reveal(self, key: Hashable) -> None:
        """Selects a report by its id, or an unaudited commit by `(UNAUDITED, sha)`."""
        self._on_commits = isinstance(key, tuple)
        self._wanted = key[1] if isinstance(key, tuple) else key if isinstance(key, str) else None
        self._wish(Wish())
