"""Skips, at the speed of a byte search, the parts of a file that cannot hold a wanted record."""

from __future__ import annotations

from collections.abc import Iterator

from sofagent_tui.core.files.lines import Lines
from sofagent_tui.core.logs import daemonlog, jsonlog, tasklog
from sofagent_tui.core.logs.entries import Query

Signs = tuple[bytes, ...]


class Prefilter:
    """Finds the places in a file at which a record may match a query.

    A sign is a run of bytes to search for, and each wanted record holds one sign out of every group.
    With no groups nothing can be skipped, and the prefilter is false.
    """

    def __init__(self, query: Query, lines: Lines, json: bool) -> None:
        # A colour code may stand in the middle of a word.
        groups: list[tuple[str, ...]] = [(part, "\x1b") for part in map(_caseless_part, query.words) if part]
        if json:
            # JSON may spell any character as an escape, and any line of it may be broken.
            groups = [(*group, "\\") for group in groups]
            if query.rank > 1:
                groups.append(jsonlog.ERROR_SIGNS)
        elif query.rank:
            warnings = (*daemonlog.WARNING_SIGNS, *tasklog.WARNING_SIGNS) if query.rank == 1 else ()
            groups.append((*daemonlog.ERROR_SIGNS, *warnings))
        elif query.tasks:
            groups.append(tuple(lines.line_end + start for start in tasklog.TASK_STARTS))
        codecs = (lines.encoding.codec,) if lines.encoding.is_utf16 else ("utf-8", "gb18030")
        self._lines = lines
        self._groups: list[Signs] = [
            tuple({sign.encode(codec, "replace").lower() for sign in group for codec in codecs})
            for group in groups
        ]

    def __bool__(self) -> bool:
        return bool(self._groups)

    def places(self, start: int, end: int) -> list[int]:
        """An offset inside each wanted record that lies wholly between `start` and `end`, in order."""
        block = self._lines.read(start, end - start).lower()
        counts = []
        for group in self._groups:
            present = [sign for sign in group if sign in block]
            if not present:
                return []
            counts.append((sum(map(block.count, present)) if len(self._groups) > 1 else 0, present))
        return sorted(start + at + len(sign) - 1 for sign in min(counts)[1] for at in _all(block, sign))


def _all(block: bytes, sign: bytes) -> Iterator[int]:
    at = -1
    while (at := block.find(sign, at + 1)) >= 0:
        yield at


def _caseless_part(word: str) -> str:
    """The longest part of a word with no letter such as é: bytes have a lower case only in ASCII."""
    spaced = "".join(char if char.isascii() or char.upper() == char else " " for char in word)
    return max(spaced.split(), key=len, default="")
