"""What the Logs pane shows: a window that follows the end of the sources, or stays where it is put.

The pane's thread only asks. `poll`, in a thread of its own, does the reading, a slice of time at a go.
"""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from sofagent_tui.core.base.problems import Problem
from sofagent_tui.core.logs.entries import Query, Source, SourceKind, Spot, TimelineEntry
from sofagent_tui.core.logs.filesource import FileSource
from sofagent_tui.core.logs.retained import RETAINED, Retained
from sofagent_tui.core.logs.scans import Search, Tally
from sofagent_tui.core.logs.sources import Changes, Sources
from sofagent_tui.core.logs.window import Cursor, ShouldStop, Window, cursor_at, ends
from sofagent_tui.core.store.services import Services

MARGIN = 150
"""So many records are kept ready on each side of the selected one, and at most twice as many."""
_SLICE, _SLICE_A_SOURCE = 0.1, 0.004
"""Each slice starts by opening every source, and must leave time for more than that."""


class SourceState(NamedTuple):
    name: str
    kind: SourceKind
    modified: int | None
    """To the second, as it is shown."""


class Sight(NamedTuple):
    """What one poll gives the pane to draw."""

    entries: tuple[TimelineEntry, ...] = ()
    following: bool = True
    ends: Cursor = {}
    """How far each source goes in what is shown."""
    at_end: bool = True
    """The last entry is the last there is, apart from those that are new."""
    new: int = 0
    """Records that have come since the pause, as far as they are counted."""
    counting: bool = False
    searched: float | None = None
    """While a filter or a search is still at work, the share that it has read."""
    sources: tuple[SourceState, ...] = ()
    problems: tuple[Problem, ...] = ()
    busy: bool = False
    """The next poll has more to do."""
    focus: TimelineEntry | None = None
    """Once, the entry to select."""
    missed: str = ""
    """Once, what to say because a search found nothing."""
    whole: TimelineEntry | None = None
    """Once, an entry with its long lines in full."""


