"""One changed file: its text, and which of its lines are new."""

from __future__ import annotations

import codecs
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate, pairwise

from sofagent_tui.core.audit.engine import kinds
from sofagent_tui.core.audit.engine.comments import without_comments
from sofagent_tui.core.env.git import ChangedPath
from sofagent_tui.core.files.encoding import decode, to_text

REACH = 20
"""Over how many lines a command or a call is followed."""


class Text:
    """Lines of a file, perhaps not all of them, joined so that one search covers them."""

    def __init__(self, lines: list[str], numbers: list[int] | range) -> None:
        self.lines, self.numbers, self.text = lines, numbers, "\n".join(lines)

    @cached_property
    def lower(self) -> str:
        # "İ" is the one letter that grows in lower case, which would shift every offset after it.
        return self.text.replace("İ", "I").lower()

    @cached_property
    def _ends(self) -> list[int]:
        return list(accumulate(len(line) + 1 for line in self.lines))

    def index_at(self, offset: int) -> int:
        return bisect_right(self._ends, offset)

    def line_at(self, offset: int) -> int:
        return self.numbers[self.index_at(offset)]

    def extent(self, indexes: range) -> tuple[int, int]:
        """The offsets between which these lines stand."""
        return self._ends[indexes[0] - 1] if indexes[0] else 0, self._ends[indexes[-1]]

    def mentions(self, cues: Iterable[str]) -> bool:
        return any(cue in self.lower for cue in cues)

    def holding(self, cues: Iterable[str]) -> list[int]:
        """The indexes of the lines that hold one of these lower-case texts."""
        found = set()
        for cue in cues:
            at = self.lower.find(cue)
            while at >= 0:
                found.add(index := self.index_at(at))
                at = self.lower.find(cue, self._ends[index])
        return sorted(found)


class File:
    def __init__(
        self, entry: ChangedPath, old: bytes, new: bytes | None, merged: Iterable[bytes] = ()
    ) -> None:
        """Holds a changed file's two versions.

        `new` is None if it was too large to read. `merged` has it from a merge's other parents.
        """
        self.status, self.path, self.old_path, self.mode = entry[:4]
        self.name = kinds.name_of(self.path)
        self.unread, self.changed = new is None, entry.blob != entry.old_blob
        self.data = new or b""
        text = _text(self.data, self.path)
        self.binary = text is None
        lines = _lines(text)
        self.whole = Text(lines, range(1, len(lines) + 1))
        self.language = kinds.language(self.path, lines[0][:200] if lines else "")
        self.old_lines = [] if self.unread else _lines(_text(old, self.old_path))
        # What was harmless as a note or a test may not be under its new name, so then all of it is new.
        self.recast = self.status == "T" or (self.status == "R" and _role(self.old_path) != _role(self.path))
        numbers, self.removed = _difference(self.old_lines, lines)
        for other in () if self.unread else merged:
            added, removed = _difference(_lines(_text(other, self.path)), lines)
            numbers, self.removed = sorted({*numbers} & {*added}), min(self.removed, removed)
        self.grown = len(numbers)
        self.added = self.whole if self.recast else Text([lines[number - 1] for number in numbers], numbers)

    @cached_property
    def code(self) -> Text:
        """The whole file, with blanks for comments and for text that is only printed."""
        lines = _lines(without_comments(self.whole.text + "\n", self.language)) if self.whole.lines else []
        return Text(lines, self.whole.numbers)

    @cached_property
    def added_in_context(self) -> Text:
        """The new lines and their neighbours, as a setting's name may stand above or below its value."""
        total = len(self.whole.lines)
        if len(self.added.lines) == total:
            return self.whole
        near = {number + step for number in self.added.numbers for step in range(-4, 2)}
        numbers = sorted(number for number in near if 1 <= number <= total)
        return Text([self.whole.lines[number - 1] for number in numbers], numbers)

    @cached_property
    def near(self) -> list[range]:
        """The indexes of the lines within `REACH` of a new one."""
        numbers, total = self.added.numbers, len(self.whole.lines)
        gaps = [at for at in range(1, len(numbers)) if numbers[at] - numbers[at - 1] > 2 * REACH + 1]
        groups = pairwise([0, *gaps, len(numbers)]) if numbers else ()
        return [range(max(0, numbers[a] - 1 - REACH), min(total, numbers[b - 1] + REACH)) for a, b in groups]

    @cached_property
    def surroundings(self) -> str:
        """Those lines in lower case. What they do not mention needs no closer look."""
        return "\n".join("\n".join(self.whole.lines[near.start : near.stop]) for near in self.near).lower()

    @cached_property
    def _own_tests(self) -> list[range]:
        """The lines of the test modules that a Rust file keeps beside its code."""
        text = self.whole.text if self.name.endswith(".rs") else ""
        modules = re.finditer(r"(?m)^#\[cfg\(test\)\]\nmod \w+ \{\n(?:(?!\})[^\n]*+\n)*+", text)
        return [
            range(self.whole.line_at(each.start()), self.whole.line_at(each.end() - 1) + 1)
            for each in modules
        ]

    def is_test_at(self, line: int) -> bool:
        return kinds.is_test(self.path) or any(line in lines for lines in self._own_tests)

    def first_added(self, first: int, last: int) -> int | None:
        """The first new line from `first` to `last`."""
        at, numbers = bisect_left(self.added.numbers, first), self.added.numbers
        return numbers[at] if at < len(numbers) and numbers[at] <= last else None


def _role(path: str) -> tuple[object, ...]:
    inert = kinds.language(path) in ("prose", "data")
    return inert, kinds.is_test(path), kinds.is_build(path)


def _text(data: bytes, path: str) -> str | None:
    """A file's text, or None if it is binary. A stray NUL or a false BOM does not make a script binary."""
    zeros = data.count(b"\0")
    if not zeros and not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return decode(data, path, "replace")
    # Text in UTF-16 has many zeros, but never three in a row. That spares most binary files the reading.
    if zeros > len(data) // 20 and b"\0\0\0" not in data:
        text, encoding, damaged_line = to_text(data)
        if encoding.is_utf16 and damaged_line is None and "\0" not in text:
            return text.replace("\r\n", "\n")
    if zeros > max(2, len(data) // 1000) and not (kinds.is_text(path) or data.startswith(b"#!")):
        return None
    return data.decode(errors="replace").replace("\0", "").replace("\r\n", "\n")


def _lines(text: str | None) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _difference(old: list[str], new: list[str]) -> tuple[list[int], int]:
    """The numbers of the lines that `old` lacks, and how many of its own are gone, in linear time.

    A line that has only moved, or changed its line end, is neither.
    """
    shared, start, end = min(len(old), len(new)), 0, 0
    while start < shared and old[start] == new[start]:
        start += 1
    while end < shared - start and old[-1 - end] == new[-1 - end]:
        end += 1
    left, added = Counter(old[start : len(old) - end]), []
    for number, line in enumerate(new[start : len(new) - end], start + 1):
        if left.get(line):
            left[line] -= 1
        else:
            added.append(number)
    return added, left.total()
