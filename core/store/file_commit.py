"""A file that changes together with the store: both or neither, whenever the process may be killed.

The file is written aside, and the transaction notes where. Its commit is the decision, and the rename
follows. If a kill comes between the two, whoever next makes a durable change renames it first.
"""

from __future__ import annotations

import contextlib
import json
import os
import sqlite3
from typing import TYPE_CHECKING

from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.files import AnyPath
from sofagent_tui.core.files.reading import stamp
from sofagent_tui.core.files.writing import Staged, put_in_place

if TYPE_CHECKING:
    from sofagent_tui.core.store import Store

_FACT = "promised file"


def write_with(store: Store, path: AnyPath, data: bytes, mode: int = 0o666) -> None:
    """Replaces a file atomically, once the open transaction commits. One file for each transaction."""
    with store.writing() as db:
        store.hold(staged := Staged(path, data, mode))
        promise = json.dumps([staged.path, staged.target, stamp(staged.target)])
        db.execute("INSERT INTO facts (name, value) VALUES (?, ?)", (_FACT, promise))

        def finish() -> None:
            # Under the lock, since another writer would do the same.
            with contextlib.suppress(sqlite3.Error, FileError), store.writing():
                pass
            if os.path.lexists(staged.path):
                staged.commit()

        store.after_commit(finish)


def finish_pending_file(db: sqlite3.Connection) -> None:
    """Puts in place the file that a commit decided on, unless somebody has changed it meanwhile."""
    for (promise,) in db.execute("SELECT value FROM facts WHERE name = ?", (_FACT,)).fetchall():
        draft, target, before = json.loads(promise)
        # A folder that cannot be written must not stop a halt. The promise then lapses.
        with contextlib.suppress(OSError):
            if stamp(target) == (before and tuple(before)):
                put_in_place(draft, target)
        db.execute("DELETE FROM facts WHERE name = ?", (_FACT,))
