"""A report as a row of the list. A wider list says more."""

from __future__ import annotations

from collections.abc import Sequence

from sofagent_tui.core.audit.reports.report import Report
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.times import short_time
from sofagent_tui.tui.panes.audit.detail import verdict_mark
from sofagent_tui.tui.panes.audit.feeds import UNAUDITED
from sofagent_tui.widgets.records import Column
from sofagent_tui.widgets.text import Line, Span, joined

ROOM_FOR_HASH, ROOM_FOR_AUTHOR, ROOM_FOR_PROJECT = 60, 69, 96
"""The list's width from which each is shown."""


def columns(width: int) -> list[Column]:
    return [
        Column(most=11, right=True),
        Column(most=11),
        *[Column(most=7)] * (width >= ROOM_FOR_HASH),
        Column(),
        *[Column(most=12)] * (width >= ROOM_FOR_AUTHOR),
        Column(most=12, right=True, least=5),
    ]


def cells(report: Report, width: int, now: float, project: str, tampered: bool) -> Sequence[Line]:
    """The cells for `columns(width)`. `project` is the name to show before the title, if any."""
    title: list[Line] = [Span(report.title, "dim" if report.trigger == "event" else "")]
    if tampered:
        title.insert(0, Span(say("tampered"), "bad reverse"))
    if project:
        title.insert(0, [Span(project, "accent"), Span(" ·", "dim")])
    sha = (report.commit or "")[:7]
    note = sha if report.trigger == UNAUDITED and width < ROOM_FOR_HASH else " ".join(report.fired)
    return [
        Span(short_time(report.date, now), "dim"),
        verdict_mark(report),
        *[Span(sha, "dim")] * (width >= ROOM_FOR_HASH),
        joined(title, " "),
        *[Span(report.actor or "", "dim")] * (width >= ROOM_FOR_AUTHOR),
        Span(note, "dim"),
    ]
