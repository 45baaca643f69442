"""The index by which the history is searched: SQLite's FTS5, in files of their own beside the store.

Each *part* covers a fixed range of calls. It is made aside by a process of its own, and never changed, so no
hook waits for it and a reader needs no lock. When one of its calls changes, the part is made again: unlike a
deletion in FTS5, that leaves nothing of the old text. Parked calls, which hold secrets, are in no part.

The index only names the calls that may match, and each of those is then read. So are the calls that it does
not cover yet, which is why a search is right however far the index lags.

This module is on the hook's path, and only sees to it that the index keeps up.
"""

import contextlib
import os
import sys
import time

from sofagent_tui.core.store import Store

FOLDER, LOCK_FILE = "search", "lock"
PART_SIZE = 16_384
MOST_BEHIND = 500
"""So many calls are read one by one in a few milliseconds."""
_PAUSE = 60
"""The least seconds from one start of the indexing to the next."""


def keep_up(store: Store, newest: int) -> None:
    """Has the indexing start after the open transaction, if it is far behind the call numbered `newest`."""
    if newest >= MOST_BEHIND:
        last = store.value("SELECT last FROM index_parts ORDER BY first DESC LIMIT 1")
        if newest - (last or 0) >= MOST_BEHIND:
            store.after_commit(lambda: start_indexing(store))


def start_indexing(store: Store, at_once: bool = False) -> None:
    """Starts `building` and does not wait for it. If that fails, searches are only slower."""
    if store.read_only:
        return
    lock = store.home.path(FOLDER, LOCK_FILE)
    with contextlib.suppress(OSError):
        if not at_once and os.path.exists(lock) and abs(time.time() - os.stat(lock).st_mtime) < _PAUSE:
            return
        store.home.make(FOLDER)
        os.close(os.open(lock, os.O_WRONLY | os.O_CREAT, 0o600))
        os.utime(lock)
        import subprocess

        # It inherits no descriptor, as an agent waits for the hook's stdout to close.
        nowhere = subprocess.DEVNULL
        words = [sys.executable, "-P", "-m", f"{__name__}.building", *store.home]
        subprocess.Popen(
            words, stdin=nowhere, stdout=nowhere, stderr=nowhere, cwd="/", start_new_session=True
        )


def drop_parts_with(store: Store, calls: list[int]) -> None:
    """Has the parts that hold these calls deleted with the open transaction, and then made again."""
    files = []
    with store.writing(durable=False) as db:
        for first in {seq - seq % PART_SIZE for seq in calls}:
            files += [row[0] for row in db.execute("SELECT file FROM index_parts WHERE first = ?", (first,))]
            db.execute("DELETE FROM index_parts WHERE first = ?", (first,))

        def finish() -> None:
            for name in files:
                with contextlib.suppress(OSError):
                    os.unlink(store.home.path(FOLDER, os.path.basename(name)))
            start_indexing(store, at_once=True)

        if files:
            store.after_commit(finish)
