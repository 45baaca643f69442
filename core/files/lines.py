"""The lines of a file of any size, read forwards or backwards from any byte."""

from __future__ import annotations

import codecs
import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from sofagent_tui.core.base.patterns import lazy_pattern
from sofagent_tui.core.files import MB
from sofagent_tui.core.files.encoding import UTF8, Codec, Encoding, to_text

LINE_LIMIT = 16 * MB
_FIRST_BLOCK, _LARGEST_BLOCK = 4096, MB // 4
_LINE_SAMPLE = 16384
_CHINESE = lazy_pattern("[\u3000-\u9fff]")


class RawLine(NamedTuple):
    start: int
    end: int
    """Where the next line starts."""
    data: bytes
    """Without its line end."""
    finished: bool
    """False for a last line with no newline, to which the writer may still add."""
    cut: bool
    """It is longer than `LINE_LIMIT`, and `data` is only its beginning."""


@dataclass(frozen=True)
class Lines:
    """A file as far as it went at one moment. Only what is asked for is read."""

    read: Callable[[int, int], bytes]
    """Gives so many bytes from an offset, or fewer if the file has shrunk since."""
    size: int
    encoding: Encoding = UTF8
    first: int = 0
    """Where the first line starts: after the BOM."""
    line_end: str = "\n"

    @property
    def newline(self) -> bytes:
        return self.line_end.encode(self.encoding.codec)

    def forward(self, start: int = 0) -> Iterator[RawLine]:
        """The lines from `start`, which is the start of a line, to the end."""
        newline, ending = self.newline, "\r".encode(self.encoding.codec)
        start = base = max(start, self.first)
        held, step = bytearray(), _FIRST_BLOCK
        while block := self.read(base, max(0, min(step, self.size - base))):
            at = 0
            while (found := _find(block, newline, at)) >= 0:
                data, at = block[at:found], found + len(newline)
                if held:
                    data, held = bytes(held + data)[:LINE_LIMIT], bytearray()
                cut = base + found - start > LINE_LIMIT
                yield RawLine(start, base + at, data.removesuffix(ending), True, cut)
                start = base + at
            held += block[at : at + LINE_LIMIT - len(held)]
            base, step = base + len(block), min(2 * step, _LARGEST_BLOCK)
        if start < base:
            yield RawLine(start, base, bytes(held).removesuffix(ending), False, base - start > LINE_LIMIT)

    def backward(self, end: int | None = None) -> Iterator[RawLine]:
        """The lines that start before `end`, or all of them, the last one first."""
        end, step = self.size if end is None else min(end, self.size), _FIRST_BLOCK
        while end > self.first:
            start, batch = self.line_start(end - step), []
            for line in self.forward(start):
                batch.append(line)
                if line.end >= end:
                    break
            yield from reversed(batch)
            end, step = start, min(2 * step, _LARGEST_BLOCK)

    def line_start(self, offset: int) -> int:
        """The start of the line that holds the byte at `offset`."""
        newline, step = self.newline, 512
        end = min(offset, self.size)
        end -= end % len(newline)
        while end > self.first:
            start = max(self.first, end - step)
            block = self.read(start, end - start)
            found = block.rfind(newline)
            while found > 0 and found % len(newline):
                found = block.rfind(newline, 0, found + 1)
            if found >= 0:
                return start + found + len(newline)
            end, step = start, min(4 * step, _LARGEST_BLOCK)
        return self.first

    def number(self, offset: int) -> int | None:
        """The number, from 1, of the line at `offset`. None where counting that far would be slow."""
        if offset > 8 * MB:
            return None
        codec = self.encoding.codec if self.encoding.is_utf16 else "latin-1"
        return 1 + self.read(0, offset).decode(codec, "replace").count(self.line_end)

    def text(self, line: RawLine, most: int = LINE_LIMIT) -> str:
        """The first `most` bytes of a line as text. Half a character at the end of them is left out.

        A script may append UTF-8 to a file that was saved as GB18030, so each line is judged by itself.
        """
        data, codec = line.data[:most], self.encoding.codec
        if not self.encoding.is_utf16 and data.isascii():
            return data.decode()
        whole = line.finished and not line.cut and len(line.data) <= most
        if not self.encoding.is_utf16:
            try:
                text = codecs.utf_8_decode(data, "strict", whole)[0]
            except UnicodeDecodeError:
                if codec == "utf-8":
                    codec = _codec_of_odd_line(line.data[:_LINE_SAMPLE])
            else:
                # Some short words in GB18030, 状态 among them, are also valid UTF-8, though not as Chinese.
                if codec == "utf-8" or _CHINESE.search(text):
                    return text.removeprefix("\ufeff")
        return codecs.getincrementaldecoder(codec)("replace").decode(data, whole)


@functools.lru_cache(maxsize=512)
def _codec_of_odd_line(data: bytes) -> Codec:
    """How to read a line that is not UTF-8, in a file that began as UTF-8. Each is asked for many times."""
    encoding = to_text(data).encoding
    return "utf-8" if encoding.is_utf16 else encoding.codec


def _find(block: bytes, newline: bytes, start: int) -> int:
    found = block.find(newline, start)
    # In UTF-16 the same two bytes can lie across two other characters.
    while found > 0 and found % len(newline):
        found = block.find(newline, found + 1)
    return found
