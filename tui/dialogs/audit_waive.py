"""Asks why a finding may stand, and for how long."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from textual.widget import Widget

from sofagent_tui.core.audit.engine import waivers
from sofagent_tui.core.audit.reports.report import Finding
from sofagent_tui.core.base.i18n import _, say
from sofagent_tui.core.base.times import parse_duration
from sofagent_tui.core.env.home import operator
from sofagent_tui.tui.dialogs.common import Show
from sofagent_tui.tui.requests import Request
from sofagent_tui.widgets.blocks import fields
from sofagent_tui.widgets.field import Field
from sofagent_tui.widgets.text import Span, fit

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel


class WaiveFinding(Show):
    DEFAULT_CSS = "WaiveFinding #reason { margin-top: 1; }"

    def __init__(self, finding: Finding) -> None:
        rule = finding.rule
        if finding.file:
            covers = _("every {rule} finding in this file, from the next audit on", rule=rule)
        else:
            covers = _("every {rule} finding that names no file, from the next audit on", rule=rule)
        facts = fields((_("Finding"), finding.message), (_("File"), finding.file), (_("Covers"), covers))
        super().__init__(_("Waive {rule}", rule=rule), facts, say("waive"))
        self.finding = finding
        labels = [fit(Span(label, "accent"), 7) for label in (_("Reason"), _("For"))]
        self.reason = Field(labels[0], hint=_("why the finding is acceptable"), id="reason")
        self.span = Field(labels[1], "7d")

    def parts(self) -> Iterable[Widget]:
        return self.page, self.reason, self.span

    def boxes(self) -> list[Widget]:
        return [self.reason, self.span]

    def do_confirm(self) -> None:
        if self.panel.deliberate():
            self.finish(self._waive)

    def _waive(self) -> Request:
        rule, path = self.finding.rule, self.finding.file or waivers.NO_FILE
        seconds = parse_duration(self.span.value)
        panel, services, reason = self.panel, self.panel.services, self.reason.value
        return panel.requests.change(
            lambda: waivers.waive(services, rule, path, reason, seconds, operator()),
            lambda waiver: panel.tell(waiver.text, "ok"),
        )


def waive_dialog(panel: Panel, finding: Finding) -> WaiveFinding:
    """The dialog that waives a finding.

    Raises an error for a finding that no waiver could cover, before anything is typed.
    """
    panel.services.require_writable()
    waivers.known_rule(finding.rule)
    return WaiveFinding(finding)
