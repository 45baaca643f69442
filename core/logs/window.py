"""A stretch of all sources, merged by time. It slides, so memory is the same for a log of any length."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import takewhile

from sofagent_tui.core.logs.entries import Query, Source, TimelineEntry

Cursor = dict[str, int]
"""A place in each source."""
ShouldStop = Callable[[], bool]
"""Whether long work should stop for now."""


def merged(
    sources: Sequence[Source], cursor: Mapping[str, int], query: Query, back: bool
) -> Iterator[TimelineEntry]:
    """The entries beyond a cursor, nearest first. Each source keeps its own order, whatever its times."""
    if back:
        runs = [s.before(cursor[s.name], query) for s in reversed(sources) if cursor.get(s.name)]
    else:
        runs = [s.after(place, query) for s in sources if (place := cursor.get(s.name, 0)) < s.end]
    return heapq.merge(*runs, key=lambda entry: entry.order, reverse=back)


def ends(sources: Sequence[Source]) -> Cursor:
    return {source.name: source.end for source in sources}


def cursor_at(sources: Sequence[Source], entry: TimelineEntry) -> Cursor:
    """The cursor just before an entry: at its place in its own source, and at its time in the others."""
    cursor, passed = {}, False
    for source in sources:
        passed |= source.name == entry.source
        own = source.name == entry.source and entry.start >= 0
        cursor[source.name] = entry.start if own else _place_of(source, entry.order, with_equals=not passed)
    return cursor


def _place_of(source: Source, time: float, with_equals: bool) -> int:
    def earlier(entry: TimelineEntry) -> bool:
        return entry.order <= time if with_equals else entry.order < time

    # Most sources lie wholly on one side.
    if not (last := next(source.before(source.end, Query()), None)) or earlier(last):
        return source.end
    low, high, middle = 0, last.start, 0
    while low < high:
        entry = next(source.after(middle, Query()), None)
        if entry and entry.start < high and earlier(entry):
            low = entry.start + 1
        else:
            high = middle
        middle = (low + high) // 2
    return low


class Window:
    """Holds every wanted record that starts between `low` and `high`, once."""

    def __init__(self, cursor: Cursor, query: Query) -> None:
        self.entries: list[TimelineEntry] = []
        self.low, self.high, self.query = dict(cursor), dict(cursor), query

    @property
    def at_start(self) -> bool:
        return not any(self.low.values())

    @property
    def size(self) -> int:
        """How much of the sources it spans."""
        return sum(self.high.values()) - sum(self.low.values())

    def reaches(self, limit: Mapping[str, int]) -> bool:
        return all(self.high.get(name, 0) >= end for name, end in limit.items())

    def index(self, key: tuple[str, int] | None) -> int | None:
        return next((index for index, entry in enumerate(self.entries) if entry.key == key), None)

    def cursor(self, index: int) -> Cursor:
        """The cursor just above the entry at `index`."""
        return self.high | {entry.source: entry.start for entry in reversed(self.entries[index:])}

    def grow_up(self, sources: Sequence[Source], count: int, should_stop: ShouldStop) -> None:
        found: list[TimelineEntry] = []
        try:
            for entry in merged(sources, self.low, self.query, back=True):
                self.low[entry.source] = entry.start
                if entry.gist:
                    found.append(entry)
                if len(found) >= count or should_stop():
                    return
            self.low = dict.fromkeys(self.low, 0)
        finally:
            self.entries[:0] = reversed(found)

    def grow_down(
        self, sources: Sequence[Source], limit: Cursor, count: int, should_stop: ShouldStop
    ) -> None:
        runs = [self._between(s, self.high.get(s.name, 0), limit.get(s.name, 0)) for s in sources]
        for entry in heapq.merge(*runs, key=lambda entry: entry.order):
            self.high[entry.source] = entry.start + 1
            if entry.gist:
                self.entries.append(entry)
                count -= 1
            if count <= 0 or should_stop():
                return
        self.high = {name: max(end, self.high.get(name, 0)) for name, end in {**self.high, **limit}.items()}

    def reread(self, source: Source, place: int) -> None:
        """Takes in changes to records that it already spans: a finished line, a call that was answered."""
        name = source.name
        first = max(place, self.low.get(name, 0))
        fresh = {e.start: e for e in self._between(source, first, self.high.get(name, 0)) if e.gist}
        kept = (
            fresh.pop(e.start, None) if e.source == name and e.start >= first else e for e in self.entries
        )
        self.entries = [entry for entry in kept if entry]
        for entry in fresh.values():
            later = (n for n, e in enumerate(self.entries) if e.source == name and e.start > entry.start)
            self.entries.insert(next(later, len(self.entries)), entry)

    def keep(self, first: int, end: int) -> None:
        """Lets go of the entries outside a range of indexes."""
        for entry in self.entries[: max(0, first)]:
            self.low[entry.source] = entry.start + 1
        for entry in reversed(self.entries[end:]):
            self.high[entry.source] = entry.start
        self.entries = self.entries[max(0, first) : end]

    def stop_at(self, limit: Cursor) -> None:
        self.entries = [entry for entry in self.entries if entry.start < limit.get(entry.source, 0)]
        self.high = {name: min(place, limit.get(name, 0)) for name, place in self.high.items()}
        self.low = {name: min(place, limit.get(name, 0)) for name, place in self.low.items()}

    def _between(self, source: Source, first: int, end: int) -> Iterator[TimelineEntry]:
        entries = source.after(first, self.query) if first < end else iter(())
        return takewhile(lambda entry: entry.start < end, entries)
