"""Replaces a file that agents append to, without losing an append.

An agent that opened the file before the rename writes to the old one, perhaps much later. So we keep a
hard link to the old file, and carry whatever arrives there over to the new one: at once, and again each
time that think.md is read or changed. The store notes each move beforehand, so a kill repeats none.
"""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Callable
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, FileError
from sofagent_tui.core.base.times import DAY, MINUTE
from sofagent_tui.core.files.reading import open_regular
from sofagent_tui.core.files.writing import Staged
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.think.disk import append, has_writer, read_from, read_whole

LINGER = 2.0
"""How many seconds a save waits for those who still have the old file open."""
_BLIND_LINGER = 0.2
# How long a link stays, by `has_writer`. Even with no writer, one may be in the middle of opening it.
_KEPT_FOR = {False: MINUTE, None: 7 * DAY, True: 365 * DAY}


class Replaced(NamedTuple):
    """An old file that we have replaced, and how much of it is carried over to the new one."""

    name: str
    at: float
    file: str
    inode: str
    staged: str | None
    carried: int
    carrying: int | None = None
    lands_after: int | None = None

    @property
    def in_place(self) -> bool:
        """Whether the rename took place."""
        if self.staged is None:
            return True
        try:
            return not os.path.exists(self.staged) and str(os.stat(self.file).st_ino) != self.inode
        except FileNotFoundError:
            return False


def replaced_files(services: Services) -> list[Replaced]:
    rows = services.store.rows(
        "SELECT name, at, file, inode, staged, carried, carrying, lands_after"
        " FROM think_replaced ORDER BY rowid"
    )
    return [Replaced._make(os.fsdecode(v) if isinstance(v, bytes) else v for v in row) for row in rows]


def replace(services: Services, path: str, old: bytes, new: bytes, note: Callable[[str], None]) -> None:
    """Puts `new` in the place of the file at `path`.

    `old` is the file as it was read. `note` gets the record's name, in the transaction that stores it.
    """
    os.close(os.open(path, os.O_WRONLY | os.O_NONBLOCK))  # A rename would overrule a read-only file.
    with open(open_regular(path), "rb", 0) as file, Staged(path, new) as staged:
        status = os.fstat(file.fileno())
        record = Replaced(os.urandom(8).hex(), services.clock(), path, str(status.st_ino), None, len(old))
        with services.store.writing() as db:
            db.execute(
                "INSERT INTO think_replaced (name, at, file, inode, staged, carried)"
                " VALUES (?, ?, ?, ?, ?, ?)",
                (record.name, record.at, os.fsencode(path), record.inode, os.fsencode(staged.path), len(old)),
            )
            note(record.name)
        _link(services, record, staged.target)
        if not (read_from(file.fileno()).startswith(old) and os.path.samestat(status, os.stat(path))):
            _forget(services, record)
            raise FileError(
                path, say("another program rewrote it just now; nothing was changed, so try again")
            )
        staged.commit()
        # The change stands now. What cannot be carried at this moment is reported when the file is read.
        with contextlib.suppress(*EXPECTED):
            record = _carry(services, _update(services, record, staged=None), file.fileno())
            _linger(file.fileno())
            _carry(services, record, file.fileno())
            if (link := _kept(services, record)) and os.stat(link).st_nlink == 1:
                os.chmod(link, 0o600)


def waiting_bytes(services: Services, record: Replaced) -> int:
    """How much has been appended to the old file and is not yet in the new one."""
    with contextlib.suppress(FileNotFoundError):
        if (link := _kept(services, record)) and record.in_place:
            return max(0, os.stat(link).st_size - record.carried)
    return 0


def needs_tending(services: Services, record: Replaced) -> bool:
    return record.staged is not None or bool(waiting_bytes(services, record)) or _spent(services, record)


def tend(services: Services, record: Replaced, lock: Callable[[str], None]) -> None:
    """Carries over what has arrived in an old file, and lets go of one that nobody can write to any more."""
    if not record.in_place:
        return _forget(services, record)
    if record.staged is not None:
        record = _update(services, record, staged=None)
    spent = _spent(services, record)
    if waiting_bytes(services, record) and (link := _kept(services, record)):
        lock(record.file)
        with open(link, "rb", 0) as file:
            _carry(services, record, file.fileno())
    if spent:
        _forget(services, record)


def _carry(services: Services, record: Replaced, descriptor: int) -> Replaced:
    """Appends to the new file what has arrived in the old one."""
    late = read_from(descriptor, record.carried)
    if record.carrying is not None:
        begun = late[: record.carrying - record.carried]
        if os.path.exists(record.file) and read_whole(record.file).find(begun, record.lands_after) >= 0:
            late = late[len(begun) :]
            record = _update(services, record, carried=record.carrying, carrying=None)
    if not late:
        return record
    size = os.path.getsize(record.file) if os.path.exists(record.file) else 0
    record = _update(services, record, carrying=record.carried + len(late), lands_after=size)
    append(record.file, late)
    return _update(services, record, carried=record.carrying, carrying=None)


def _linger(descriptor: int) -> None:
    """Waits a little for those who still have the old file open."""
    deadline = time.monotonic() + LINGER
    while (writer := has_writer(descriptor)) and time.monotonic() < deadline:
        time.sleep(0.005)
    if writer is None:
        time.sleep(_BLIND_LINGER)


def _links(services: Services, record: Replaced) -> tuple[str, str]:
    """Where the link to an old file may be.

    In our own folder, out of the repository's way; or, on another file system, beside the file.
    """
    folder, name = os.path.split(os.path.realpath(record.file))
    return services.home.path("think", f"{record.name}.old"), os.path.join(
        folder, f".{name}.{record.name}.old"
    )


def _link(services: Services, record: Replaced, target: str) -> None:
    for link in _links(services, record):
        with contextlib.suppress(OSError):
            return os.link(target, link)


def _kept(services: Services, record: Replaced) -> str | None:
    """The link to the old file, if there is one."""
    return next(filter(os.path.exists, _links(services, record)), None)


def _spent(services: Services, record: Replaced) -> bool:
    """Whether the old file has been kept long enough."""
    if (age := services.clock() - record.at) < _KEPT_FOR[False]:
        return False
    try:
        with open(_kept(services, record) or "", "rb", 0) as file:
            return age >= _KEPT_FOR[has_writer(file.fileno())]
    except FileNotFoundError:
        return True


def _update(services: Services, record: Replaced, **values: int | None) -> Replaced:
    with services.store.writing() as db:
        columns = ", ".join(f"{column} = ?" for column in values)
        db.execute(f"UPDATE think_replaced SET {columns} WHERE name = ?", (*values.values(), record.name))
    return record._replace(**values)  # type: ignore[arg-type]


def _forget(services: Services, record: Replaced) -> None:
    with services.store.writing() as db:
        db.execute("DELETE FROM think_replaced WHERE name = ?", (record.name,))
    for path in filter(None, (*_links(services, record), record.staged)):
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)
