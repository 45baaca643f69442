"""Finding transcripts, and reading their records where they lie."""

import glob
import json
import os
import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.files import MB
from sofagent_tui.core.files.jsonfile import parse_object
from sofagent_tui.core.files.lines import Lines, RawLine
from sofagent_tui.core.files.reading import read_text
from sofagent_tui.core.files.tail import Tail
from sofagent_tui.core.vendors.table import VENDORS
from sofagent_tui.core.vendors.transcript import Json, reader_of

LARGEST_DOCUMENT = 64 * MB
"""The limit for a transcript that is one JSON object, and so must be read whole."""
_SAMPLE = 1024


class File(NamedTuple):
    vendor: str
    path: str


def every_transcript(user_home: str, vendors: Iterable[str] = VENDORS) -> Iterator[File]:
    """The transcripts in the vendors' own folders, whether or not their sessions came through our hook."""
    for name in vendors:
        if not (reader := reader_of(name)):
            continue
        vendor = VENDORS[name]
        home = _named_by(vendor.home_variable) or user_home
        folder = os.path.realpath(_named_by(vendor.folder_variable) or os.path.join(home, vendor.folder))
        for pattern in reader.PATTERNS:
            found = glob.iglob(f"{glob.escape(folder)}/{pattern}", recursive=True)
            yield from (File(name, path) for path in found)


def _named_by(variable: str | None) -> str:
    return os.path.expanduser(os.environ.get(variable or "", "").strip())


def with_companions(files: list[File]) -> Iterator[File]:
    """These sessions' transcripts, and those of their subagents."""
    for vendor in {file.vendor for file in files}:
        if reader := reader_of(vendor):
            paths = [file.path for file in files if file.vendor == vendor]
            yield from (File(vendor, path) for path in (*paths, *reader.companions(paths)))


class Transcript:
    """One file as far as it goes now. Raises OSError or FileError if it cannot be read."""

    def __init__(self, path: str) -> None:
        tail = Tail(path)
        tail.look()
        if tail.modified is None:
            raise FileError(path, say("the transcript is missing"))
        self.path, self.modified = path, tail.modified
        self.lines: Lines = tail.lines

    def document(self) -> Json | None:
        """The whole file, if it is one indented object and not a record on each line."""
        first = next((line for line in self.lines.forward() if line.data.strip()), None)
        if first is None or self.lines.text(first, _SAMPLE).strip() != "{":
            return None
        return parse_object(read_text(self.path, LARGEST_DOCUMENT, "replace"), self.path)

    def record(self, line: RawLine) -> Json | None:
        """The object on a line. A blank line has an empty one, and a damaged or overlong line has none."""
        try:
            value = None if line.cut else json.loads(self.lines.text(line).strip() or "{}")
        except (ValueError, RecursionError):
            return None
        return value if isinstance(value, dict) else None

    def digest(self, end: int) -> int:
        """A checksum of both ends of the first `end` bytes, which shows whether the file has only grown."""
        length = min(end, _SAMPLE)
        return zlib.crc32(self.lines.read(0, length) + self.lines.read(end - length, length))
