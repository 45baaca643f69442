"""Finding transcripts, and reading their records where they lie."""

import functools
import glob
import itertools
import json
import os
import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError, Problem, problem_of
from sofagent_tui.core.files import MB
from sofagent_tui.core.files.jsonfile import parse_object
from sofagent_tui.core.files.lines import Lines, RawLine
from sofagent_tui.core.files.reading import read_text
from sofagent_tui.core.files.tail import Tail
from sofagent_tui.core.vendors.database import Queries, opened
from sofagent_tui.core.vendors.table import VENDORS
from sofagent_tui.core.vendors.transcript import Json, queries_of, reader_of

LARGEST_DOCUMENT = 64 * MB
"""The limit for a transcript that is one JSON object, and so must be read whole."""
_SAMPLE = 1024


class File(NamedTuple):
    vendor: str
    path: str


def every_transcript(user_home: str, vendors: Iterable[str] = VENDORS) -> Iterator[File]:
    """The transcripts in the vendors' own folders, whether or not their sessions came through our hook."""
    for name in vendors:
        if not (vendor := VENDORS.get(name)):
            continue
        places = (vendor.locate(each, user_home) for each in vendor.home_folders)
        folders = [os.path.realpath(place) for place in places if os.path.isdir(place)]
        if not (reader := folders and reader_of(name)):
            continue
        for folder, pattern in itertools.product(folders, reader.PATTERNS):
            for path in glob.iglob(f"{glob.escape(folder)}/{pattern}", recursive=True):
                yield from (File(name, each) for each in _transcripts_in(name, path))


def _transcripts_in(vendor: str, path: str) -> list[str]:
    """A file is one transcript, and a database holds many."""
    if not (queries := queries_of(vendor)):
        return [path]
    try:
        with opened(path) as database:
            return [f"{path}/{session}" for (session,) in database.rows(queries.sessions)]
    except FileError:
        return [f"{path}/"]  # Whoever reads it then learns why it cannot be read.


def states(files: Iterable[File], problems: list[Problem]) -> Iterator[tuple[File, float, str]]:
    """Each transcript that is there, when it last changed, and a stamp that differs whenever it does."""
    databases: dict[tuple[Queries, str], list[File]] = {}
    for file in files:
        if queries := queries_of(file.vendor):
            databases.setdefault((queries, os.path.dirname(file.path)), []).append(file)
            continue
        try:
            status = os.stat(file.path)
            yield file, status.st_mtime, f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            problems.append(problem_of(file.path, error))
    for (queries, path), inside in databases.items():
        try:
            yield from _states_in(path, queries, inside) if os.path.exists(path) else ()
        except FileError as error:
            problems += (problem_of(path, error)._replace(file=file.path) for file in inside)


def _states_in(path: str, queries: Queries, files: list[File]) -> Iterator[tuple[File, float, str]]:
    with opened(path) as database:
        for file in files:
            for state in database.rows(queries.state, session=os.path.basename(file.path)):
                yield file, state[0], str(tuple(state))


def deleted(files: list[File]) -> list[File]:
    """Those of the transcripts that are no longer there. A database that cannot be read may hold them yet."""
    listed = functools.cache(lambda vendor, path: set(_transcripts_in(vendor, path)))

    def is_there(file: File) -> bool:
        if not queries_of(file.vendor):
            return os.path.exists(file.path)
        database = os.path.dirname(file.path)
        return os.path.exists(database) and bool({file.path, f"{database}/"} & listed(file.vendor, database))

    return [file for file in files if not is_there(file)]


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
