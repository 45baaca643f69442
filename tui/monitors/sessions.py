"""Rings in any pane when a session asks something, has a plan, or has finished its turn."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import _
from sofagent_tui.core.node.values import key_of, on_host
from sofagent_tui.tui.live import if_different
from sofagent_tui.widgets.text import Span

if TYPE_CHECKING:
    from sofagent_tui.core.node.sessions import Session
    from sofagent_tui.tui.app import Panel
    from sofagent_tui.tui.nodes import ByHost


_followed: dict[Panel, AllSessions] = {}


class AllSessions:
    """The last day's sessions of all machines, in order of need and without their figures."""

    def __init__(self, panel: Panel) -> None:
        self.merged: list[Session] | None = None
        self.heard_from: set[str | None] = set()
        self._listeners: list[Callable[[list[Session]], None]] = []
        here = if_different(panel.node.sessions)
        panel.nodes.gather(lambda node: node.sessions(), self._merge, here, gap=0.05, tick=2)

    def listen(self, show: Callable[[list[Session]], None]) -> None:
        self._listeners.append(show)
        if self.merged is not None:
            show(self.merged)

    def _merge(self, found: ByHost[list[Session]]) -> None:
        self.merged = sorted((each for listed in found.values() for each in listed), key=lambda s: s.need)
        self.heard_from = set(found)
        for show in list(self._listeners):
            show(self.merged)


def sessions_of(panel: Panel) -> AllSessions:
    if panel not in _followed:
        _followed[panel] = AllSessions(panel)
        panel.held.callback(_followed.pop, panel)
    return _followed[panel]


def _announcement(new: list[Session]) -> str:
    if len(new) > 1:
        return _("{n} sessions need you", n=len(new))
    session = new[0]
    name, task = session.name, session.task or "-"
    project = on_host(session.host, os.path.basename(session.project or ""))
    if session.asks and session.asks.kind == "plan":
        return _("{name} has a plan for you in {project}", name=name, project=project)
    if session.asks:
        return _(
            "{name} asks in {project}: {question}", name=name, project=project, question=session.question
        )
    if session.ending == "failed":
        return _("{name} has failed in {project}: {task}", name=name, project=project, task=task)
    return _("{name} is done in {project}: {task}", name=name, project=project, task=task)


def start(panel: Panel) -> None:
    told: dict[str, float] = {}  # For each session, the moment of its last news.
    heard_from: set[str | None] = set()

    def changed(sessions: list[Session]) -> None:
        nonlocal told, heard_from
        needy = [each for each in sessions if each.state == "asking" or each.unseen]
        if new := [s for s in needy if s.host in heard_from and told.get(key_of(s)) != s.since]:
            panel.alert(_announcement(new))
        told = {key: told[key] for key in told.keys() & set(map(key_of, sessions))}
        told |= {key_of(each): each.since for each in needy}
        heard_from = sessions_of(panel).heard_from
        asking = sum(each.state == "asking" for each in sessions)
        panel.set_badge("sessions", Span(f"?{asking}", "warn bold") if asking else "")

    sessions_of(panel).listen(changed)
