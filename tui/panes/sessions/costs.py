"""Cost as charts: the week's days beside the list, and every grouping in a dialog."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.node.values import on_host
from sofagent_tui.widgets.blocks import Block, Cut, Heading
from sofagent_tui.widgets.meters import meter
from sofagent_tui.widgets.text import Span, fit, joined, width_of

if TYPE_CHECKING:
    from sofagent_tui.core.node.usage import Group, Grouping, UsageReport
    from sofagent_tui.tui.app import Panel

WEEK = 7 * 86400
_MOST_ROWS = 12
_SECONDS_TO_READ = 5


def chart(report: UsageReport, by: Grouping, width: int) -> list[Block]:
    """A bar for each group: the days in order, and of the others the dearest."""
    groups = (
        report.groups if by == "day" else sorted(report.groups, key=lambda group: -(group.spent.cost or 0))
    )
    shown = [(_label(group, by), group.spent) for group in groups[:_MOST_ROWS]]
    most = max((spent.cost or 0 for _label, spent in shown), default=0)
    margin = min(max((width_of(label) for label, _spent in shown), default=0), width // 2)
    counts = [say("{n:,} {n:token|tokens}", n=sum(spent.tokens)) for _label, spent in shown]
    widest = max(map(width_of, counts), default=0)
    rows: list[Block] = []
    for (label, spent), count in zip(shown, counts, strict=True):
        bar = meter((spent.cost or 0) / most if most else 0, max(4, min(40, width - margin - 34)))
        tokens = fit(Span(count, "dim"), widest, right=True)
        rows.append(Cut(joined((fit(label, margin), fit(spent.cost_text, 9, right=True), bar, tokens), "  ")))
    if len(groups) > _MOST_ROWS:
        rows.append(Span(say("and {n:,} more", n=len(groups) - _MOST_ROWS), "dim"))
    return rows or [Span(say("No transcript shows any use in the last 7 days."), "dim")]


def caption(report: UsageReport) -> str:
    if report.reading:
        return say("{cost} so far; still reading", cost=report.total.cost_text)
    return say("{cost} in 7 days, estimated at list price", cost=report.total.cost_text)


def open_costs(panel: Panel, host: str | None) -> None:
    """Shows one machine's week by day, project, model and session."""
    from sofagent_tui.tui.dialogs.common import Show

    node, since = panel.nodes.of(host), panel.nodes.now(host) - WEEK
    titles: dict[Grouping, str] = {
        "day": say("Day"),
        "project": say("Project"),
        "model": say("Model"),
        "session": say("Session"),
    }

    def show(reports: dict[Grouping, UsageReport]) -> None:
        def contents(width: int) -> list[Block]:
            parts = ([Heading(titles[by]), *chart(report, by, width), ""] for by, report in reports.items())
            problems = (Span(problem.text, "warn") for problem in reports["day"].problems)
            return [caption(reports["day"]), *problems, "", *(block for part in parts for block in part)]

        panel.tell("")
        panel.open(Show(joined((say("Cost"), on_host(host, ""))), contents, large=True))

    panel.tell(say("Reading…"))
    panel.requests.read(lambda: {by: node.usage(since, by, _SECONDS_TO_READ) for by in titles}, show, host)


def _label(group: Group, by: Grouping) -> str:
    if group.key is None:
        return say("unknown")
    if by == "session":
        return " ".join((group.task or group.session_name).split())
    return os.path.basename(group.key) if by == "project" else group.key
