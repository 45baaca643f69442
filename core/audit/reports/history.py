"""One file of sofagent's history as reports: read from its end backwards, and followed as it grows."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from sofagent_tui.core.audit.reports.records import to_report
from sofagent_tui.core.audit.reports.report import Report
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, FileError, Problem, problem_of
from sofagent_tui.core.files.lines import RawLine
from sofagent_tui.core.files.tail import Tail
from sofagent_tui.core.sofagent.history_files import Keys, Locked, line_id, open_line

MOST_LISTED = 50


class HistoryFile:
    """Lines are placed from where reading began: 0, 1, … after that point, and -1, -2, … before it."""

    def __init__(self, path: Path, keys: Keys) -> None:
        self.path, self._keys = path, keys
        self._tail = Tail(path, hold=True)
        self._trouble: Problem | None = None
        self._begun = False
        self._clear(0)

    def _clear(self, start: int) -> None:
        self.unread = start
        """How many bytes at the file's beginning have not been read."""
        self._older: list[Report] = []
        self._newer: list[Report] = []
        self._before = self._after = 0
        self._bad: dict[int, tuple[int, str]] = {}
        self._locked: set[int] = set()
        self._unfinished: list[Report] = []

    @property
    def size(self) -> int:
        return self._tail.lines.size

    def reports(self) -> Iterator[Report]:
        """Those read so far, in the file's order."""
        yield from reversed(self._older)
        yield from self._newer
        yield from self._unfinished

    def look(self) -> bool:
        """Reads what was added, and says whether anything changed. An overwritten file starts afresh."""
        before, self._trouble = self._trouble, None
        try:
            if growth := self._tail.look():
                start, lines = growth.start, self._tail.lines
                if growth.restarted or not self._begun:
                    self._clear(start := lines.line_start(lines.size))
                self._read_on(start)
                self._begun = True
        except EXPECTED as error:
            self._trouble, growth = problem_of(self.path, error), None
        return bool(growth) or before != self._trouble

    def read_older(self, most: int) -> list[Report]:
        """Reads up to `most` more lines towards the beginning, and returns their reports, newest first."""
        known, lines = len(self._older), self._tail.lines
        found = list(islice(lines.backward(self.unread), most))
        for line in found:
            self._before += 1
            self._older += self._read(line, -self._before)
        self.unread = found[-1].start if found and found[-1].start > lines.first else 0
        return self._older[known:]

    def _read_on(self, start: int) -> None:
        # A last line without its newline comes again.
        self._unfinished = []
        self._bad.pop(self._after, None)
        self._locked.discard(self._after)
        for line in self._tail.lines.forward(start):
            (self._newer if line.finished else self._unfinished).extend(self._read(line, self._after))
            self._after += line.finished

    def _read(self, line: RawLine, place: int) -> list[Report]:
        try:
            if (opened := open_line(self.path, self._tail.lines, line, self._keys)) is None:
                return []
            if report := to_report(opened.record, line_id(line)):
                return [report]
            cause: str = say("neither an audit nor an event")
        except Locked:
            self._locked.add(place)
            return []
        except FileError as error:
            cause = error.problem.message if line.finished else say("the last line is unfinished")
        self._bad[place] = line.start, cause
        return []

    def problems(self) -> list[Problem]:
        file, problems = str(self.path), [self._trouble] if self._trouble else []
        for place in sorted(self._bad)[-MOST_LISTED:]:
            offset, cause = self._bad[place]
            number = self._tail.lines.number(offset) if self.unread else place + self._before + 1
            problems.append(Problem(file, cause, number))
        if (more := len(self._bad) - MOST_LISTED) > 0:
            problems.append(Problem(file, say("{n:,} more {n:line|lines} cannot be read", n=more)))
        if self._locked:
            message = say(
                "no key in sofagent's keys folder opens {n:,} encrypted {n:line|lines}",
                n=len(self._locked),
            )
            problems += Problem(file, message), *self._keys.data_problems
        return problems
