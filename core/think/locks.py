"""Keeps out our own other editors, and sofagent's archiver, which honours `think.md.lock`."""

from __future__ import annotations

import contextlib
import fcntl
import os
import time
from collections.abc import Callable

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError, UserError
from sofagent_tui.core.files import AnyPath
from sofagent_tui.core.files.reading import read_bytes
from sofagent_tui.core.store.services import Services

# sofagent's own figures, in seconds.
RETRY, PATIENCE, ABANDONED = 0.02, 5.0, 30.0
_FILLED_WITHIN = 1.0


class Busy(UserError):
    """Another sofagent-tui is changing think.md."""


class Locks(contextlib.ExitStack):
    """The locks that one change holds.

    Entering it waits for our other editors. `take` adds the lock of one think.md, until the end.
    """

    def __init__(self, services: Services, wait: bool = True) -> None:
        super().__init__()
        self._services, self._wait = services, wait
        self._taken: set[str] = set()

    def __enter__(self) -> Locks:
        self._services.require_writable()
        path = os.path.join(self._services.home.make("think"), "editor")
        self._own = os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o600)
        if not self._retry(self._try_own, ABANDONED):
            os.close(self._own)
            raise Busy(say("another sofagent-tui is changing think.md; try again"))
        self.callback(os.close, self._own)
        # The file lists what its holder wrote into sofagent's locks. After a kill, those are known for dead.
        self._left_behind = os.pread(self._own, 1 << 16, 0).splitlines(keepends=True)
        self._listed = os.fstat(self._own).st_size
        self.callback(lambda: os.ftruncate(self._own, self._listed))
        return self

    def take(self, think: AnyPath) -> None:
        """Takes the lock of a think.md. A linked file is locked under both of its names."""
        folder, name = os.path.split(think)
        for file in os.path.join(os.path.realpath(folder), name), os.path.realpath(think):
            if (lock := file + ".lock") not in self._taken:
                self._take(lock)
                self._taken.add(lock)

    def _take(self, lock: str) -> None:
        now = int(time.time() * 1000)
        content = f"{os.getpid()} {now} {now}\n".encode()
        os.write(self._own, content)
        if not self._retry(lambda: self._try_lock(lock, content), PATIENCE):
            raise FileError(lock, say("another program holds this lock; nothing was changed, so try again"))
        self.callback(_release, lock, content)

    def _retry(self, attempt: Callable[[], bool], patience: float) -> bool:
        deadline = time.monotonic() + (patience if self._wait else 0)
        while not attempt():
            if time.monotonic() >= deadline:
                return False
            time.sleep(RETRY)
        return True

    def _try_own(self) -> bool:
        try:
            fcntl.flock(self._own, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def _try_lock(self, lock: str, content: bytes) -> bool:
        with contextlib.suppress(FileNotFoundError):
            age, found = time.time() - os.lstat(lock).st_mtime, _content(lock)
            # A sofagent-tui that was killed as it made the lock has left it empty.
            unfinished = self._left_behind and found == b"" and age > _FILLED_WITHIN
            if age > ABANDONED or found in self._left_behind or unfinished:
                os.unlink(lock)
        try:
            descriptor = os.open(lock, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        except FileExistsError:
            return False
        try:
            os.write(descriptor, content)
        except OSError as error:
            os.unlink(lock)
            raise OSError(error.errno, error.strerror, lock) from None
        finally:
            os.close(descriptor)
        return True


def _content(lock: str) -> bytes | None:
    try:
        return read_bytes(lock)
    except (OSError, FileError):
        return None


def _release(lock: str, content: bytes) -> None:
    # If we took too long, the lock may be somebody else's by now.
    if _content(lock) == content:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(lock)
