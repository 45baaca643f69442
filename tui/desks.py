"""Which project the panel shows, and the switch to another.

A desk is all that belongs to one project: its services, what is followed for it, and its panes. A switch
sets up a new desk and clears the old one away. A job or a dialog stays with the desk at which it began: it
and its callbacks see that project's services, and that project's panes last until it has ended.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.live import Live
from sofagent_tui.widgets.text import Span, joined

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel
    from sofagent_tui.tui.monitors.doctor import Rounds
    from sofagent_tui.tui.panes.base import Pane

T = TypeVar("T")
PROJECT_PANES = ("logs", "audit", "doctor", "think", "hub")
"""These are made anew for each project. The others are about all projects, and stay."""


@dataclass(eq=False)
class Desk:
    services: Services
    live: Live
    """Whatever it follows stops when the panel leaves the project."""
    rounds: Rounds | None = None
    """The health checks, once they have been asked for."""
    users: int = 0
    """How many of its jobs and dialogs have not ended."""
    left_panes: list[Pane] = field(default_factory=list)
    """Hidden, and removed when it has no user left."""

    def hold(self) -> Desk:
        self.users += 1
        return self

    def release(self) -> None:
        self.users -= 1
        while self.left_panes and not self.users:
            self.left_panes.pop().remove()


class Desks:
    def __init__(self, panel: Panel, services: Services) -> None:
        self._panel = panel
        self.current = Desk(services, panel.live.for_project(services))
        self.visited = [str(services.places.repo)]
        """The folders that the panel has shown, the current one first."""
        self.switched_at = 0.0
        self._starters: list[Callable[[], object]] = []
        self._thread = threading.local()

    @property
    def acting(self) -> Desk:
        """The desk of the job or the dialog that is running, or else the current one."""
        desk: Desk | None = getattr(self._thread, "desk", None)
        return desk or next((dialog.desk for dialog in self._panel.dialogs[-1:]), None) or self.current

    def in_every_project(self, start: Callable[[], object]) -> None:
        """Calls `start` now, and again after each switch."""
        self._starters.append(start)
        self.run_at(self.current, start)

    # Jobs

    def finish(self, desk: Desk, callback: Callable[[], object]) -> None:
        """Runs a job's callback, and releases its desk. After a switch, what it says names its project."""
        panel, before = self._panel, self._panel.message
        try:
            self.run_at(desk, callback)
        finally:
            desk.release()
        if desk.services.places != self.current.services.places and panel.message not in ("", before):
            panel.tell(joined((Span(desk.services.places.repo.name, "bold"), panel.message)))

    def run_at(self, desk: Desk, step: Callable[[], T]) -> T:
        """Runs `step` with `desk` as the acting one, in this thread."""
        self._thread.desk, outer = desk, getattr(self._thread, "desk", None)
        try:
            return step()
        finally:
            self._thread.desk = outer

    # Switching

    def visit(self, folder: str, then: Callable[[], object] = lambda: None) -> None:
        """Switches to the project in `folder`, if that is still there, and then calls `then`."""
        panel, asked_from = self._panel, self._panel.host

        def look() -> None:
            if not Path(folder).is_dir():
                raise FileError(folder, say("this folder is gone: it was deleted or moved"))

        def arrive(_nothing: None) -> None:
            if panel.host is not asked_from:
                return  # The disk was slow, and the operator has gone on to something else.
            if reason := next(filter(None, (pane.why_stay() for pane in panel.panes.values())), None):
                return panel.tell(reason, "warn")
            self._switch(folder)
            self.run_at(self.current, then)

        if folder == self.visited[0]:
            then()
        else:
            panel.requests.read(look, arrive)

    def _switch(self, folder: str) -> None:
        panel, left = self._panel, self.current.hold()
        services = replace(left.services, places=replace(left.services.places, repo=Path(folder)))
        self.current = Desk(services, panel.live.for_project(services))
        self.switched_at = services.clock()
        self.visited = list(dict.fromkeys([folder, *self.visited]))
        left.left_panes = self.run_at(self.current, lambda: panel.renew_panes(PROJECT_PANES))
        left.release()
        for start in self._starters:
            self.run_at(self.current, start)
        panel.live.wake()
