"""The history of calls: the gate's own, and those in sofagent's queues."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from sofagent_tui.core.calls import listing, searching
from sofagent_tui.core.calls.records import Record
from sofagent_tui.core.node.inbox import SofagentQueues, swept
from sofagent_tui.core.store.services import Services

_SEARCHES_KEPT = 3
_PAGE_CALLS, _PAGE_BYTES = 500, 1 << 20


class HistoryPage(NamedTuple):
    records: list[Record]
    total: int
    """On all pages together."""
    last: bool


class History:
    """Remembers its latest searches, so that one which is repeated reads only what has changed."""

    def __init__(self) -> None:
        self._found: dict[object, searching.Found] = {}
        self._listed: Iterator[tuple[Record, int]] = iter(())
        self._total = 0

    def search(
        self, services: Services, sofagent: SofagentQueues, words: str, limit: int, passed: bool
    ) -> list[Record]:
        """Every call, oldest first, or the newest `limit` in which each of `words` is found."""
        asked = words, limit, passed
        found = searching.search(services.store, words, limit, passed, self._found.get(asked))
        # Several threads may search at once, so the mapping is replaced and never changed.
        others = [each for each in self._found.items() if each[0] != asked]
        self._found = dict([(asked, found), *others][:_SEARCHES_KEPT])
        gated = [swept(services, record) for record in found.records]
        return sorted([*gated, *_foreign(sofagent, words)], key=_time)

    def begin_listing(self, services: Services, sofagent: SofagentQueues, words: str, limit: int) -> None:
        """Prepares the same calls for `next_page`."""
        foreign = sorted(_foreign(sofagent, words), key=_time)
        count, gated = listing.in_order(services.store, words, limit)
        self._total = count + len(foreign)
        self._listed = heapq.merge(
            ((swept(services, record), size) for record, size in gated),
            ((record, 0) for record in foreign),
            key=lambda each: _time(each[0]),
        )

    def next_page(self) -> HistoryPage:
        records, room = [], _PAGE_BYTES
        for record, size in islice(self._listed, _PAGE_CALLS):
            records.append(record)
            if (room := room - size) <= 0:
                break
        return HistoryPage(records, self._total, room > 0 and len(records) < _PAGE_CALLS)


def _foreign(sofagent: SofagentQueues, words: str) -> list[Record]:
    return [record for record in sofagent.records if searching.mentions(record, words)]


def _time(record: Record) -> float:
    return record.asked_at
