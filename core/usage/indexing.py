"""Brings the index up to date, reading only what the transcripts have gained.

A reply counts once, however many lines and files repeat it. Several processes may do this at once: each reads
a stretch of a file without a lock, and writes it down only if nobody else has done so meanwhile.
"""

import contextlib
import json
import os
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import Problem, UserError, problem_of
from sofagent_tui.core.base.secrets import mask_start
from sofagent_tui.core.files import MB
from sofagent_tui.core.store import storable
from sofagent_tui.core.usage.files import File, Transcript, deleted, states
from sofagent_tui.core.usage.index import PER_DOLLAR, QUARTER, Index
from sofagent_tui.core.vendors.database import Queries, opened
from sofagent_tui.core.vendors.transcript import Json, Progress, Reader, Usage, queries_of, reader_of

_STRETCH = 8 * MB
_LONGEST_DESCRIPTION = 80


class Outcome(NamedTuple):
    unread: set[str]
    """The files that have more to read, because time ran out."""
    problems: list[Problem]


class _Mark(NamedTuple):
    """A row of the table `files`."""

    id: int
    stamp: str
    offset: int
    digest: int
    progress: str
    damaged: int


@dataclass
class _Stretch:
    """What a part of one file holds."""

    progress: Progress
    end: int = 0
    damaged: int = 0
    last: bool = True
    digest: int = 0
    rewritten: bool = False
    """What was read of the file before no longer counts."""
    modified: float = 0
    """The time for a reply that has none."""
    replies: dict[str, Usage] = field(default_factory=dict)

    def take(self, reader: Reader, record: Json) -> None:
        for usage in reader.usages(record, self.progress):
            earlier = self.replies.get(usage.id)
            if any(usage.tokens) and (earlier is None or usage.tokens.output >= earlier.tokens.output):
                self.replies[usage.id] = usage


def catch_up(index: Index, files: Iterable[File], since: float = 0, seconds: float | None = None) -> Outcome:
    """Reads those of `files` that were written since a time, for about `seconds` at most."""
    outcome, wanted = Outcome(set(), []), set(files)
    _forget_deleted(index)
    due = _due(index, wanted, since, outcome.problems)
    deadline = None if seconds is None else time.monotonic() + seconds
    for file, stamp in due:
        _read(index, file, stamp, deadline, outcome)
    # A file that was rewritten may have put others back on the list.
    again = {file for file in wanted & _unfinished(index) if file.path not in outcome.unread}
    for file, stamp in _due(index, again, since, outcome.problems):
        _read(index, file, stamp, deadline, outcome)
    paths = {os.fsencode(file.path) for file in wanted}
    for path, count in index.db.execute("SELECT path, damaged FROM files WHERE damaged").fetchall():
        if path in paths:
            message = say("{n:,} {n:line|lines} could not be read, so some usage may be missing", n=count)
            outcome.problems.append(Problem(os.fsdecode(path), message))
    return outcome


def _read(index: Index, file: File, stamp: str, deadline: float | None, outcome: Outcome) -> None:
    try:
        while deadline is None or time.monotonic() < deadline:
            if _read_on(index, file, stamp):
                return
        outcome.unread.add(file.path)
    except (UserError, OSError) as error:
        outcome.problems.append(problem_of(file.path, error))


def _unfinished(index: Index) -> set[File]:
    rows = index.db.execute("SELECT vendor, path FROM files WHERE stamp = ''").fetchall()
    return {File(vendor, os.fsdecode(path)) for vendor, path in rows}


def _due(index: Index, files: set[File], since: float, problems: list[Problem]) -> list[tuple[File, str]]:
    """The files that have changed, with their stamps. The oldest is first, so an original precedes a copy."""
    known = dict(index.db.execute("SELECT path, stamp FROM files").fetchall())
    return [
        (file, stamp)
        for file, modified, stamp in sorted(states(files, problems), key=lambda state: (state[1], state[0]))
        if modified >= since and known.get(os.fsencode(file.path)) != stamp
    ]


def _forget_deleted(index: Index) -> None:
    rows = index.db.execute("SELECT id, vendor, path FROM files").fetchall()
    keys = {File(vendor, os.fsdecode(path)): key for key, vendor, path in rows}
    if gone := [keys[file] for file in deleted(list(keys))]:
        with _writing(index):
            _drop(index, gone)


def _drop(index: Index, files: list[int]) -> None:
    """Takes files out of the index. Those that may hold copies of their replies are to be read again."""
    listed = "(SELECT value FROM json_each(?))"
    index.db.execute(f"DELETE FROM replies WHERE file IN {listed}", (json.dumps(files),))
    index.db.execute(f"DELETE FROM files WHERE id IN {listed}", (json.dumps(files),))
    index.db.execute("UPDATE files SET stamp = '', offset = 0, digest = 0, shares = 0 WHERE shares")


@contextlib.contextmanager
def _writing(index: Index) -> Iterator[None]:
    index.db.execute("BEGIN IMMEDIATE")
    with index.db:
        yield


def _mark(index: Index, path: str) -> _Mark | None:
    sql = f"SELECT {', '.join(_Mark._fields)} FROM files WHERE path = ?"
    row = index.db.execute(sql, (os.fsencode(path),)).fetchone()
    return _Mark(*row) if row else None


