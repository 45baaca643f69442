"""Reads the ledger, for those who check it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from sqlite3 import Row

from sofagent_tui.core.store import Store

SIGNED_FIELDS = "seq", "at", "kind", "subject", "who", "body"
_SELECT = f"SELECT {', '.join(SIGNED_FIELDS)}, mac FROM ledger"
_PAGE = 200
BEFORE_ALL = -(1 << 63)
"""Lower than the number of any row."""


class LedgerEntries:
    """The ledger as far as it goes now, read a page at a time: it only ever grows."""

    def __init__(self, store: Store, after: int = BEFORE_ALL, skipped: int = 0) -> None:
        """Only the entries `after` a number are read. The `skipped` ones up to it are still counted."""
        self._store, self._after = store, after
        [extent] = store.rows(
            "SELECT COUNT(*) + ?, COALESCE((SELECT MIN(seq) FROM ledger), 1),"
            " COALESCE((SELECT MAX(seq) FROM ledger), 0) FROM ledger WHERE seq > ?",
            (skipped, after),
        )
        self.count, self.first, self.last = map(int, extent)

    def __iter__(self) -> Iterator[Row]:
        sql, first = f"{_SELECT} WHERE seq BETWEEN ? AND ? ORDER BY seq LIMIT ?", self._after + 1
        while first <= self.last and (page := self._store.rows(sql, (first, self.last, _PAGE))):
            yield from page
            first = page[-1]["seq"] + 1


def entry_at(store: Store, seq: int) -> Row | None:
    """The entry with this number, if it is there."""
    return next(iter(store.rows(f"{_SELECT} WHERE seq = ?", (seq,))), None)


def entries_about(store: Store, kinds: Sequence[str], subject: str) -> list[Row]:
    sql = f"{_SELECT} WHERE kind IN ({', '.join('?' for _kind in kinds)}) AND subject = ?"
    return store.rows(sql, (*kinds, subject))


def count_before(store: Store, seq: int) -> int:
    """How many entries come before this number."""
    return int(store.value("SELECT COUNT(*) FROM ledger WHERE seq < ?", (seq,)))


def no_entry_about(column: str, kinds: Sequence[str]) -> str:
    """SQL for: no entry of these kinds, which the caller passes as parameters, has `column` as its subject.

    A table's owner puts it in a query of its own, which then sees rows and entries at one moment.
    """
    among = ", ".join("?" for _kind in kinds)
    return f"NOT EXISTS (SELECT 1 FROM ledger WHERE kind IN ({among}) AND subject = {column})"
