"""The Overview's list of projects."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.times import short_time
from sofagent_tui.widgets.blocks import Block, Cut, Heading
from sofagent_tui.widgets.text import Span, fit, joined, width_of

if TYPE_CHECKING:
    from sofagent_tui.tui.panes.overview.board import Board

_MOST_LISTED, _WIDEST_NAME = 5, 24


def project_blocks(board: Board, key: str) -> list[Block]:
    """The most recent projects, if there is any but the current one."""
    here, now = str(board.services.places.repo), board.services.clock()
    projects = [p for p in reversed(board.gathered.projects if board.gathered else []) if p.exists]
    if all(here in (project.path, *project.checkouts) for project in projects):
        return []
    listed = projects[:_MOST_LISTED]
    width = min(_WIDEST_NAME, max(width_of(project.name) for project in listed))
    rows = [
        Cut(
            joined(
                (
                    fit(Span(p.name, "bold" if here in (p.path, *p.checkouts) else ""), width),
                    Span(say("last seen {time}", time=short_time(p.last_seen, now)), "dim"),
                )
            )
        )
        for p in listed
    ]
    hint = say("{n:,} {n:project|projects}. {key} switches.", n=len(projects), key=key)
    return ["", Heading(say("Projects")), *rows, Span(hint, "dim")]
