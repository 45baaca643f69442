"""The list from which the operator chooses another project."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from textual.widget import Widget

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.times import short_time
from sofagent_tui.core.env.projects import name_of
from sofagent_tui.core.node.projects import Project
from sofagent_tui.tui.actions.action import Action
from sofagent_tui.tui.dialogs.base import Dialog
from sofagent_tui.widgets.field import Field
from sofagent_tui.widgets.records import Column, RecordList
from sofagent_tui.widgets.text import Line, Span


class Row(NamedTuple):
    title: str
    folder: str
    last_seen: float | None = None
    exists: bool = True


def _rows(projects: list[Project], visited: list[str]) -> Iterator[Row]:
    """The most recent first, each with its worktrees. Then other folders that were shown, and gone ones."""
    listed = {folder for project in projects for folder in (project.path, *project.checkouts)}
    for project in reversed(projects):
        if project.exists:
            yield Row(project.name, project.path, project.last_seen)
            yield from (Row(project.title_of(folder), folder) for folder in project.checkouts)
    yield from (Row(name_of(folder), folder) for folder in visited if folder not in listed)
    yield from (Row(p.name, p.path, p.last_seen, False) for p in reversed(projects) if not p.exists)


class Projects(Dialog):
    """It opens before the projects have been read, so that a name can be typed at once."""

    DEFAULT_CSS = "Projects RecordList { height: 12; margin-top: 1; }"

    def __init__(self) -> None:
        super().__init__(say("Projects"), say("switch"))
        self._rows: list[Row] | None = None
        self._confirmed = False
        self.field = Field(hint=say("type to find a project"), on_change=self._narrow)
        columns = [Column(most=1), Column(most=28), Column(), Column(most=11, right=True)]
        self.list = RecordList[Row](None, columns, self._cells, lambda row: row.folder)
        self.list.can_focus = False

    def parts(self) -> Iterable[Widget]:
        return self.field, self.list

    def on_mount(self) -> None:
        self.panel.requests.read(self.panel.node.projects, self._show)

    def _show(self, projects: list[Project]) -> None:
        """Starts on the project that was shown before this one, or else on the most recent other."""
        if not self.is_attached or self not in self.panel.dialogs:
            return
        here, *before = self.panel.desks.visited
        self._rows, self.list.empty = list(_rows(projects, [here, *before])), say("No project matches.")
        self._narrow(self.field.value)
        others = [*before, *(row.folder for row in self._rows if row.exists and row.folder != here)]
        if others and not self.field.value:
            self.list.select(others[0])
        if self._confirmed:
            self.do_confirm()

    def before_input(self, action: Action | None) -> None:
        self._confirmed = False

    def movable(self) -> Widget:
        return self.list

    def do_confirm(self) -> None:
        self._confirmed = True
        if row := self.list.selected:
            self.close()
            self.panel.desks.visit(row.folder)

    def _narrow(self, text: str) -> None:
        """A match in the name ranks above one in the path."""
        words = text.casefold().split()

        def found(whole: str) -> bool:
            return all(word in whole.casefold() for word in words)

        rows = [row for row in self._rows or () if found(f"{row.title} {self._short(row.folder)}")]
        self.list.show(sorted(rows, key=lambda row: not found(row.title)))
        self.list.move("first")

    def _short(self, folder: str) -> str:
        places = self.panel.services.places
        return replace(places, repo=places.user_home).short(Path(folder))

    def _cells(self, row: Row) -> Sequence[Line]:
        here, path = row.folder == self.panel.desks.visited[0], self._short(row.folder)
        now = self.panel.services.clock()
        when = (short_time(row.last_seen, now) if row.last_seen else "") if row.exists else say("folder gone")
        return (
            Span("●" if here else " ", "accent"),
            Span(row.title, "bold" if here else "" if row.exists else "dim"),
            Span(path, "dim"),
            Span(when, "dim" if row.exists else "warn"),
        )
