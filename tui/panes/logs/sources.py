"""The sources of the timeline on screen: their names, and their list with the state of each."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.times import short_time
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.logs.auditsources import HISTORY
from sofagent_tui.core.logs.retained import RETAINED
from sofagent_tui.core.logs.timeline import Sight, SourceState
from sofagent_tui.core.store.services import Services
from sofagent_tui.widgets.meters import marked
from sofagent_tui.widgets.records import Column, RecordList
from sofagent_tui.widgets.text import Line, Span

_KINDS = {
    "tasks": say("task log"),
    "notices": say("daemon notices"),
    "log": say("daemon log"),
    "progress": say("sub-agent progress"),
    "audits": say("audits"),
    "retained": say("no longer in the file"),
}


def source_name(name: str, places: Places) -> str:
    names = {"calls": say("the gate's calls"), "own": say("the panel's notices"), "audits": say("our audits")}
    if name.startswith(HISTORY):
        return places.short(name.removeprefix(HISTORY))
    if name.startswith(RETAINED):
        return say("{file}, as it was", file=places.short(name.removeprefix(RETAINED)))
    return names.get(name) or places.short(name)


def kind_name(source: SourceState) -> str:
    return _KINDS.get(source.kind, "")


def in_order(sources: Sequence[SourceState]) -> list[SourceState]:
    """Task logs are many, and named by date: they come last, the newest first."""
    tasks = sorted((s for s in sources if s.kind == "tasks"), key=_file_name, reverse=True)
    return [source for source in sources if source.kind != "tasks"] + tasks


class SourceList(RecordList[SourceState]):
    """Each source, with when it was last written and whether all of it could be read."""

    def __init__(self, services: Services) -> None:
        columns = Column(most=1), Column(say("Source")), Column(say("Last written"), 12, right=True)
        empty = say("None yet. Each log file is listed here once it exists.")
        super().__init__(say("Sources"), columns, self._cells_of, lambda s: s.name, empty=empty, id="sources")
        self._services = services
        self._shown: tuple[Sequence[SourceState], Collection[str]] = (), ()

    def update(self, sight: Sight) -> bool:
        """Lists the sources of a sight. Returns whether anything has changed."""
        before, self._shown = self._shown, (sight.sources, {problem.file for problem in sight.problems})
        if before != self._shown:
            self.show(in_order(sight.sources))
        return before != self._shown

    def note(self) -> Line:
        """The selected file's path."""
        source = self.selected
        return source_name(source.name, self._services.places) if source and "/" in source.name else ""

    def _cells_of(self, source: SourceState) -> Sequence[Line]:
        name: Line = source_name(source.name, self._services.places)
        if "/" in source.name:
            # The other files' names say what they are.
            kind = kind_name(source) if source.kind in ("tasks", "retained") else ""
            name = [_file_name(source), Span(kind and "  "), Span(kind, "dim")]
        time = "" if source.modified is None else short_time(source.modified, self._services.clock())
        mark = marked("warn" if source.name.removeprefix(HISTORY) in self._shown[1] else "ok")
        return mark, name, Span(time, "dim")


def _file_name(source: SourceState) -> str:
    return source.name.rpartition("/")[2]
