"""Copies SQLite's write-ahead log into the store, which SQLite calls a checkpoint, and empties the log.

We do that in place of SQLite for two reasons. Earlier versions of a row stay in the log and in the store's
file until then, so a secret that has just been masked is still there. And up to SQLite 3.51.2, a checkpoint
can lose data if another connection starts the log again at that very moment (sqlite.org/wal.html, "The
WAL-Reset Bug"). Only a writer starts the log again, so each checkpoint here runs under the write lock.
`wal_checkpoint(TRUNCATE)` would not do: if it cannot get that lock, it goes on without.
"""

from __future__ import annotations

import contextlib
import os
import sqlite3
from collections.abc import Iterator

ERASE = "erase the log"
"""The fact that is set while masked secrets may still stand in the files."""
_HEADER_BYTES = 32


def checkpoint(db: sqlite3.Connection, address: str) -> bool:
    """Copies the log into the store, and returns whether readers let all of it be copied.

    The next write then starts the log again, and cuts off the rest of its file.
    """
    with _write_lock(db):
        return _copy(address)


def erase(db: sqlite3.Connection, address: str, log: str) -> bool:
    """Removes the earlier versions of all rows from the files, and returns whether readers let it."""
    with _write_lock(db):
        mark, copied, header = _mark(db), _copy(address), _header(log)
    if not copied:
        return False
    with _write_lock(db):
        # This write starts the log again. A mark that was set since the copy stays for the next turn.
        db.execute("DELETE FROM facts WHERE name = ? AND value = ?", (ERASE, mark))
    if header and _header(log) == header:
        # A reader was still in the log, so the write was only appended.
        with _write_lock(db):
            mark_for_erasing(db)
    return not needs_erasing(db)


def mark_for_erasing(db: sqlite3.Connection) -> None:
    db.execute("INSERT OR REPLACE INTO facts (name, value) VALUES (?, ?)", (ERASE, os.urandom(4).hex()))


def needs_erasing(db: sqlite3.Connection) -> bool:
    return _mark(db) is not None


def _mark(db: sqlite3.Connection) -> str | None:
    rows = db.execute("SELECT value FROM facts WHERE name = ?", (ERASE,)).fetchall()
    return str(rows[0][0]) if rows else None


@contextlib.contextmanager
def _write_lock(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    try:
        yield
        db.commit()
    finally:
        db.rollback()


def _copy(address: str) -> bool:
    """A connection that holds the write lock may not checkpoint, so a second one does."""
    with contextlib.closing(sqlite3.connect(address, timeout=0, uri=True)) as other:
        [(busy, frames, copied)] = other.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
    return not busy and frames == copied


def _header(log: str) -> bytes:
    """The start of the log, which differs each time that the log starts again."""
    with open(log, "rb") as file:
        return file.read(_HEADER_BYTES)
