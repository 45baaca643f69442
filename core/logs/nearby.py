"""Finds the records of the timeline that are close to a moment."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import islice, takewhile

from sofagent_tui.core.base.times import MINUTE
from sofagent_tui.core.logs.entries import Query, SourceKind, TimelineEntry
from sofagent_tui.core.logs.sources import Sources
from sofagent_tui.core.logs.window import cursor_at
from sofagent_tui.core.store.services import Services

NEAR = 5 * MINUTE
_MOST_EACH_WAY = 200


def around(
    services: Services, moment: float, kinds: Collection[SourceKind]
) -> Iterator[tuple[SourceKind, TimelineEntry]]:
    """The records of these kinds within `NEAR` of a moment, without those that give no time."""
    sources = Sources(services, kinds)
    sources.look()
    cursor = cursor_at(sources.current, TimelineEntry("", -1, moment, None))
    for source in sources.current:
        for read in source.before, source.after:
            close = takewhile(lambda e: abs(e.order - moment) <= NEAR, read(cursor[source.name], Query()))
            for entry in islice(close, _MOST_EACH_WAY):
                if entry.gist and entry.gist.time is not None:
                    yield source.kind, entry
