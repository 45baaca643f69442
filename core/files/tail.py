"""Follows a file that grows. It goes by the path, whatever is done to the file there."""

from __future__ import annotations

import os
import zlib
from dataclasses import replace
from typing import NamedTuple

from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.files import MB, AnyPath
from sofagent_tui.core.files.encoding import to_text
from sofagent_tui.core.files.lines import Lines
from sofagent_tui.core.files.reading import open_regular, stamp
from sofagent_tui.core.files.unreachable import blocked

REMEMBERED = MB // 4
"""So much of the end of a held file outlives its being overwritten."""
_SAMPLE, _SAMPLES = 16384, 16
_NOTHING = Lines(lambda start, length: b"", 0)


class Growth(NamedTuple):
    start: int
    """Where to read on: the start of the first line that is new, or that was unfinished at the last look."""
    restarted: bool
    """What was read before is no longer the file's beginning: it was overwritten, cut or deleted."""
    lost: Lines = _NOTHING
    """After a restart, the last lines of a held file as it was."""


class Tail:
    """Follows one file as it grows, shrinks or is replaced.

    `look` says what changed, and `lines` reads it. A missing file is an empty one.

    A file that still begins with what was there has only grown, even if it was replaced by a rename. Up to
    256 KB that is checked byte for byte; beyond, at both ends and in 14 places between.
    """

    def __init__(self, path: AnyPath, hold: bool = False) -> None:
        """A file that is held stays open, so that lines written just before it is moved away are not lost."""
        self.path, self.hold = os.fspath(path), hold
        self.lines = _NOTHING
        self.modified: float | None = None
        """None while there is no file."""
        self._stamp: object = None
        self._descriptor: int | None = None
        self._digest = self._unfinished = 0
        self._last = _NOTHING

    def look(self) -> Growth | None:
        """Says how the file has changed since the last look, or None if it has not.

        Raises OSError or FileError if the file cannot be read.
        """
        now = stamp(self.path)
        if now is not None and now == self._stamp:
            return None
        try:
            descriptor = open_regular(self.path)
        except (FileNotFoundError, NotADirectoryError):
            for problem in blocked(self.path):
                raise FileError(self.path, problem.text) from None
            descriptor = None
        if descriptor is None and self.modified is None:
            return None
        previous, self._descriptor = self._descriptor, descriptor
        try:
            growth = self._compare(previous)
            self._stamp = now
            return growth
        finally:
            if previous is not None:
                os.close(previous)
            if not self.hold:
                self.close()

    def close(self) -> None:
        """Lets go of the file. It can still be read and followed."""
        if self._descriptor is not None:
            os.close(self._descriptor)
        self._descriptor, self._last = None, _NOTHING

    def __del__(self) -> None:
        self.close()

    def _compare(self, previous: int | None) -> Growth | None:
        old, existed = self.lines, self.modified is not None
        status = None if self._descriptor is None else os.fstat(self._descriptor)
        size = status.st_size if status else 0
        new = self._lines(size) if status else _NOTHING
        # Taken before the comparison, so that an overwrite between the two shows at the next look.
        digest, last = self._digest_of(size), _ending(new) if self.hold else _NOTHING
        # The samples of a large file could miss an edit that leaves its size as it was.
        edited = size == old.size > _SAMPLE * _SAMPLES and status and status.st_mtime != self.modified
        kept = size >= old.size and self._digest_of(old.size) == self._digest and not edited
        growth: Growth | None = Growth(self._unfinished, False)
        moved = self._moved_away(previous, status)
        if moved or not kept or (old.size and new.newline != old.newline):
            growth = Growth(0, True, moved or self._last)
        elif size == old.size and existed == bool(status):
            growth = None
        self.lines, self.modified = new, status.st_mtime if status else None
        self._digest, self._last, self._unfinished = digest, last, new.line_start(size)
        return growth

    def _lines(self, size: int) -> Lines:
        head = self._read(0, min(size, _SAMPLE))
        encoding = to_text(_whole_characters(head)).encoding
        both_ends = head + self._read(max(0, size - _SAMPLE), min(size, _SAMPLE))
        # A carriage return ends lines only in a file that has nothing else to end them.
        only_cr = b"\n" not in both_ends and b"\r" in head.rstrip(b"\r\0")
        return Lines(self._read, size, encoding, len(encoding.bom), "\r" if only_cr else "\n")

    def _moved_away(self, previous: int | None, status: os.stat_result | None) -> Lines | None:
        """The end of the held file, if it grew and then left the path, and its successor lacks that part."""
        if previous is None:
            return None
        moved, old = os.fstat(previous), self.lines
        if (status and os.path.samestat(status, moved)) or moved.st_size <= old.size:
            return None
        late = os.pread(previous, min(moved.st_size - old.size, REMEMBERED), old.size)
        if status and self._read(old.size, len(late)) == late:
            return None
        return _ending(replace(old, read=lambda at, n: os.pread(previous, n, at), size=moved.st_size))

    def _digest_of(self, size: int) -> int:
        if size <= _SAMPLE * _SAMPLES:
            return zlib.crc32(self._read(0, size))
        starts = ((size - _SAMPLE) * n // (_SAMPLES - 1) for n in range(_SAMPLES))
        return zlib.crc32(b"".join(self._read(start, _SAMPLE) for start in starts))

    def _read(self, start: int, length: int) -> bytes:
        if self._descriptor is not None:
            return os.pread(self._descriptor, length, start)
        try:
            descriptor = open_regular(self.path)
        except (FileNotFoundError, NotADirectoryError):
            return b""
        try:
            return os.pread(descriptor, length, start)
        finally:
            os.close(descriptor)


def _whole_characters(head: bytes) -> bytes:
    """The start of a file up to its last line end, since half a character would look like damage."""
    end = max(head.rfind(b"\n"), head.rfind(b"\r")) + 1
    # An even length keeps UTF-16 whole, and costs the other encodings only that line end.
    return head[: end - end % 2] or head


def _ending(lines: Lines) -> Lines:
    """A copy of the last whole lines, at their own offsets."""
    base = max(lines.first, (lines.size - REMEMBERED) & ~1)
    data = lines.read(base, max(0, lines.size - base))

    def read(start: int, length: int) -> bytes:
        return data[start - base : start - base + length] if start >= base else b""

    copy = replace(lines, read=read, size=base + len(data), first=base)
    return copy if base == lines.first or not data else replace(copy, first=next(copy.forward()).end)
