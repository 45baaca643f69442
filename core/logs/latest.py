"""The latest task records and notices, oldest first, for the commands and for summaries."""

from __future__ import annotations

import heapq
from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple

from sofagent_tui.core.base.problems import Problem
from sofagent_tui.core.base.times import DAY, iso
from sofagent_tui.core.files.reading import stamp
from sofagent_tui.core.logs.entries import Gist, Level, Query, Source, SourceKind, Spot, Task, TimelineEntry
from sofagent_tui.core.logs.sources import Sources, find_files
from sofagent_tui.core.store import notices
from sofagent_tui.core.store.services import Services

_SLACK = 50
"""Writers' clocks differ, so a file is read this many records further than its times alone would ask."""


class Notice(NamedTuple):
    time: float | None
    level: Level
    text: str
    source: str
    """`daemon`, `skillopt`, `watcher`, `ab`, `output`, `log`, or the source of a notice of our own."""
    file: str | None
    diff: str | None = None
    spot: Spot | None = None
    host: str | None = None

    def as_json(self) -> dict[str, object]:
        public = {name: value for name, value in self._asdict().items() if name not in ("spot", "host")}
        return {**public, "time": iso(self.time)}


def latest_tasks(
    services: Services, limit: int | None = 200, since: float | None = None
) -> tuple[list[Task], list[Problem]]:
    """The latest task records. With `since`, one of unknown time is left out."""
    found, problems = placed_tasks(services, limit, since)
    return [task for task, _spot in found], problems


def placed_tasks(
    services: Services, limit: int | None, since: float | None
) -> tuple[list[tuple[Task, Spot]], list[Problem]]:
    """The same, each with its place in the timeline."""
    found, problems = _latest(Sources(services, ["tasks"]), Query(tasks=True), limit, since)
    return [(gist.task, entry.spot) for entry, gist in found if gist.task], problems


def latest_notices(
    services: Services, limit: int | None = 200, since: float | None = None
) -> tuple[list[Notice], list[Problem]]:
    found, problems = _latest(Sources(services, ["notices", "log", "own"]), Query(), limit, since)
    return [_notice(entry, gist) for entry, gist in found], problems


def latest_records(
    services: Services, kinds: Collection[SourceKind], query: Query, limit: int
) -> tuple[list[tuple[TimelineEntry, Gist]], list[Problem]]:
    """The latest records that match, each with its text."""
    return _latest(Sources(services, kinds), query, limit, None)


def latest_promotions(services: Services, limit: int = 1) -> list[Notice]:
    """The newest A/B promotions, however many other notices have come since."""
    found, _problems = _latest(Sources(services, ["notices"]), Query(("a/b", "promote")), None, None)
    return [_notice(entry, gist) for entry, gist in found if gist.origin == "ab"][-limit:]


def _notice(entry: TimelineEntry, gist: Gist) -> Notice:
    file = None if entry.source == "own" else entry.source
    return Notice(gist.time, gist.level, gist.title, gist.origin, file, gist.diff, entry.spot)


def feed_stamp(services: Services) -> object:
    """A value to compare, which differs whenever the latest tasks or notices could."""
    files, problems = find_files(services.places)
    newest = notices.next_number(services.store)
    return [(path, stamp(path)) for path, kind in files.items() if kind != "progress"], problems, newest


def _latest(
    sources: Sources, query: Query, limit: int | None, since: float | None
) -> tuple[list[tuple[TimelineEntry, Gist]], list[Problem]]:
    sources.look()
    runs = [_back_to(source, query, since) for source in reversed(sources.current)]
    newest = heapq.merge(*runs, key=lambda entry: entry.order, reverse=True)
    found = list(islice(((entry, entry.gist) for entry in newest if entry.gist), limit and limit + _SLACK))
    found.reverse()
    found.sort(key=lambda pair: pair[0].order)
    return found[-limit:] if limit else found, sources.problems()


def _back_to(source: Source, query: Query, since: float | None) -> Iterator[TimelineEntry]:
    older = 0
    for entry in source.before(source.end, query):
        if since is None or (entry.order >= since and not (entry.gist and entry.gist.time is None)):
            yield entry
        elif entry.order < since - DAY or (entry.order < since and (older := older + 1) > _SLACK):
            return
