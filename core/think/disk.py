"""Reading and appending beside agents that append at any time and take no lock."""

from __future__ import annotations

import contextlib
import fcntl
import os
import signal
import sys

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.files import MB, AnyPath
from sofagent_tui.core.files.reading import open_regular
from sofagent_tui.core.files.writing import clear_drafts

LIMIT = 16 * MB


def read_from(descriptor: int, start: int = 0) -> bytes:
    """The rest of a file, never ending in the middle of somebody's write."""
    size = os.fstat(descriptor).st_size
    # `fstat` sees a write grow page by page. Looking for the end of the data waits until it is complete.
    with contextlib.suppress(OSError):
        size = max(size, os.lseek(descriptor, size - 1, os.SEEK_HOLE))
    data = b""
    while start + len(data) < size and (
        more := os.pread(descriptor, size - start - len(data), start + len(data))
    ):
        data += more
    return data


def read_whole(path: AnyPath, limit: int = LIMIT) -> bytes:
    with open(open_regular(path), "rb", 0) as file:
        if os.fstat(file.fileno()).st_size > limit:
            raise FileError(path, say("larger than the limit of {size} MB", size=f"{limit / MB:g}"))
        return read_from(file.fileno())


def append(path: AnyPath, data: bytes, mode: int = 0o666) -> None:
    """Appends `data` to a file.

    One write, as agents make it. If the disk takes only a part, that part is removed again.
    """
    clear_drafts(os.path.realpath(path))
    descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NONBLOCK, mode)
    try:
        if (written := os.write(descriptor, data)) < len(data):
            end = os.lseek(descriptor, 0, os.SEEK_CUR)
            if os.fstat(descriptor).st_size == end:
                os.ftruncate(descriptor, end - written)
            raise FileError(path, say("there is no room to write it; the disk may be full"))
        os.fsync(descriptor)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        os.close(descriptor)


def has_writer(descriptor: int) -> bool | None:
    """Whether any process has this file open for writing. None where the system does not say."""
    if sys.platform != "linux":
        return None
    try:
        # A read lease is granted only while there is no writer. Should one come before we give it back,
        # we get a signal, and the usual one would end this process.
        fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    except OSError as error:
        return True if isinstance(error, BlockingIOError) else None
    return False
