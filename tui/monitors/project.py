"""Names the current project in the status line, and over SSH the machine."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.env.projects import name_of, project_of
from sofagent_tui.core.node.projects import Project
from sofagent_tui.tui.live import if_different
from sofagent_tui.widgets.text import Line, Span, fit, width_of

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel

_WIDEST = 28


def start(panel: Panel) -> None:
    places, node = panel.services.places, panel.node

    def show(status: Line) -> None:
        panel.set_status("project", fit(status, min(_WIDEST, width_of(status))))

    if "SSH_CONNECTION" in os.environ:  # Or a host's own panel would look just like the one that opened it.
        machine = os.uname().nodename.partition(".")[0][:_WIDEST]
        panel.set_status("machine", Span(say("on {machine}", machine=machine), "accent"))
    show(Span(name_of(str(places.repo)), "bold"))
    poll, live = if_different(lambda: _status(places, node.projects())), panel.desk.live
    panel.launch.afterwards(lambda: live.follow(poll, show, gap=10, tick=20))


def _status(places: Places, projects: list[Project]) -> Line:
    folder = str(places.repo)
    if not os.path.isdir(folder):
        return Span(say("{path} (gone)", path=name_of(folder)), "bad")
    path = project_of(folder)
    known = next((project for project in projects if project.path == path), None)
    marks = (".git",) if places.repo == places.user_home else (".git", ".sofagent")
    if not known and not any(os.path.lexists(places.repo / mark) for mark in marks):
        return Span(say("no project"), "dim")
    return Span((known or Project(name_of(path), path, 0, True)).title_of(folder), "bold")
