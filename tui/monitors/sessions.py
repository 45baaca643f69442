"""Rings in any pane when a session asks something, has a plan, or has finished its turn."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import _
from sofagent_tui.core.files.watch import Poll, when_changed
from sofagent_tui.core.store.services import Services
from sofagent_tui.widgets.text import Span

if TYPE_CHECKING:
    from sofagent_tui.core.node.interface import Node
    from sofagent_tui.core.node.sessions import Session
    from sofagent_tui.tui.app import Panel


@dataclass(frozen=True)
class _SessionsOf:
    """Makes the poll of a node's sessions. It is equal for one node, so that all who show them share it."""

    node: Node

    def __call__(self, _services: Services) -> Poll[list[Session]]:
        return when_changed(self.node.sessions_revision, self.node.sessions)


def share_sessions(panel: Panel, show: Callable[[list[Session]], None]) -> None:
    """Follows the last day's sessions, without their figures."""
    panel.live.share(_SessionsOf(panel.node), show, gap=0.1, tick=2)


def _announcement(new: list[Session]) -> str:
    if len(new) > 1:
        return _("{n} sessions need you", n=len(new))
    session = new[0]
    name, project, task = session.name, os.path.basename(session.project or ""), session.task or "-"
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
    # For each session, the moment of the last news that has been told.
    rung: dict[str, float] | None = None

    def changed(sessions: list[Session]) -> None:
        nonlocal rung
        needy = [each for each in sessions if each.state == "asking" or each.unseen]
        if new := [each for each in needy if rung is not None and rung.get(each.id) != each.since]:
            panel.alert(_announcement(new))
        listed = {each.id for each in sessions}
        rung = {key: since for key, since in (rung or {}).items() if key in listed}
        rung |= {each.id: each.since for each in needy}
        asking = sum(each.state == "asking" for each in sessions)
        panel.set_badge("sessions", Span(f"?{asking}", "warn bold") if asking else "")

    share_sessions(panel, changed)
