"""Reading files as people save them, and writing them whole or not at all."""

import codecs
import contextlib
import os
import stat
from collections.abc import Iterator
from typing import NamedTuple, Self

from sofagent_tui.core.i18n import say
from sofagent_tui.core.problems import FileError

AnyPath = str | os.PathLike[str]
MB = 1 << 20


class Encoding(NamedTuple):
    """How a file's text is stored: `bom + text.encode(codec)`."""

    codec: str
    bom: bytes = b""


_MARKED = (
    Encoding("utf-8", codecs.BOM_UTF8),
    Encoding("utf-16-le", codecs.BOM_UTF16_LE),
    Encoding("utf-16-be", codecs.BOM_UTF16_BE),
    Encoding("gb18030", b"\x84\x31\x95\x33"),
)


def sniff(data: bytes) -> Encoding:
    """The encoding of a file that starts with `data`. A last character may be cut short."""
    for encoding in _MARKED:
        if data.startswith(encoding.bom):
            return encoding
    if data[:1] != b"\0" and data[1:2] == b"\0":
        return Encoding("utf-16-le")
    if data[:1] == b"\0" and data[1:2] not in (b"", b"\0"):
        return Encoding("utf-16-be")
    if data.isascii() or _decodes(data, "utf-8"):
        return Encoding("utf-8")
    # Almost any bytes are valid GB18030, so UTF-8 with a few damaged bytes must be told apart first.
    loose = data.decode("utf-8", "replace")
    damaged = loose.count("\ufffd")
    sound = len(loose) - len(loose.encode("ascii", "ignore")) - damaged
    return Encoding("gb18030" if damaged > sound and _decodes(data, "gb18030") else "utf-8")


def _decodes(data: bytes, codec: str) -> bool:
    try:
        codecs.getincrementaldecoder(codec)().decode(data, final=False)
    except UnicodeDecodeError:
        return False
    return True


def decode(data: bytes, file: AnyPath, errors: str = "strict") -> str:
    """Text with `\\n` line ends, from UTF-8, UTF-16 or GB18030, with or without a BOM."""
    encoding = sniff(data)
    body = data[len(encoding.bom) :]
    try:
        return body.decode(encoding.codec, errors).replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        line = body[: error.start].decode(encoding.codec, "replace").count("\n") + 1
        raise FileError(file, say("not UTF-8, UTF-16 or GB18030 text; save it as UTF-8"), line) from None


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
    with open(open_regular(path), "rb") as file:
        if os.fstat(file.fileno()).st_size > limit:
            raise FileError(path, say("larger than the limit of {size} MB", size=f"{limit / MB:g}"))
        return file.read()


def read_text(path: AnyPath, limit: int = 16 * MB, errors: str = "strict") -> str:
    text = decode(read_bytes(path, limit), path, errors)
    return text if "\n" in text else text.replace("\r", "\n")


def stamp(path: AnyPath) -> tuple[int, int, int, int] | None:
    """Differs whenever the file does. None for a file that is not there."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


class Staged:
    """The new content of a file, complete on disk beside it until `commit` puts it in place.

    A symlink is written through, and an existing file keeps its mode and owner. Use as a context manager.
    The draft is locked while its writer lives, which is how the next writer knows one that a kill has left.
    """

    def __init__(self, path: AnyPath, data: bytes, mode: int = 0o666, afresh: bool = False) -> None:
        """`afresh`, it takes the place of a symlink, and not of the file to which that leads."""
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
    """For locking or flushing a file or a folder."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def write_atomic(path: AnyPath, data: bytes, mode: int = 0o666) -> None:
    """Leaves the old file or the new one, whatever happens. `mode` applies to a new file."""
    with Staged(path, data, mode) as staged:
        staged.commit()
