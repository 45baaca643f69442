"""The trail in the panel: lists what belongs with the selected thing, and goes to the one that is chosen."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from sofagent_tui.core.audit.reports.report import Report, verdict_word
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.times import short_time
from sofagent_tui.core.node.links import Link, LinkKind, Subject
from sofagent_tui.core.node.values import key_of
from sofagent_tui.tui.dialogs.common import Choose, Option, Show
from sofagent_tui.widgets.records import Column
from sofagent_tui.widgets.text import Line, Span, fit, joined, width_of

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel
    from sofagent_tui.tui.panes.base import Pane

_KINDS: dict[LinkKind, str] = {
    "session": say("Session"),
    "prompt": say("Prompt"),
    "call": say("Call"),
    "commit": say("Commit"),
    "report": say("Audit"),
    "task": say("Task"),
    "notice": say("Notice"),
}
_GUESS = say("a guess by time")


def open_trail(panel: Panel, subject: Subject) -> None:
    node, asked_from = panel.nodes.of(subject.host), panel.host

    def show(links: list[Link]) -> None:
        if panel.host is not asked_from:
            return  # It was slow, and the operator has gone on to something else.
        if not links:
            none = say("No commit is known to be this session's.")
            return panel.tell(none if subject.session else say("Nothing else is known to belong with this."))
        now, width = panel.nodes.now(subject.host), max(width_of(_KINDS[link.kind]) for link in links)
        options = [
            Option(link, _label(link, width), _GUESS if link.guess else short_time(link.at, now))
            for link in links
        ]
        dialog = Choose(say("What belongs with this"), [], say("go there"), options, lambda link: go(link))
        dialog.list.columns = [Column(), Column(most=16, right=True)]

        def go(link: Link) -> bool:
            dialog.close()
            follow(panel, link)
            return False

        panel.open(dialog)

    panel.requests.read(lambda: node.links(subject), show, subject.host)


def follow(panel: Panel, link: Link) -> None:
    """Goes to what a link names. Another host's logs and reports are in that host's own panel."""
    if link.kind in ("session", "prompt"):
        panel.go("sessions", key_of(link), lambda pane: _seek(pane, link))
    elif link.host:
        from sofagent_tui.tui.dialogs.hosts import open_hosts_dialog

        open_hosts_dialog(panel, link.host, "audit" if link.report else "logs")
    elif (report := link.report) is None:
        panel.go("logs", link.spot)
    elif report.trigger == "unaudited":
        _show_commit(panel, report)
    elif link.folder:
        panel.desks.visit(link.folder, lambda: panel.go("audit", report.id))
    else:
        panel.go("audit", report.id)


def origin_fields(links: Sequence[Link]) -> list[tuple[str, Line]]:
    """The session and the prompt behind a commit, as rows of its report."""
    shown = (link for link in links if link.kind != "call")
    return [(_KINDS[x.kind], joined((Span(_GUESS, "warn") if x.guess else "", x.title))) for x in shown]


def _label(link: Link, width: int) -> Line:
    verdict: Line = ""
    if report := link.report:
        tone = {"pass": "ok", "fail": "bad"}.get(report.verdict or "", "warn")
        verdict = Span(
            say("unaudited") if report.trigger == "unaudited" else verdict_word(report.verdict), tone
        )
    return joined((fit(Span(_KINDS[link.kind], "accent"), width), verdict, link.title), "  ")


def _seek(pane: Pane, link: Link) -> None:
    from sofagent_tui.tui.panes.sessions.pane import SessionsPane

    if link.step and isinstance(pane, SessionsPane):
        pane.view.story.seek(key_of(link), link.step, link.title)


def _show_commit(panel: Panel, commit: Report) -> None:
    """A commit without a report has no row in the Audit pane unless it is on the current branch."""
    from sofagent_tui.core.audit.reports.diffs import Shown, diff_of
    from sofagent_tui.tui.panes.audit.detail import report_detail, verdict_mark

    here = str(panel.services.places.repo)

    def show(diff: Shown) -> None:
        panel.open(Show(verdict_mark(commit), report_detail(commit, diff, here).blocks, large=True))

    panel.requests.read(lambda: diff_of(Path(commit.repository or here), commit), show)
