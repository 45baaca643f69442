"""Brings a store to the newest format, or lets a reader see an older one as if it had been.

`schema/N/*.sql`, in the order of their names, take a store from format N-1 to N. A released folder never
changes. A file may add tables, indexes and columns, and rename columns. It must not drop or reorder columns,
since `present_as` matches them by position, nor rename one that a waiting hook still uses.
"""

from __future__ import annotations

import contextlib
import fcntl
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from sofagent_tui.core.base.secrets import mask
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.files.writing import put_in_place, write_atomic

SCHEMA = Path(__file__).with_name("schema")
LOCK_FILE = "upgrade.lock"


def format_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA main.user_version").fetchone()[0])


def upgrade(db: sqlite3.Connection, home: Home, target: int) -> None:
    """Copies the store, then migrates it. Of many processes that try at once, one does it.

    The others wait on a file lock, which has no busy time-out and which a kill releases.
    """
    with open(os.open(home.path(LOCK_FILE), os.O_WRONLY | os.O_CREAT, 0o600), "wb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        found = format_of(db)
        if 0 < found < target:
            _keep_copy(db, home, found)
        if found < target:
            migrate(db, target)


def migrate(db: sqlite3.Connection, target: int) -> None:
    """Runs every step up to the format `target`, in one transaction."""
    db.execute("BEGIN IMMEDIATE")
    try:
        for number in range(format_of(db) + 1, target + 1):
            for file in sorted((SCHEMA / str(number)).glob("*.sql")):
                for statement in _statements(file.read_text(encoding="utf-8")):
                    db.execute(statement)
            db.execute(f"PRAGMA user_version = {number}")
        db.commit()
    finally:
        db.rollback()


@contextlib.contextmanager
def empty_store(target: int) -> Iterator[sqlite3.Connection]:
    """A store of the format `target`, in memory."""
    with contextlib.closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        migrate(db, target)
        yield db


def present_as(db: sqlite3.Connection, target: int) -> None:
    """Makes an older store read like one of the format `target`, without writing to it.

    Temporary views hide the tables that differ. An added column has its default, and an added table is empty.
    """
    db.execute("PRAGMA temp_store = MEMORY")
    with empty_store(format_of(db)) as old, empty_store(target) as new:
        for (table,) in new.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            before, after = _columns(old, table), _columns(new, table)
            if before == after or table.startswith("sqlite_"):
                continue
            values = [f'"{name}"' for name in before] + list(after.values())[len(before) :]
            columns = ", ".join(f'{value} AS "{name}"' for value, name in zip(values, after, strict=True))
            source = f'FROM main."{table}"' if before else "WHERE 0"
            db.execute(f'CREATE TEMP VIEW "{table}" AS SELECT {columns} {source}')


def _columns(db: sqlite3.Connection, table: str) -> dict[str, str]:
    """Each column's default as SQL, in the table's order."""
    return dict(db.execute("SELECT name, coalesce(dflt_value, 'NULL') FROM pragma_table_info(?)", (table,)))


def _keep_copy(db: sqlite3.Connection, home: Home, found: int) -> None:
    """Saves the store and the ledger's head in `format-N/`. Writers are not held up meanwhile."""
    folder = Path(home.make(f"format-{found}"))
    # The head first: it may lag behind the ledger, but one that is ahead means a cut tail.
    with contextlib.suppress(FileNotFoundError):
        write_atomic(folder / "ledger.head", Path(home.path("ledger.head")).read_bytes(), 0o600)
    draft = folder / ".store.db.new"
    _remove_with_side_files(draft)
    draft.touch(0o600)
    try:
        with contextlib.closing(sqlite3.connect(draft, isolation_level=None)) as copy:
            db.backup(copy)
            # A parked call is stored unmasked until it is answered, which in the copy it never is.
            copy.execute("PRAGMA secure_delete = ON")
            copy.create_function("mask", 1, mask)
            copy.execute(
                "UPDATE calls SET input = '{}', summary = mask(summary), reason = '\"\"', reads = '[]',"
                " writes = '[]' WHERE state = 'parked'"
            )
        put_in_place(str(draft), str(folder / "store.db"))
    finally:
        _remove_with_side_files(draft)


def _remove_with_side_files(database: Path) -> None:
    for ending in "", "-journal", "-wal", "-shm":
        Path(f"{database}{ending}").unlink(missing_ok=True)


def _statements(script: str) -> Iterator[str]:
    """Splits a script into statements, since `executescript` would commit the open transaction."""
    statement = ""
    for piece in f"{script}\n".split(";"):
        statement += piece + ";"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement.removesuffix(";")
