"""The Audit pane: what its keys do."""

from __future__ import annotations

from collections.abc import Sequence

from sofagent_tui.core.audit.reports.diffs import Shown
from sofagent_tui.core.audit.reports.report import BUILT_IN, Finding, Report
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.node.links import Subject
from sofagent_tui.tui.actions.action import Action
from sofagent_tui.tui.panes.audit import summary
from sofagent_tui.tui.panes.audit.browser import AuditBrowser
from sofagent_tui.tui.panes.audit.catching_up import CatchingUp
from sofagent_tui.tui.panes.audit.detail import report_detail, verdict_mark
from sofagent_tui.tui.panes.audit.feeds import Wish
from sofagent_tui.widgets.text import plain

_NEXT_VERDICT = {None: "fail", "fail": "warn", "warn": "pass", "pass": None}


class AuditPane(AuditBrowser):
    scopes = ("audit", "pane")
    has_trail = True

    def trail_subject(self) -> Subject | None:
        return Subject(report=self._selected) if self._selected else None

    # What is on offer

    @property
    def _findings(self) -> Sequence[Finding]:
        return self._selected.standing if self._selected else ()

    def offers(self, verb: str) -> bool:
        return {
            **dict.fromkeys(("verdict", "rule", "everywhere"), not self._on_commits),
            **dict.fromkeys(("waive", "lesson"), bool(self._findings)),
            "next": self.page.points_to_lines,
        }.get(verb, super().offers(verb))

    def why_not(self, verb: str) -> str | None:
        if verb == "waive" and (report := self._selected):
            if report.source != BUILT_IN:
                key = self.panel.actions["audit.run"].key
                return say("sofagent has no waivers. {key} audits the commit with our engine.", key=key)
            if report.project not in (None, self.sifted.project):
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
        self._wanted, self.page.wants_finding, self.list.ranked = None, False, False

    # Actions

    def do_open(self) -> None:
        if self.app.focused is self.page:
            return self.do_trail()
        super().do_open()
        self.page.to_first_finding()

    def do_next(self) -> None:
        self.page.to_next_finding()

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

        commit = self.page.diff.commit if self.page.diff else None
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
            report,
            Shown(note=say("Read-only mode: the report was not stored.")),
            str(self.services.places.repo),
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
