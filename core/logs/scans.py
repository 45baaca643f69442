"""Readings that may go through all of a log. Each can stop after any record, and go on later."""

from __future__ import annotations

from collections.abc import Sequence

from sofagent_tui.core.logs.entries import Query, Source, TimelineEntry
from sofagent_tui.core.logs.window import Cursor, ShouldStop, Window, ends, merged


class Search:
    """Looks for the nearest wanted record on one side of a cursor."""

    def __init__(self, cursor: Cursor, query: Query, back: bool, both_ways: bool, missed: str) -> None:
        """Starts a search from a cursor. `missed` is what to say if there is none."""
        self.read, self.missed, self.over = Window(cursor, query), missed, False
        self._directions = [back, not back] if both_ways else [back]

    def go_on(self, sources: Sequence[Source], should_stop: ShouldStop) -> TimelineEntry | None:
        read, limit, back = self.read, ends(sources), self._directions[0]
        if back:
            read.grow_up(sources, 1, should_stop)
        else:
            read.grow_down(sources, limit, 1, should_stop)
        if read.at_start if back else read.reaches(limit):
            del self._directions[0]
        self.over = bool(read.entries) or not self._directions
        return read.entries[0] if read.entries else None


class Tally:
    """Counts the wanted records beyond a cursor, as they come."""

    def __init__(self, cursor: Cursor, query: Query) -> None:
        self._cursor, self._query, self.count = dict(cursor), query, 0

    def behind(self, sources: Sequence[Source]) -> bool:
        return any(self._cursor.get(source.name, 0) < source.end for source in sources)

    def go_on(self, sources: Sequence[Source], should_stop: ShouldStop) -> None:
        for entry in merged(sources, self._cursor, self._query, back=False):
            self._cursor[entry.source] = entry.start + 1
            self.count += bool(entry.gist)
            if should_stop():
                return
        self._cursor = ends(sources)