class Timeline:
    def __init__(self, services: Services) -> None:
        self.selected: TimelineEntry | None = None
        """The pane keeps this current. The window stays around it."""
        self._all = Sources(services, remember=True)
        self._requests: deque[tuple[Callable[[], None], bool]] = deque()
        self._asked = threading.Event()
        self._rest_until = 0.0
        self._alone: str | None = None
        self._window = Window({}, Query())
        self._limit: Cursor | None = None
        """While paused, where the sources ended."""
        self._new: Tally | None = None
        self._landing: TimelineEntry | None = None
        """The window was opened here, and nothing in it is selected yet."""
        self._search: Search | None = None
        self._once = Sight()
        self._last: Sight | None = None
        self._sources: list[Source] = []

    # What the pane asks for

    def follow(self) -> None:
        self._ask(self._follow)

    def pause(self, limit: Cursor) -> None:
        """Stops following the sources' ends. `limit` is the `ends` of what is on screen."""
        self._ask(lambda: self._pause(limit))

    def take_in_new(self) -> None:
        self._ask(lambda: self._stop_at(ends(self._sources)))

    def to_first(self) -> None:
        self._ask(lambda: self._open(TimelineEntry("", -1, float("-inf"), None), {}))

    def go_to(self, spot: Spot) -> None:
        """Selects a record in the timeline of all, unfiltered. Pause first."""

        def step() -> None:
            self._alone, self._window.query = None, Query()
            self._choose_sources()
            self._stop_at(ends(self._sources))
            self._open(TimelineEntry(*spot, None))

        self._ask(step)

    def narrow(self, query: Query) -> None:
        def step() -> None:
            self._window.query = query
            self._stop_at(self._limit)
            self._open(self._here)

        self._ask(step)

    def open_alone(self, source: str | None) -> None:
        """Shows one source, a file line by line, or with None the timeline of all."""

        def step() -> None:
            self._alone = source
            self._choose_sources()
            if self._limit is not None:
                self._stop_at(ends(self._sources))
            self._open(self._here)

        self._ask(step)

    def search(self, query: Query, back: bool, missed: str, anywhere: bool = False) -> None:
        """Selects the next record that both `query` and the filter want. `anywhere` takes the selected one
        too, and tries the other direction as well."""

        def step() -> None:
            window, here = self._window, self._here
            if (index := window.index(here and here.key)) is None:
                index = len(window.entries)
            both = Query((*window.query.words, *query.words), max(window.query.rank, query.rank))
            cursor = window.cursor(index + 1 if back == anywhere else index)
            self._search = Search(cursor, both, back, anywhere, missed)

        self._ask(step, waits=True)

    def stop_search(self) -> None:
        self._ask(lambda: None)

    def read_whole(self, entry: TimelineEntry) -> None:
        def step() -> None:
            for source in self._sources:
                if source.name == entry.source and isinstance(source, FileSource):
                    self._once = self._once._replace(whole=source.whole(entry))

        self._ask(step, waits=True)

    def rest(self, seconds: float) -> None:
        """Shows nothing more for so long, unless it is asked for."""
        self._rest_until = time.monotonic() + seconds

    def hurry(self) -> None:
        self._asked.set()

    def _ask(self, step: Callable[[], None], waits: bool = False) -> None:
        """A request that `waits` lets a search finish. Any other ends it."""
        self._requests.append((step, waits))
        self.hurry()

    # The reading

    def poll(self) -> Sight | None:
        if not (self._last and self._last.busy):
            self._asked.wait(self._rest_until - time.monotonic())
        self._asked.clear()
        self._take(self._all.look())
        until = max(time.monotonic() + _SLICE + _SLICE_A_SOURCE * len(self._sources), self._rest_until)

        def should_stop() -> bool:
            # With no filter the end is reached at once, and half a screen of it would only flicker.
            if self._limit is None and not self._window.query:
                return time.monotonic() > until + 1
            return time.monotonic() > until or self._asked.is_set()

        busy = self._work(should_stop)
        while busy and not should_stop():
            busy = self._work(should_stop)
        sight, self._once = self._sight(busy), Sight()
        unchanged, self._last = sight == self._last and not (busy or sight.missed or sight.focus), sight
        return None if unchanged and not sight.whole else sight

    @property
    def _here(self) -> TimelineEntry | None:
        return self._landing or self._once.focus or self.selected

    def _choose_sources(self) -> None:
        self._sources = self._all.current
        if self._alone:
            alone = (source for source in self._sources if source.name == self._alone)
            self._sources = [
                replace(s, raw=True, troubles={}) if isinstance(s, FileSource) else s for s in alone
            ]

    def _take(self, changes: Changes) -> None:
        before = ends(self._sources)
        self._choose_sources()
        window, here = self._window, self._here
        restarted = {name for name in changes.restarted if self._alone in (None, name)}
        if restarted and self._limit is not None:
            self._search = None
            # All that a file now holds is new. Of what it held before, what was new stays so.
            limit = self._limit | dict.fromkeys(restarted, 0)
            for retained in (s for s in self._sources if isinstance(s, Retained) and s.name in restarted):
                new = before.get(retained.name, 0) - self._limit.get(retained.name, 0)
                seen = self._limit.get(retained.name.removeprefix(RETAINED), 0)
                limit[retained.name] = max(
                    0, retained.end - new - sum(start >= seen for start in retained.latest)
                )
            self._stop_at(ends(self._sources) if self._alone else limit)
            if here and here.source in restarted:
                name = here.source if self._alone else RETAINED + here.source.removeprefix(RETAINED)
                here = here._replace(source=name, start=-1)
        appeared = any(source.name not in window.high for source in self._sources)
        if restarted or (appeared and self._limit is None):
            return self._open(here)
        for source in self._sources:
            if source.name in changes.grown:
                window.reread(source, changes.grown[source.name])

    def _follow(self) -> None:
        away = self._landing or not self._window.reaches(self._limit or {})
        self._stop_at(None)
        if away:
            self._open(None)

    def _pause(self, limit: Cursor) -> None:
        self._stop_at(limit)
        self._window.stop_at(limit)
        if self.selected and self._window.index(self.selected.key) is None:
            self._open(self.selected)

    def _stop_at(self, limit: Cursor | None) -> None:
        self._limit, self._new = limit, None if limit is None else Tally(limit, self._window.query)

    def _open(self, entry: TimelineEntry | None, cursor: Cursor | None = None) -> None:
        """Starts the window anew: at the end while following, else at an entry."""
        query, self._landing = self._window.query, None if self._limit is None else entry
        if cursor is None:
            cursor = cursor_at(self._sources, self._landing) if self._landing else ends(self._sources)
        self._window = Window(cursor, query)
        if self._limit is not None:
            self._window.stop_at(self._limit)

    def _work(self, should_stop: ShouldStop) -> bool:
        """Does the next piece of work. False if there was none."""
        if not all(waits for _step, waits in list(self._requests)):
            self._requests.popleft()[0]()
            # The pane may have dropped the last sight as out of date, so the next is sent in any case.
            self._search = self._last = None
        elif self._search:
            self._search_on(self._search, should_stop)
        elif self._requests and not self._landing:
            self._requests.popleft()[0]()
        elif self._limit is None:
            return self._keep_up(should_stop)
        else:
            return self._surround(self._limit, should_stop) or self._count_new(should_stop)
        return True

    def _keep_up(self, should_stop: ShouldStop) -> bool:
        window, limit = self._window, ends(self._sources)
        if not window.reaches(limit):
            before = len(window.entries)
            window.grow_down(self._sources, limit, MARGIN, should_stop)
            # A flood is not read through: nobody could watch it go by.
            if len(window.entries) - before >= MARGIN:
                self._open(None)
            window.keep(len(window.entries) - 2 * MARGIN, len(window.entries))
        elif len(window.entries) < MARGIN and not window.at_start:
            window.grow_up(self._sources, MARGIN - len(window.entries), should_stop)
        else:
            return False
        return True

    def _surround(self, limit: Cursor, should_stop: ShouldStop) -> bool:
        window = self._window
        if self._landing:
            return self._land(self._landing, limit, should_stop)
        if (index := window.index(here.key if (here := self._here) else None)) is None:
            index = len(window.entries)
        if index < MARGIN and not window.at_start:
            window.grow_up(self._sources, 2 * MARGIN - index, should_stop)
        elif len(window.entries) - index < MARGIN and not window.reaches(limit) and here:
            window.grow_down(self._sources, limit, MARGIN, should_stop)
        else:
            window.keep(index - 2 * MARGIN, index + 2 * MARGIN)
            return False
        return True

    def _land(self, wanted: TimelineEntry, limit: Cursor, should_stop: ShouldStop) -> bool:
        """Selects the first record at or below the place where the window was opened, or else the last."""
        window, below = self._window, not self._window.reaches(limit)
        if below:
            window.grow_down(self._sources, limit, MARGIN, should_stop)
        else:
            window.grow_up(self._sources, 1, should_stop)
        if window.entries or (window.at_start and window.reaches(limit)):
            same = (e for e in window.entries if wanted.start < 0 and e.text == wanted.text)
            self._landing = None
            self._select(next(same, window.entries[0]) if window.entries else None)
        return True

    def _select(self, entry: TimelineEntry | None) -> None:
        self.selected, self._once = entry, self._once._replace(focus=entry)

    def _search_on(self, search: Search, should_stop: ShouldStop) -> None:
        found = search.go_on(self._sources, should_stop)
        if search.over:
            self._search, self._once = None, self._once._replace(missed="" if found else search.missed)
        if found:
            if self._limit is None or found.start >= self._limit.get(found.source, 0):
                self._stop_at(ends(self._sources))
            if self._window.index(found.key) is None:
                self._open(found)
            else:
                self._select(found)

    def _count_new(self, should_stop: ShouldStop) -> bool:
        if self._new and self._new.behind(self._sources):
            self._new.go_on(self._sources, should_stop)
            return True
        return False

    def _sight(self, busy: bool) -> Sight:
        window, limit = self._window, self._limit
        counting = bool(self._new and self._new.behind(self._sources))
        filtering = busy and window.query and len(window.entries) < MARGIN and not counting
        reading = self._search.read if self._search else window if filtering else None
        total = sum(source.end for source in self._sources) or 1
        return self._once._replace(
            entries=tuple(window.entries),
            following=limit is None,
            ends=dict(window.high if limit is None else limit),
            at_end=window.reaches(ends(self._sources) if limit is None else limit),
            new=self._new.count if self._new else 0,
            counting=counting,
            searched=reading.size / total if reading else None,
            sources=tuple(_state_of(s) for s in self._all.current if s.end or s.name in self._all.files),
            problems=tuple(self._all.problems()),
            busy=busy,
        )


def _state_of(source: Source) -> SourceState:
    return SourceState(source.name, source.kind, int(moment) if (moment := source.modified) else None)
