"""Cuts a transcript at the end of a page of its story, whether it is lines, one object or in a database."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.files import MB
from sofagent_tui.core.files.lines import RawLine
from sofagent_tui.core.usage.files import File, Transcript
from sofagent_tui.core.vendors.database import Database, Queries, opened
from sofagent_tui.core.vendors.transcript import Happening, Json, Reader, Said, queries_of

_FORWARD, _FORWARD_RECORDS = 2 * MB, 1000
"""How much of a file, or of a database, a page covers that is asked for by its start."""
_NO_END = 1 << 62


class Line(NamedTuple):
    start: int
    happenings: list[Happening]


class Sides(NamedTuple):
    earlier: Iterable[Line]
    """The page's lines, from the last backwards."""
    later: Iterable[Line]
    end: int
    """Where the page ends."""
    size: int
    """Where the transcript ends."""


@contextlib.contextmanager
def sides_of(file: File, reader: Reader, before: int | None, after: int | None) -> Iterator[Sides]:
    """For the page that ends at `before`, or starts at `after`, or else is the newest."""
    if queries := queries_of(file.vendor):
        with opened(os.path.dirname(file.path)) as database:
            yield _in_database(database, queries, file.path, reader, before, after)
    else:
        yield _in_file(Transcript(file.path), reader, before, after)


def _in_file(transcript: Transcript, reader: Reader, before: int | None, after: int | None) -> Sides:
    """In a transcript that is one JSON object, each happening stands for a line, at its number."""
    if (document := transcript.document()) is not None:
        whole = [Line(number, [each]) for number, each in enumerate(reader.happenings(document))]
        end = len(whole) if before is None or after is not None else min(before, len(whole))
        return Sides(reversed(whole[after or 0 : end]), whole[end:], end, len(whole))
    lines = transcript.lines

    def parsed(raw: Iterable[RawLine]) -> Iterator[Line]:
        for line in raw:
            if line.start < (after or 0):
                return
            record = transcript.record(line)
            yield from _told(reader, line.start, record if line.finished else record or {})

    end = lines.size if before is None else min(before, lines.size)
    if after is not None:
        cut = next(lines.forward(lines.line_start(after + _FORWARD)), None)
        end = cut.end if cut else lines.size
    return Sides(parsed(lines.backward(end)), parsed(lines.forward(end)), end, lines.size)


def _in_database(
    database: Database, queries: Queries, path: str, reader: Reader, before: int | None, after: int | None
) -> Sides:
    """Each record stands for a line, at its position."""
    session = os.path.basename(path)
    if not list(database.rows(queries.state, session=session)):
        raise FileError(path, say("the transcript is missing"))

    def lines(start: int, end: int, order: str) -> Iterator[Line]:
        sql = f"{queries.steps} ORDER BY position {order}"
        for position, record in database.records(sql, session=session, start=start, end=end):
            yield from _told(reader, position, record)

    def position(start: int, order: str, skipped: int = 0) -> int:
        sql = f"SELECT position FROM ({queries.steps}) ORDER BY position {order} LIMIT 1 OFFSET {skipped}"
        return next((row[0] for row in database.rows(sql, session=session, start=start, end=_NO_END)), 0)

    size = position(0, "DESC") + 1
    end = size if before is None else min(before, size)
    if after is not None:
        end = position(after, "ASC", _FORWARD_RECORDS) or size
    return Sides(lines(after or 0, end, "DESC"), lines(end, size, "ASC"), end, size)


def _told(reader: Reader, start: int, record: Json | None) -> Iterator[Line]:
    """The line of a record, if it tells something. None stands for a damaged record."""
    if record is None:
        yield Line(start, [Said("", None, "note", say("A line here could not be read."))])
    elif happenings := list(reader.happenings(record)):
        yield Line(start, happenings)
