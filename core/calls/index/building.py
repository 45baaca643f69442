"""Makes the parts of the index that are missing or out of date. It runs as a program of its own."""

from __future__ import annotations

import fcntl
import os
import sys
import time
from contextlib import closing

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import cause
from sofagent_tui.core.base.times import DAY
from sofagent_tui.core.calls import index, texts
from sofagent_tui.core.calls.index import FOLDER, LOCK_FILE, parts
from sofagent_tui.core.calls.index.parts import Part
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.files.writing import write_atomic
from sofagent_tui.core.store import Store, changes
from sofagent_tui.core.store.notices import add_notice

_ROWS_AT_ONCE = 256
"""A long read would keep a masked secret from being erased from the store's files."""


def update(store: Store) -> None:
    """Brings the index up to date, newest calls first. Another process that is at it is left to it."""
    folder = store.home.make(FOLDER)
    with open(os.open(os.path.join(folder, LOCK_FILE), os.O_WRONLY | os.O_CREAT, 0o600), "wb") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return
        _tidy(store)
        while _one_round(store):
            _tidy(store)


def _one_round(store: Store) -> bool:
    """Makes each part that is due, and returns whether there was one."""
    now = changes.position(store)
    known, changed = parts.coverage(store, index.PART_SIZE)
    due = []
    for first in ranges(store):
        part, last = known.get(first), min(first + index.PART_SIZE - 1, now.call)
        if (
            part is None
            or not parts.is_readable(store, part)
            or _lags(store, part, last, changed.get(first, set()))
        ):
            due.append((first, last))
    for first, last in due:
        _make(store, first, last, now)
    with store.writing(durable=False) as db:
        for first in known.keys() - changed.keys():
            db.execute("UPDATE index_parts SET as_of = max(as_of, ?) WHERE first = ?", (now.change, first))
        for first in changed.keys() - set(ranges(store)):
            db.execute("DELETE FROM index_parts WHERE first = ?", (first,))
    return bool(due)


def ranges(store: Store) -> list[int]:
    """The first number of each range that has calls, newest first."""
    firsts: list[int] = []
    while seq := store.value(
        "SELECT max(seq) FROM calls WHERE seq < ?", (firsts[-1] if firsts else 1 << 62,)
    ):
        firsts.append(seq - seq % index.PART_SIZE)
    return firsts


def _lags(store: Store, part: Part, last: int, changed: set[int]) -> bool:
    """Whether a part is to be made again. The newest may lag a little, or busy agents would keep us at it."""
    if last == part.first + index.PART_SIZE - 1:
        return last > part.last or bool(changed)
    removed = any(not store.value("SELECT 1 FROM calls WHERE seq = ?", (seq,)) for seq in changed)
    return removed or last - part.last + len(changed) >= index.MOST_BEHIND


def _make(store: Store, first: int, last: int, now: changes.Position) -> None:
    sql = f"SELECT {texts.COLUMNS} FROM calls WHERE seq BETWEEN ? AND ? AND state != 'parked' ORDER BY seq"
    calls = (
        (row["seq"], texts.of_row(row), row["state"] == "passed")
        for start in range(first, last + 1, _ROWS_AT_ONCE)
        for row in store.each(sql, (start, min(last, start + _ROWS_AT_ONCE - 1)))
    )
    # The store names the file, so a store that was replaced or restored trusts no part that is not its own.
    name, contents = f"{first}-{os.urandom(6).hex()}.db", parts.contents(calls)
    if store.witness() != now.witness:
        raise FileNotFoundError(store.path)
    write_atomic(store.home.path(FOLDER, name), contents, 0o600)
    with store.writing(durable=False) as db:
        sql = "INSERT OR REPLACE INTO index_parts (first, last, as_of, file) VALUES (?, ?, ?, ?)"
        db.execute(sql, (first, last, now.change, name))


def _tidy(store: Store) -> None:
    """Deletes the files that are no parts, and only then the changes that every part has taken in."""
    rows = store.rows("SELECT file, as_of FROM index_parts")
    for name in set(os.listdir(store.home.path(FOLDER))) - {LOCK_FILE, *(row["file"] for row in rows)}:
        os.unlink(store.home.path(FOLDER, name))
    changes.forget(store, min((row["as_of"] for row in rows), default=sys.maxsize))


def main(folder: str, settings: str) -> None:
    os.nice(10)
    with closing(Store(Home(folder, settings))) as store:
        try:
            if store.witness():
                update(store)
        except Exception as error:
            if store.witness():
                text = say(
                    "The history could not be indexed, so searches are slow: {cause}", cause=cause(error)
                )
                add_notice(store, time.time(), "warn", "store", text, f"indexing {time.time() // DAY}")


if __name__ == "__main__":
    main(*sys.argv[1:])
