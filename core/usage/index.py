"""The index of what the transcripts have used: opening it, and asking it. `indexing` fills it.

It holds numbers, and is only a cache: if it is deleted, damaged or outdated, it is made again. It is a file
of its own, so that reading gigabytes of transcripts never holds the lock for which the gate's calls wait.
"""

import contextlib
import json
import os
import sqlite3
import threading
import weakref
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.files.reading import read_text
from sofagent_tui.core.files.writing import descriptor_of
from sofagent_tui.core.store import BUSY_SECONDS, Store, storable
from sofagent_tui.core.usage import prices
from sofagent_tui.core.vendors.transcript import Progress, Tokens

FILE = "usage.db"
FORMAT = 2
"""Raise it whenever the tables change, or a reader counts differently."""
QUARTER = 900
PER_DOLLAR = 10**9
_DAMAGED = ("SQLITE_CORRUPT", "SQLITE_NOTADB")
_in_memory: "weakref.WeakKeyDictionary[Store, sqlite3.Connection]" = weakref.WeakKeyDictionary()
_memory_lock = threading.RLock()


class Total(NamedTuple):
    """What one model used in one session, folder and quarter of an hour."""

    vendor: str
    session: str
    folder: str
    model: str
    at: float
    tokens: Tokens
    list_cost: float | None


@contextlib.contextmanager
def opened(store: Store) -> Iterator["Index"]:
    """The index in our folder. In read-only mode, a copy in memory that lasts as long as `store`."""
    path = store.home.path(FILE)
    try:
        if store.read_only:
            with _memory_lock:
                if store not in _in_memory:
                    _in_memory[store] = _copy_of(path)
                yield Index(_in_memory[store])
        else:
            store.home.make()
            with contextlib.closing(_connect(path)) as db:
                yield Index(db)
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorname", "").startswith(_DAMAGED) and not store.read_only:
            _remove(path)
        raise FileError(path, say("the index of usage cannot be used: {cause}", cause=str(error))) from None


def _version() -> int:
    return zlib.crc32(f"{FORMAT} {prices.edition()}".encode()) >> 1


def _is_current(db: sqlite3.Connection) -> bool:
    try:
        return bool(db.execute("PRAGMA user_version").fetchone()[0] == _version())
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname.startswith(_DAMAGED):
            return False
        raise


def _create_tables(db: sqlite3.Connection) -> None:
    tables = read_text(os.path.join(os.path.dirname(__file__), "index.sql"))
    # Replies are written all over the file, and small pages keep the journal of that small.
    db.executescript(f"PRAGMA page_size = 1024; BEGIN; {tables} PRAGMA user_version = {_version()}; COMMIT")


def _connect(path: str) -> sqlite3.Connection:
    import fcntl

    with descriptor_of(os.path.dirname(path)) as folder:
        fcntl.flock(folder, fcntl.LOCK_EX)
        if os.path.exists(path):
            if _is_current(db := _open(path)):
                db.execute("PRAGMA synchronous = OFF")
                return db
            db.close()
        _remove(path)
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
        db = _open(path)
        db.execute("PRAGMA synchronous = OFF")
        _create_tables(db)
        return db


def _open(path: str) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)


def _copy_of(path: str) -> sqlite3.Connection:
    from urllib.parse import quote

    address, memory = f"file:{quote(os.fsencode(path))}?mode=ro", _open(":memory:")
    # Without a copy, the transcripts are only read from their start.
    with contextlib.suppress(sqlite3.Error), contextlib.closing(sqlite3.connect(address, uri=True)) as db:
        if _is_current(db):
            db.backup(memory)
            return memory
    memory = _open(":memory:")
    _create_tables(memory)
    return memory


def _remove(path: str) -> None:
    for each in path, path + "-journal":
        with contextlib.suppress(FileNotFoundError):
            os.unlink(each)


class Index:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self._cards: dict[tuple[str, str], prices.Card | None] = {}

    def card(self, model: str, variant: str = "") -> prices.Card | None:
        """A model's list prices, or None if it has none."""
        if (model, variant) not in self._cards:
            key = storable(model), storable(variant)
            row = self.db.execute("SELECT card FROM cards WHERE model = ? AND variant = ?", key).fetchone()
            if row is None:
                row = (prices.look_up(*key) if model else "null",)
                self.db.execute(
                    "INSERT OR IGNORE INTO cards (model, variant, card) VALUES (?, ?, ?)", (*key, *row)
                )
            found = json.loads(row[0])
            self._cards[model, variant] = prices.Card(**found) if found else None
        return self._cards[model, variant]

    def totals(self, since: float = 0, session: tuple[str, str] | None = None) -> Iterator[Total]:
        """What was used since a time, by all or by one vendor's session."""
        where, values = (
            ("vendor = ? AND session = ?", tuple(map(storable, session))) if session else ("1", ())
        )
        first = -(-max(since, 0) // QUARTER)
        # The quarter in which `since` falls counts only in part, so its replies are taken one by one.
        rows = self.db.execute(
            "SELECT vendor, session, folder, model, quarter, input, output, cache_read, cache_write, cost"
            f" FROM totals WHERE replies AND quarter >= ? AND {where} UNION ALL"
            " SELECT vendor, session, folder, model, quarter, r.input, r.output, r.cache_read, r.cache_write,"
            " r.cost FROM replies AS r CROSS JOIN totals ON totals.id = r.total"
            f" WHERE at >= ? AND at < ? AND {where}",
            (first, *values, since, first * QUARTER, *values),
        ).fetchall()
        for vendor, name, folder, model, quarter, *tokens, cost in rows:
            dollars = None if cost is None else cost / PER_DOLLAR
            yield Total(vendor, name, folder, model, quarter * QUARTER, Tokens(*tokens), dollars)

    def session_in(self, path: str) -> str | None:
        """The session whose transcript this is, once it has been read."""
        row = self.db.execute("SELECT session FROM files WHERE path = ?", (os.fsencode(path),)).fetchone()
        return row[0] if row else None

    def progress_of(self, vendor: str, session: str) -> list[tuple[str, Progress]]:
        """Each of a session's files and what is known of it, in the order in which they were found."""
        sql = "SELECT path, progress FROM files WHERE vendor = ? AND session = ? ORDER BY id"
        rows = self.db.execute(sql, (vendor, storable(session))).fetchall()
        return [(os.fsdecode(path), Progress(**json.loads(progress))) for path, progress in rows]
