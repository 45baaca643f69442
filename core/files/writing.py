"""Writing a file whole or not at all."""

import contextlib
import os
import stat
from collections.abc import Iterator
from typing import Self

from sofagent_tui.core.files import AnyPath


class Staged:
    """The new content of a file, complete on disk beside it until `commit` puts it in place.

    A symlink is written through, and an existing file keeps its mode and owner. Use as a context manager.
    The draft is locked while its writer lives, which is how the next writer knows one that a kill has left.
    """

    def __init__(self, path: AnyPath, data: bytes, mode: int = 0o666, afresh: bool = False) -> None:
        """Writes the draft. With `afresh` it will replace a symlink, and not the file to which that leads."""
        self.target = os.path.abspath(path) if afresh else os.path.realpath(path)
        self._held = contextlib.ExitStack()
        clear_drafts(self.target)
        try:
            descriptor = self._claim(mode)
            with contextlib.suppress(FileNotFoundError):
                old = os.stat(self.target)
                with contextlib.suppress(PermissionError):
                    os.fchown(descriptor, old.st_uid, old.st_gid)
                os.fchmod(descriptor, stat.S_IMODE(old.st_mode))
            with open(descriptor, "wb", closefd=False) as file:
                file.write(data)
            os.fsync(descriptor)
        except OSError as error:
            self.__exit__()
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None

    def _claim(self, mode: int) -> int:
        import fcntl

        while True:
            self.path = f"{_draft_prefix(self.target)}{os.urandom(6).hex()}.tmp"
            descriptor = os.open(self.path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
            self._held.callback(os.close, descriptor)
            # Where there are no locks, nobody can clear a draft away either.
            with contextlib.suppress(OSError):
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            # In the moment before the lock, another writer may have taken it for a leftover.
            if os.path.lexists(self.path):
                return descriptor

    def commit(self) -> None:
        put_in_place(self.path, self.target)
        self._held.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        with contextlib.suppress(OSError), self._held:
            os.unlink(self.path)


def put_in_place(draft: str, target: str) -> None:
    """Renames, and flushes the folder so that a power cut does not bring the old file back."""
    try:
        os.replace(draft, target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, target) from None
    with contextlib.suppress(OSError), descriptor_of(os.path.dirname(target)) as folder:
        os.fsync(folder)


def clear_drafts(target: str) -> None:
    """Removes the drafts beside this file that no living writer owns."""
    import fcntl
    import re

    folder, prefix = os.path.split(_draft_prefix(target))
    try:
        names = [name for name in os.listdir(folder) if name.startswith(prefix)]
    except OSError:
        return
    for name in names:
        if re.fullmatch(r"[0-9a-f]{12}\.tmp", name[len(prefix) :]):
            draft = os.path.join(folder, name)
            with contextlib.suppress(OSError), descriptor_of(draft) as descriptor:
                fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
                os.unlink(draft)


def _draft_prefix(target: str) -> str:
    folder, name = os.path.split(target)
    # A name has room for 255 bytes, and a character can take four.
    return os.path.join(folder, f".{name[:56]}.")


@contextlib.contextmanager
def descriptor_of(path: AnyPath) -> Iterator[int]:
    """Opens a file or a folder, for locking or flushing it."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def write_atomic(path: AnyPath, data: bytes, mode: int = 0o666) -> None:
    """Leaves the old file or the new one, whatever happens. `mode` applies to a new file."""
    with Staged(path, data, mode) as staged:
        staged.commit()