def _read_on(index: Index, file: File, stamp: str) -> bool:
    """Reads one more stretch of a file, and returns whether that was its last."""
    if not (reader := reader_of(file.vendor)):
        return True
    mark, queries = _mark(index, file.path), queries_of(file.vendor)
    stretch = _from_database(file, reader, queries, mark) if queries else _from_file(file, reader, mark)
    # Looking a price up is slow, so it is done before the lock is taken.
    for usage in stretch.replies.values():
        index.card(usage.model, usage.variant)
    with _writing(index):
        if _mark(index, file.path) != mark:
            return False
        if mark and stretch.rewritten:
            _drop(index, [mark.id])
        key = _note_file(index, file, stamp if stretch.last else "", stretch)
        _note_replies(index, key, file.vendor, stretch)
    return stretch.last


def _from_file(file: File, reader: Reader, mark: _Mark | None) -> _Stretch:
    transcript = Transcript(file.path)
    document = transcript.document()
    rewritten = mark is not None and (document is not None or transcript.digest(mark.offset) != mark.digest)
    stretch = _begin(file, reader, None if rewritten else mark)
    if document is None:
        _read_lines(transcript, reader, stretch)
    else:
        stretch.take(reader, document)
        stretch.end = transcript.lines.size
    stretch.rewritten, stretch.modified = rewritten, transcript.modified
    stretch.digest = transcript.digest(stretch.end)
    return stretch


def _from_database(file: File, reader: Reader, queries: Queries, mark: _Mark | None) -> _Stretch:
    """The last record is read again, as another may since have come to the same position."""
    stretch, (path, session) = _begin(file, reader, mark), os.path.split(file.path)
    start, stretch.modified = stretch.end, time.time()
    with opened(path) as database:
        for position, record in database.records(queries.replies, session=session, start=start):
            if record is not None:
                stretch.take(reader, record)
            elif position > start:
                stretch.damaged += 1
            stretch.end = max(stretch.end, position)
    return stretch


def _begin(file: File, reader: Reader, mark: _Mark | None) -> _Stretch:
    if mark and mark.offset:
        return _Stretch(Progress(**json.loads(mark.progress)), mark.offset, mark.damaged)
    return _Stretch(reader.begin(file.path))


def _read_lines(transcript: Transcript, reader: Reader, stretch: _Stretch) -> None:
    start, progress = stretch.end, stretch.progress
    cues = (b"",) if transcript.lines.encoding.is_utf16 else reader.CUES
    for line in transcript.lines.forward(start):
        if line.start - start > _STRETCH:
            stretch.last = False
            return
        undescribed = progress.subagent and not progress.description
        if undescribed or not line.finished or any(cue in line.data for cue in cues):
            if (record := transcript.record(line)) is not None:
                stretch.take(reader, record)
            elif line.finished:
                stretch.damaged += 1
            else:
                return  # The agent is still writing it.
        stretch.end = line.end


def _note_file(index: Index, file: File, stamp: str, stretch: _Stretch) -> int:
    progress = stretch.progress
    progress.description = " ".join(mask_start(progress.description, _LONGEST_DESCRIPTION).split())
    state = (
        storable(progress.session),
        stamp,
        stretch.end,
        stretch.digest,
        json.dumps(vars(progress)),
        stretch.damaged,
    )
    index.db.execute(
        "INSERT INTO files (path, vendor, session, stamp, offset, digest, progress, damaged)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (path) DO UPDATE SET"
        " (session, stamp, offset, digest, progress, damaged) = (?, ?, ?, ?, ?, ?)",
        (os.fsencode(file.path), file.vendor, *state, *state),
    )
    return int(
        index.db.execute("SELECT id FROM files WHERE path = ?", (os.fsencode(file.path),)).fetchone()[0]
    )


def _note_replies(index: Index, file: int, vendor: str, stretch: _Stretch) -> None:
    """Of two copies of a reply, the one with more output is the finished one. Else the earlier stands."""
    db, sharing = index.db, set()
    totals: dict[tuple[str, str, int], int] = {}
    for usage in stretch.replies.values():
        digest = blake2b(f"{vendor} {usage.id}".encode(errors="backslashreplace"), digest_size=8).digest()
        key, at = int.from_bytes(digest, signed=True), usage.at or stretch.modified
        if known := db.execute("SELECT file, output, at FROM replies WHERE id = ?", (key,)).fetchone():
            owner, output, first_at = known
            better = (usage.tokens.output, -at) > (output, -first_at)
            if owner != file:
                sharing.add(owner if better else file)
            if not better:
                continue
            db.execute("DELETE FROM replies WHERE id = ?", (key,))
        if (group := (usage.session, usage.model, int(at // QUARTER))) not in totals:
            totals[group] = _total_for(index, vendor, stretch.progress.folder, *group)
        card = index.card(usage.model, usage.variant)
        cost = round(card.dollars(usage, at) * PER_DOLLAR) if card else None
        values = key, file, totals[group], at, *usage.tokens, cost
        db.execute(
            "INSERT INTO replies (id, file, total, at, input, output, cache_read, cache_write, cost)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            values,
        )
    db.executemany("UPDATE files SET shares = 1 WHERE id = ?", [(each,) for each in sharing])


def _total_for(index: Index, vendor: str, folder: str, session: str, model: str, quarter: int) -> int:
    """The row of `totals` to which such replies add."""
    columns = "vendor, session, folder, model, quarter"
    key = vendor, *map(storable, (session, folder, model)), quarter
    index.db.execute(f"INSERT OR IGNORE INTO totals ({columns}) VALUES (?, ?, ?, ?, ?)", key)
    return int(
        index.db.execute(f"SELECT id FROM totals WHERE ({columns}) = (?, ?, ?, ?, ?)", key).fetchone()[0]
    )
