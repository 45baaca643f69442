"""The pane's small dialogs: which rule to filter by, which finding to act on, and its lesson."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from sofagent_tui.core.audit.reports.catalog import CATALOG, rule_name
from sofagent_tui.core.audit.reports.report import Finding
from sofagent_tui.core.audit.reports.trend import Rate
from sofagent_tui.core.base.i18n import _, local, say
from sofagent_tui.tui.dialogs.base import Dialog
from sofagent_tui.tui.dialogs.common import Choose, Option
from sofagent_tui.widgets.text import Span, joined

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel


def rule_dialog(rates: Sequence[Rate], chosen: Callable[[str | None], None]) -> Dialog:
    options = [Option[str | None](None, say("Any rule"))]
    for rule, fired, of in rates:
        count = say("{n:,} of {total:,}", n=fired, total=of)
        options.append(Option(rule, joined((Span(rule, "bold"), rule_name(rule)), " "), count))
    return Choose(say("Filter by rule"), (), say("filter"), options, chosen)


def open_for_finding(panel: Panel, findings: Sequence[Finding], dialog: Callable[[Finding], Dialog]) -> None:
    """Asks which one first, if there are findings of several rules or files."""
    distinct = list({(finding.rule, finding.file): finding for finding in findings}.values())
    if len(distinct) == 1:
        return panel.open(dialog(distinct[0]))
    options = [Option(f, joined((f.rule, f.file or ""), " "), f.message) for f in distinct]
    panel.open(Choose(say("Which finding?"), (), say("choose"), options, lambda f: panel.open(dialog(f))))


def lesson_from(finding: Finding) -> str:
    about = CATALOG.get(finding.rule)
    what = " ".join(filter(None, (finding.rule, local(rule_name(finding.rule)), finding.file)))
    return _("{place}: {message}", place=what, message=about.fix if about else finding.message)
