"""The store: one SQLite file in which the gate, the panels and the commands meet.

`migrations` makes its tables, and is imported only when needed, since the hook starts before every call.
"""

from __future__ import annotations

import contextlib
import errno
import os
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from types import SimpleNamespace
from typing import Any

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError, UserError
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.files.reading import stamp

VERSION = 2
BUSY_SECONDS = 10
CACHE_KB = 256
WAL_LIMIT = 4 << 20
"""The size at which the write-ahead log is copied into the store, and starts again."""


class _Connection(sqlite3.Connection):
    identity: object
    """The state of the file for which this connection was made."""
    older_format: int | None = None
    """Set while a reader sees an older store through views, which an upgrade makes wrong."""
    afterwards: list[Callable[[], None]]
    held: contextlib.ExitStack
    erasing = False
    """Whether the last transaction has replaced a secret."""


class Store:
    """Safe to share between threads: each has its own connection. Reading never creates the file."""

    def __init__(self, home: Home, read_only: bool = False, one_thread: bool = False) -> None:
        """A store for `one_thread` must not be shared. It spares the hook the loading of `threading`."""
        self.home, self.read_only = home, read_only
        self.path = home.path("store.db")
        self.writers: list[object] = []
        """Has an entry for each thread of this process that holds the write lock, or waits for it."""
        self._beside_writers = False
        self._thread: Any = SimpleNamespace()
        if not one_thread:
            import threading

            self._thread = threading.local()

    def reader(self) -> Store:
        """A read-only store for use beside this one, in the same process."""
        other = Store(self.home, read_only=True)
        other._beside_writers = self._beside_writers or not self.read_only
        return other

    def rows(self, sql: str, values: Sequence[object] = ()) -> list[sqlite3.Row]:
        # A reader that may not touch the side files fails while a writer is making or removing them.
        for pause in (0.005, 0.02, 0.1) if self.read_only else ():
            try:
                return self._connection().execute(sql, values).fetchall()
            except (sqlite3.OperationalError, FileError):
                time.sleep(pause)
        return self._connection().execute(sql, values).fetchall()

    def each(self, sql: str, values: Sequence[object] = ()) -> Iterator[sqlite3.Row]:
        """The rows one at a time, for a query that may have many. It may be left before its end."""
        self.rows("PRAGMA schema_version")
        with contextlib.closing(self._connection().execute(sql, values)) as cursor:
            yield from cursor

    def value(self, sql: str, values: Sequence[object] = ()) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, values)
        return rows[0][0] if rows else None

    def stamp(self) -> object:
        """Differs after every commit made outside this thread."""
        version = self.value("PRAGMA data_version")
        return self._thread.db.identity, self._thread.db.older_format, version

    def witness(self) -> str:
        """Names the file, if it has the newest format. Only that keeps a record of its `changes`."""
        db = self._connection()
        return "" if db.identity is None or db.older_format else str(os.stat(self.path).st_ino)

    def require_writable(self) -> None:
        if self.read_only:
            raise UserError(say("Read-only mode: nothing can be changed."))

    @contextlib.contextmanager
    def writing(self, durable: bool = True) -> Iterator[sqlite3.Connection]:
        """One transaction, holding the write lock from the start. A nested one joins the outer.

        One that is not `durable` survives a kill, but perhaps not a power cut.
        """
        self.writers.append(self)
        try:
            yield from self._transaction(durable)
        finally:
            self.writers.pop()

    def _transaction(self, durable: bool) -> Iterator[sqlite3.Connection]:
        self.require_writable()
        try:
            db = self._connection(create=True)
            if db.in_transaction:
                yield db
                return
            db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            with contextlib.ExitStack() as db.held:
                db.execute("BEGIN IMMEDIATE")
                db.afterwards, db.erasing = [], False
                afterwards = db.afterwards
                try:
                    if durable:
                        from sofagent_tui.core.store.file_commit import finish_pending_file

                        finish_pending_file(db)
                    yield db
                    db.commit()
                finally:
                    db.rollback()
                erasing = db.erasing
                for step in afterwards:
                    step()
        except sqlite3.OperationalError as error:
            raise self._unusable(error) from None
        # The change is committed and stands, even if this fails. A later writer then tries again.
        with contextlib.suppress(sqlite3.Error, OSError):
            if erasing or durable:
                self.finish_erasing(pauses=(0.01, 0.03, 0.06) if erasing else ())
            if os.stat(self.path + "-wal").st_size > WAL_LIMIT:
                from sofagent_tui.core.store import write_ahead_log

                with _impatient(db):
                    write_ahead_log.checkpoint(db, self._address("mode=rw"))

    def erase_old_versions(self) -> None:
        """Has what the open transaction replaces removed from the store's files, once it is committed."""
        from sofagent_tui.core.store import write_ahead_log

        db = self._connection()
        write_ahead_log.mark_for_erasing(db)
        db.erasing = True

    def finish_erasing(self, pauses: Sequence[float] = ()) -> None:
        """Does the erasing that is still due. If a reader is in the way, it tries again after each pause."""
        from sofagent_tui.core.store import write_ahead_log

        if self.read_only:
            return
        db, address = self._connection(), self._address("mode=rw")
        for pause in 0, *pauses:
            if not write_ahead_log.needs_erasing(db):
                return
            time.sleep(pause)
            with contextlib.suppress(sqlite3.Error, OSError), _impatient(db):
                if write_ahead_log.erase(db, address, self.path + "-wal"):
                    return

    def after_commit(self, step: Callable[[], None]) -> None:
        """Runs `step` once the open transaction has been committed, and not otherwise."""
        self._connection().afterwards.append(step)

    def hold(self, resource: contextlib.AbstractContextManager[Any]) -> None:
        """Keeps `resource` until the open transaction, and what follows its commit, is over."""
        self._connection().held.enter_context(resource)

    def close(self) -> None:
        if db := self._thread.__dict__.pop("db", None):
            db.close()

    def _connection(self, create: bool = False) -> _Connection:
        db: _Connection | None = getattr(self._thread, "db", None)
        if db and db.in_transaction:
            return db
        if create and not os.path.exists(self.path):
            self.home.make()
            self._create()
        identity = self._identity()
        if db is None or db.identity != identity or _was_upgraded(db):
            self.close()
            db = self._thread.db = self._open(identity)
        return db

    def _create(self) -> None:
        """Builds the store aside and moves it into place, so that nobody ever sees half of one."""
        import fcntl

        from sofagent_tui.core.files.writing import descriptor_of, put_in_place
        from sofagent_tui.core.store.migrations import migrate

        with descriptor_of(self.home.folder) as folder:
            fcntl.flock(folder, fcntl.LOCK_EX)
            if os.path.exists(self.path):
                return
            draft = self.home.path(".store.db.new")
            # SQLite would play the log of a deleted store into the new one.
            _remove(self.path + "-wal", self.path + "-shm")
            drafts = [draft + ending for ending in ("", "-journal", "-wal", "-shm")]
            _remove(*drafts)
            os.close(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
            try:
                with contextlib.closing(sqlite3.connect(draft, isolation_level=None)) as db:
                    migrate(db, VERSION)
                    db.execute("PRAGMA journal_mode = WAL").fetchall()
                put_in_place(draft, self.path)
            finally:
                _remove(*drafts)

    def _identity(self) -> tuple[object, ...] | None:
        try:
            inode = os.stat(self.path).st_ino
        except FileNotFoundError:
            return None
        # Even a read-only connection would leave SQLite's side files behind. Where there are none, nobody
        # has the store open, and it is read as a still picture that is taken again when it changes.
        if not self.read_only:
            return "mode=rw", inode
        if not os.path.exists(self.path + "-wal"):
            return "immutable=1", stamp(self.path)
        if self._beside_writers:  # A process maps the log's index once. Read-only, it would stop them.
            return "mode=ro", inode
        # A reader would otherwise mark its place in the log's index, or rebuild one that a kill left behind.
        return "mode=ro&readonly_shm=1" if os.path.exists(self.path + "-shm") else "mode=ro", inode

    def _address(self, options: object) -> str:
        return file_address(self.path, options)

    def _open(self, identity: tuple[object, ...] | None) -> _Connection:
        address = self._address(identity[0]) if identity else ":memory:"
        try:
            db = sqlite3.connect(
                address, timeout=BUSY_SECONDS, isolation_level=None, factory=_Connection, uri=True
            )
            db.row_factory, db.identity = sqlite3.Row, identity
            # `write_ahead_log` says why SQLite must not checkpoint by itself.
            db.execute("PRAGMA wal_autocheckpoint = 0")
            if (version := _version(db)) > VERSION:
                message = say(
                    "written by a newer sofagent-tui (format {found}; this one reads up to {known}): upgrade",
                    found=version,
                    known=VERSION,
                )
                raise FileError(self.path, message)
            if version < VERSION:
                self._catch_up(db, version)
            # Masked secrets must not stay behind in free pages.
            db.execute("PRAGMA secure_delete = ON")
            # A panel has a connection in each of a dozen threads, and the system caches the file anyway.
            db.execute(f"PRAGMA cache_size = -{CACHE_KB}")
            # When the log starts again, nothing of the old one stays in its file.
            db.execute("PRAGMA journal_size_limit = 0")
        except sqlite3.Error as error:
            raise self._unusable(error) from None
        return db

    def _catch_up(self, db: _Connection, version: int) -> None:
        """Gives the connection the tables of the newest format."""
        from sofagent_tui.core.store import migrations

        if db.identity is None:
            migrations.migrate(db, VERSION)
        elif self.read_only:
            migrations.present_as(db, VERSION)
            db.older_format = version
        else:
            migrations.upgrade(db, self.home, VERSION)

    def _unusable(self, error: sqlite3.Error) -> FileError:
        """SQLite says "disk I/O error" or "unable to open" for a disk that is only full or read-only."""
        cause, name = str(error), getattr(error, "sqlite_errorname", "")
        if name.startswith(("SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_FULL")):
            with contextlib.suppress(OSError):
                disk = os.statvfs(self.home.folder)
                if disk.f_flag & os.ST_RDONLY:
                    cause = os.strerror(errno.EROFS)
                elif disk.f_bavail * disk.f_frsize < 1 << 20 or disk.f_files and not disk.f_favail:
                    cause = os.strerror(errno.ENOSPC)
        return FileError(self.path, say("the store cannot be used: {cause}", cause=cause))


@contextlib.contextmanager
def _impatient(db: sqlite3.Connection) -> Iterator[None]:
    """For housekeeping, which gives way to another writer and does not wait long for it."""
    db.execute("PRAGMA busy_timeout = 50")
    try:
        yield
    finally:
        db.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")


def file_address(path: str, options: object) -> str:
    """The URI by which SQLite opens a file with some options."""
    quoted = path.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
    return f"file:{quoted}?{options}"


def _remove(*paths: str) -> None:
    for path in filter(os.path.lexists, paths):
        os.unlink(path)


def _version(db: sqlite3.Connection) -> int:
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            return int(db.execute("PRAGMA user_version").fetchone()[0])
        except sqlite3.OperationalError as error:
            # SQLite does not wait by itself while another process recovers or removes the log.
            if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                raise
            time.sleep(0.005)


def _was_upgraded(db: _Connection) -> bool:
    return db.older_format is not None and db.older_format != _version(db)


def storable(text: str) -> str:
    """SQLite refuses lone surrogates, which outside text can hold. They become escapes."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()
