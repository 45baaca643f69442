"""Goes through any number of calls in the order of their times, in little memory."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import islice

from sofagent_tui.core.calls.records import Record, with_numbers
from sofagent_tui.core.calls.searching import Query
from sofagent_tui.core.store import Store

_CALLS_AT_ONCE, _BYTES_AT_ONCE = 500, 1 << 20


def in_order(store: Store, words: str, limit: int) -> tuple[int, Iterator[tuple[Record, int]]]:
    """The newest `limit` calls that mention each of `words`: how many, and each with its size, oldest first.

    Calls are stored in nearly the order of their times, but not quite. So their numbers are sorted in a
    temporary database, which SQLite moves to a nameless file if it grows.
    """
    order = sqlite3.connect("", check_same_thread=False)
    order.execute("CREATE TABLE hits (at REAL, seq INTEGER)")
    hits = islice(Query(store, words).hits(), None if limit < 0 else limit)
    sql = "INSERT INTO hits (at, seq) VALUES (?, ?)"
    return order.executemany(sql, ((hit["asked_at"], hit["seq"]) for hit in hits)).rowcount, _read(
        store, order
    )


def _read(store: Store, order: sqlite3.Connection) -> Iterator[tuple[Record, int]]:
    """No read of the store stays open while the caller, who may be waiting for a pager, has the turn."""
    with closing(order):
        numbers = order.execute("SELECT seq FROM hits ORDER BY at, seq")
        while rest := [seq for (seq,) in numbers.fetchmany(_CALLS_AT_ONCE)]:
            while rest and (page := with_numbers(store, rest, _BYTES_AT_ONCE)):
                yield from page
                rest = rest[rest.index(page[-1][0].seq) + 1 :]
