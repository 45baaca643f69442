"""Reading a whole file, within a limit on its size."""

import os
import stat
from typing import Literal

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.files import MB, AnyPath


def open_regular(path: AnyPath) -> int:
    """A descriptor for reading. Refuses a pipe or a device, on which a read could wait for ever."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    except FileNotFoundError:
        # Readers take a missing file for an empty one, and this one was meant to be there.
        if os.path.islink(path):
            raise FileError(path, say("a link to nothing")) from None
        raise
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise FileError(path, say("not a regular file"))
    return descriptor


def read_bytes(path: AnyPath, limit: int = 16 * MB) -> bytes:
    """A file's bytes. One that is larger than `limit` is refused before it is read."""
    with open(open_regular(path), "rb") as file:
        if os.fstat(file.fileno()).st_size > limit:
            raise FileError(path, say("larger than the limit of {size} MB", size=f"{limit / MB:g}"))
        return file.read()


def read_text(path: AnyPath, limit: int = 16 * MB, errors: Literal["strict", "replace"] = "strict") -> str:
    """A file's text, with `\\n` line ends however it was saved."""
    from sofagent_tui.core.files.encoding import decode

    text = decode(read_bytes(path, limit), path, errors)
    return text if "\n" in text else text.replace("\r", "\n")


def stamp(path: AnyPath) -> tuple[int, int, int, int] | None:
    """A value to compare, which differs whenever the file does. None for a file that is not there."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
