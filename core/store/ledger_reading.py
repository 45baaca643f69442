"""Reads the ledger, for those who check it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from sqlite3 import Row

from sofagent_tui.core.store import Store

SIGNED_FIELDS = "seq", "at", "kind", "subject", "who", "body"
_SELECT = f"SELECT {', '.join(SIGNED_FIELDS)}, mac FROM ledger"
_PAGE = 200


class LedgerEntries:
    """The ledger as far as it goes now, read a page at a time: it only ever grows."""

    def __init__(self, store: Store) -> None:
        self._store = store
        [extent] = store.rows("SELECT COUNT(*), COALESCE(MIN(seq), 1), COALESCE(MAX(seq), 0) FROM ledger")
        self.count, self.first, self.last = map(int, extent)

    def __iter__(self) -> Iterator[Row]:
        sql, first = f"{_SELECT} WHERE seq BETWEEN ? AND ? ORDER BY seq LIMIT ?", self.first
        while first <= self.last and (page := self._store.rows(sql, (first, self.last, _PAGE))):
            yield from page
            first = page[-1]["seq"] + 1


def entry_at(store: Store, seq: int) -> Row | None:
    """The entry with this number, if it is there."""
    return next(iter(store.rows(f"{_SELECT} WHERE seq = ?", (seq,))), None)


def count_before(store: Store, seq: int) -> int:
    """How many entries come before this number."""
    return int(store.value("SELECT COUNT(*) FROM ledger WHERE seq < ?", (seq,)))


def subjects_query(kinds: Sequence[str]) -> str:
    """A subquery for the subjects of entries of these kinds, which the caller passes as its parameters.

    A table's owner puts it in a query of its own, which then sees rows and entries at one moment.
    """
    return f"SELECT subject FROM ledger WHERE kind IN ({', '.join('?' for _kind in kinds)})"
