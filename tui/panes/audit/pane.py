"""The Audit pane."""

from __future__ import annotations

import os
from collections.abc import Hashable, Sequence
from pathlib import Path

from textual.app import ComposeResult
from textual.widget import Widget

from sofagent_tui.core.audit.chains.result import TAMPERED, Flaw
from sofagent_tui.core.audit.chains.verify import Verification, verify_poll
from sofagent_tui.core.audit.reports.diffs import Shown, diff_of
from sofagent_tui.core.audit.reports.latest import Listing
from sofagent_tui.core.audit.reports.report import BUILT_IN, Finding, Report, verdict_word
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import Problem
from sofagent_tui.core.env.projects import project_of
from sofagent_tui.core.files.watch import when_changed
from sofagent_tui.core.node.links import Link, Subject
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.actions.action import Action
from sofagent_tui.tui.panes.audit import rows, summary
from sofagent_tui.tui.panes.audit.catching_up import CatchingUp
from sofagent_tui.tui.panes.audit.detail import report_detail, verdict_mark
from sofagent_tui.tui.panes.audit.feeds import Feeds, Missed, Sifted, Wish, matching
from sofagent_tui.tui.panes.base import Pane
from sofagent_tui.widgets.bar import Bar
from sofagent_tui.widgets.blocks import Block
from sofagent_tui.widgets.page import Page
from sofagent_tui.widgets.records import RecordList
from sofagent_tui.widgets.text import Line, joined, plain

_NEXT_VERDICT = {None: "fail", "fail": "warn", "warn": "pass", "pass": None}
_ROWS_FOR_TREND, _TALL = 28, 40


