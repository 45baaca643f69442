"""File events, as wake-ups for the followers of `watch`."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable, Iterable


def _is_own_noise(path: str) -> bool:
    """Whether an event only comes from a look, and so would make each look cause the next.

    Reading the transcripts writes their index. And as root, SQLite sets a log's owner when it opens a store.
    """
    if os.path.basename(path).startswith("usage.db"):
        return True
    try:
        return path.endswith(".db-wal") and os.stat(path).st_mtime < time.time() - 1
    except OSError:
        return False


class Watcher:
    """Calls `stir` when anything changes below some folders, which may come and go."""

    def __init__(self, folders: Callable[[], Iterable[str | os.PathLike[str]]], stir: Callable[[], None]):
        self._folders, self._stir = folders, stir
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self.trouble: Exception | None = None
        """Why there are no events just now. The followers' timers still find every change."""

    def start(self) -> None:
        if self._thread.ident is None:
            self._thread.start()

    def stop(self) -> None:
        self._stop.set()
        # A thread that is still inside the watcher's native code would abort the interpreter's exit.
        if self._thread.is_alive():
            self._thread.join(5)

    def _present(self) -> dict[str, tuple[int, int]]:
        """The identity of each folder that exists. One that was made again must be watched anew."""
        found = {}
        for folder in self._folders():
            try:
                status = os.stat(folder)
            except OSError:
                continue
            found[os.path.realpath(folder)] = status.st_dev, status.st_ino
        return found

    def _run(self) -> None:
        import watchfiles

        while not self._stop.is_set():
            if not (roots := self._present()):
                self._stop.wait(0.5)
                continue
            self._stir()
            try:
                for changes in watchfiles.watch(
                    *roots,
                    watch_filter=None,
                    # An event takes two steps to arrive, and every step costs a little at rest.
                    step=20,
                    debounce=20,
                    rust_timeout=2000,
                    yield_on_timeout=True,
                    stop_event=self._stop,
                    ignore_permission_denied=True,
                    force_polling=False,
                ):
                    self.trouble = None
                    if any(not _is_own_noise(path) for _change, path in changes):
                        self._stir()
                    # A new folder may get the inode of the one that was deleted.
                    deleted = any((watchfiles.Change.deleted, root) in changes for root in roots)
                    if deleted or self._present() != roots:
                        break
            except (OSError, RuntimeError, UnicodeError) as error:
                self.trouble = error
                self._stop.wait(5)