class AuditPane(Pane):
    scopes = ("audit", "pane")
    has_trail = True
    DEFAULT_CSS = """
    AuditPane #trend { height: auto; }
    .-narrow AuditPane #trend { display: none !important; }
    """

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.feeds, self._here = Feeds(services), str(services.places.repo)
        self._project = project_of(self._here)
        self.listing: Listing | None = None
        self.sifted = Sifted(Wish(), [], [], [])
        self.missed: Missed | None = None
        self.checked: Verification | None = None
        self.bar, self.page, self.trend = Bar(), Page("", classes="detail"), Page(say("Trend"), id="trend")
        self.trend.can_focus = self.trend.display = False
        self._room = 0
        """The width for which the list has its columns."""
        self.list = RecordList[Report](
            "", rows.columns(0), self._cells, lambda r: r.id, on_select=self._moved
        )
        self._catching_up: CatchingUp | None = None
        self._flaws: dict[str | None, list[Flaw]] = {}
        self._selected: Report | None = None
        self._diff: tuple[Report, Shown] | None = None
        self._origin: tuple[Report | None, list[Link]] = None, []
        self._drawn: object = None
        self._blocks: list[Block] = []
        self._places: list[int] = []
        self._place = -1
        self._opening = self._on_commits = self._verifying = False
        self._wanted: str | None = None

    def compose(self) -> ComposeResult:
        yield self.bar
        yield Widget(Widget(self.list, self.trend, classes="main"), self.page, classes="split")

    def on_mount(self) -> None:
        self._sifter = self.follow(self.feeds.sift, self._sifted)
        self._coverer = self.follow(self.feeds.cover, self._covered, gap=1)
        diffs = when_changed(lambda: (self._selected, self.missed and self.missed.head), self._read_diff)
        self._differ = self.follow(diffs, self._diff_read)
        self._tracer = self.follow(when_changed(lambda: self._selected, self._read_origin), self._origin_read)
        self._loader = self.follow(self.feeds.load, self._loaded)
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
        self._differ.wake()
        self._show_list()

    def _verified(self, checked: Verification) -> None:
        self.checked, self._flaws = checked, {}
        for flaw in (flaw for chain in checked.chains for flaw in chain.problems):
            self._flaws.setdefault(flaw.report, []).append(flaw)
        self.feeds.flawed = frozenset(self._flaws)
        self._sifter.wake()
        self._show_list()

    def _read_diff(self) -> tuple[Report, Shown] | None:
        report = self._selected
        if report is None:
            return None
        folder = next(filter(os.path.isdir, filter(None, (report.repository, report.project))), self._here)
        return report, diff_of(Path(folder), report)

    def _diff_read(self, diff: tuple[Report, Shown] | None) -> None:
        self._diff = diff
        self._show_detail()

    def _read_origin(self) -> tuple[Report | None, list[Link]]:
        report = self._selected
        return report, self.panel.node.origin(report) if report else []

    def _origin_read(self, origin: tuple[Report | None, list[Link]]) -> None:
        self._origin = origin
        self._show_detail()

    # Showing

    @property
    def problems(self) -> Sequence[Problem]:
        return self.listing.problems if self.listing else ()

    def _cells(self, report: Report) -> Sequence[Line]:
        tampered = any(flaw.status == TAMPERED for flaw in self._flaws.get(report.id, ()))
        named = (
            self.sifted.wish.everywhere
            or report.project != self._project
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
        return say(
            "No audit yet. {key} audits the recent commits. To audit each new one: sofagent-tui connect git",
            key=self.panel.actions["audit.catch_up"].key,
        )

    def _no_commits(self) -> str:
        if self.missed is None or self.missed.trouble:
            return (self.missed and self.missed.trouble) or say("Reading the history…")
        if self.missed.looked:
            return say("No commit since the first audit here has gone unaudited.")
        return say("No audit is about a recent commit here. To audit every commit: sofagent-tui connect git")

    def _show_summary(self) -> None:
        if (work := self._catching_up) and work.running:
            self.bar.show(summary.progress_row(work.done, work.total))
        else:
            self.bar.show(
                summary.status_row(self.checked, self.missed, self.listing and self.listing.progress)
            )
        sifted, tall = self.sifted, self.size.height >= _TALL
        self.trend.display = (
            bool(self.listing and self.listing.reports) and self.size.height >= _ROWS_FOR_TREND
        )
        self.trend.show(lambda width: summary.trend_page(sifted, width, 5 if tall else 3, 5 if tall else 3))

    def _moved(self, report: Report | None) -> None:
        if report != self._selected:
            self._selected, self._place, self._opening = report, -1, False
            self._differ.wake()
            self._tracer.wake()
        self._show_detail()

    def _show_detail(self) -> None:
        report = self._selected
        shown = self._diff[1] if self._diff and self._diff[0] == report else None
        flaws = self._flaws.get(report.id, []) if report else []
        origin = self._origin[1] if self._origin[0] == report else []
        if (report, shown, flaws, origin) == self._drawn:
            return
        self._drawn = report, shown, flaws, origin
        self._blocks, self._places = (
            report_detail(report, shown, self._here, flaws, origin) if report else ([], [])
        )
        self.page.retitle(verdict_mark(report) if report else "")
        self.page.show(self._blocks, report and report.id)
        if self._opening and shown:
            self._opening = False
            self.do_next()

    def _wish(self, wish: Wish) -> None:
        self.feeds.wish, self.filter = wish, wish.text
        self._sifter.wake()
        self._show_list()

    def filter_changed(self) -> None:
        self._wish(self.feeds.wish._replace(text=self.filter))

    def trail_subject(self) -> Subject | None:
        return Subject(report=self._selected) if self._selected else None

    def reveal(self, key: Hashable) -> None:
        """Selects a report by its id, or an unaudited commit by `(UNAUDITED, sha)`."""
        self._on_commits = isinstance(key, tuple)
        self._wanted = key[1] if isinstance(key, tuple) else key if isinstance(key, str) else None
        self._wish(Wish())

    # What is on offer

    @property
    def _findings(self) -> Sequence[Finding]:
        return self._selected.standing if self._selected else ()

    def offers(self, verb: str) -> bool:
        return {
            **dict.fromkeys(("verdict", "rule", "everywhere"), not self._on_commits),
            **dict.fromkeys(("waive", "lesson"), bool(self._findings)),
            "next": bool(self._places),
        }.get(verb, super().offers(verb))

    def why_not(self, verb: str) -> str | None:
        if verb == "waive" and (report := self._selected):
            if report.source != BUILT_IN:
                key = self.panel.actions["audit.run"].key
                return say("sofagent has no waivers. {key} audits the commit with our engine.", key=key)
            if report.project not in (None, self._project):
                key = self.panel.actions["app.projects"].key
                return say("To waive this, switch to {place} with {key}.", place=report.project, key=key)
        if verb == "rule" and not self.sifted.rates:
            return say("No rule has fired yet.")
        if verb == "chains" and self.checked is None:
            return say("checking the chains…")
        return super().why_not(verb)

    def copied(self) -> str:
        # On screen the verdict is the page's title.
        text, report = super().copied(), self._selected
        return f"{plain(verdict_mark(report))}\n{text}" if report else text

    def label(self, action: Action) -> str:
        if action.verb == "catch_up" and self._catching_up and self._catching_up.running:
            return say("stop")
        if action.verb == "everywhere" and self.feeds.wish.everywhere:
            return say("this project")
        return say("reports") if action.verb == "unaudited" and self._on_commits else action.label

    def before_input(self, action: Action | None) -> None:
        self._wanted, self._opening, self.list.ranked = None, False, False

    # Actions

    def do_open(self) -> None:
        if self.app.focused is self.page:
            return self.do_trail()
        super().do_open()
        self._opening = not (self._diff and self._diff[0] == self._selected)
        self._place = -1
        self.do_next()

    def do_next(self) -> None:
        if self._places and self._selected:
            self._place = (self._place + 1) % len(self._places)
            self.page.show(self._blocks, self._selected.id, self._places[self._place])

    def do_back(self) -> None:
        if self.app.focused is self.page:
            self.page.move("first")
            super().do_back()
        elif self.feeds.wish != Wish():
            self._wish(Wish())
        elif self._on_commits:
            self.do_unaudited()

    def do_verdict(self) -> None:
        self._wish(self.feeds.wish._replace(verdict=_NEXT_VERDICT[self.feeds.wish.verdict]))

    def do_everywhere(self) -> None:
        self._wish(self.feeds.wish._replace(everywhere=not self.feeds.wish.everywhere))

    def do_rule(self) -> None:
        from sofagent_tui.tui.panes.audit.choices import rule_dialog

        self.panel.open(
            rule_dialog(self.sifted.rates, lambda r: self._wish(self.feeds.wish._replace(rule=r)))
        )

    def do_unaudited(self) -> None:
        self._on_commits = not self._on_commits
        self.give_focus(self.list)
        self._show_list()
        self.list.move("first")

    def do_chains(self) -> None:
        from sofagent_tui.tui.dialogs.common import Show

        if self.checked:
            blocks = list(summary.chain_blocks(self.checked, self.services.places))
            self.panel.open(Show(say("Chains of evidence"), blocks))

    def do_trend(self) -> None:
        from sofagent_tui.tui.dialogs.common import Show

        self.panel.open(Show(say("Trend"), lambda width: summary.trend_page(self.sifted, width, 5, None)))

    def do_run(self) -> None:
        from sofagent_tui.tui.dialogs.audit_run import run_dialog

        report, diff = self._selected, self._diff
        commit = diff[1].commit if diff and diff[0] == report else None
        self.panel.open(run_dialog(self.panel, self._audited, (commit or "")[:12]))

    def do_catch_up(self) -> None:
        if self._catching_up and self._catching_up.running:
            self._catching_up.stopping = True
        else:
            self._catching_up = CatchingUp(self.panel, self.services, self._caught_up)
        # The oldest commit is audited first, and the selection would sink with it.
        self.list.ranked = True
        self._caught_up()

    def _caught_up(self) -> None:
        if self.is_attached:
            self._show_summary()
            self.panel.redraw()

    def _audited(self, report: Report) -> None:
        if report.id:
            return self.reveal(report.id)
        from sofagent_tui.tui.dialogs.common import Show

        # Read-only mode stores nothing, so the report cannot join the list.
        blocks = report_detail(
            report, Shown(note=say("Read-only mode: the report was not stored.")), self._here
        ).blocks
        self.panel.open(Show(verdict_mark(report), blocks, large=True))

    def do_report(self) -> None:
        from sofagent_tui.tui.dialogs.audit_report import period_dialog

        self.panel.open(period_dialog(self.panel))

    def do_waive(self) -> None:
        from sofagent_tui.tui.dialogs.audit_waive import waive_dialog
        from sofagent_tui.tui.panes.audit.choices import open_for_finding

        open_for_finding(self.panel, self._findings, lambda finding: waive_dialog(self.panel, finding))

    def do_lesson(self) -> None:
        from sofagent_tui.tui.dialogs.lesson import lesson_dialog
        from sofagent_tui.tui.panes.audit.choices import lesson_from, open_for_finding

        open_for_finding(self.panel, self._findings, lambda f: lesson_dialog(self.panel, lesson_from(f)))

    def do_accept(self) -> None:
        from sofagent_tui.tui.dialogs.audit_config import accept_dialog

        self.panel.open(accept_dialog(self.panel))
