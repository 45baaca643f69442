"""Every source of the timeline: finding them, and noticing what changes in each."""

from __future__ import annotations

import os
from collections.abc import Collection
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, Problem, problem_of
from sofagent_tui.core.base.times import DAY, parse_time
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.files.tail import Tail
from sofagent_tui.core.files.unreachable import blocked
from sofagent_tui.core.logs import daemonlog, jsonlog, tasklog
from sofagent_tui.core.logs.auditsources import History, OwnAudits
from sofagent_tui.core.logs.entries import Format, Source, SourceKind
from sofagent_tui.core.logs.filesource import FileSource
from sofagent_tui.core.logs.retained import RETAINED, Retained
from sofagent_tui.core.logs.storesources import Calls, OwnNotices
from sofagent_tui.core.store.services import Services

KINDS: tuple[SourceKind, ...] = ("tasks", "notices", "log", "progress", "calls", "own", "audits")
_HELD = 32
_TASK_LOGS = (".md", ".jsonl")


class Changes(NamedTuple):
    grown: dict[str, int]
    """For each source, the place from which it must be read again."""
    restarted: set[str]
    """Sources whose places no longer mean what they did."""


def find_files(places: Places) -> tuple[dict[str, SourceKind], list[Problem]]:
    """Each log file's kind by its path, and the folders that cannot be listed."""
    found: dict[str, SourceKind] = {}
    problems: list[Problem] = []

    def listing(folder: str) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(folder) as entries:
                return sorted((e for e in entries if not e.name.startswith(".")), key=lambda e: e.name)
        except FileNotFoundError:
            problems.extend(problem for problem in blocked(folder) if problem not in problems)
            return []
        except OSError as error:
            problems.append(problem_of(folder, error))
            return []

    named = []
    for folder in places.candidates():
        for outer in listing(f"{folder.path}/task/logs"):
            month = not os.path.isfile(outer.path) and not outer.name.lower().endswith(_TASK_LOGS)
            for entry in listing(outer.path) if month else [outer]:
                if entry.name.lower().endswith(_TASK_LOGS):
                    found[entry.path] = "tasks"
        for entry in listing(f"{folder.path}/audit"):
            if entry.name.startswith("sub-progress-") and entry.name.endswith(".jsonl"):
                found[entry.path] = "progress"
        named += [f"{folder.path}/{name}" for name in ("daemon-notice.md", "orchestrator/daemon-notice.md")]
        named.append(f"{folder.path}/daemon.log")
    if not places.chosen:
        # Where each generation's macOS service sends the Node daemon's output.
        named += [f"{places.sofagent_home}/daemon.log", f"{places.repo}/data/daemon.log"]
    found |= {path: "log" if path.endswith(".log") else "notices" for path in named if os.path.lexists(path)}
    return found, problems


class Sources:
    """Keeps track of every source. `look` brings `current` up to date. For use in one thread."""

    def __init__(
        self, services: Services, kinds: Collection[SourceKind] = KINDS, remember: bool = False
    ) -> None:
        """Prepares to find the sources of these kinds. No file is touched before the first `look`.

        To `remember` is to keep, as a source of its own, what a file held before it was overwritten.
        """
        self._services, self._kinds, self._remember = services, kinds, remember
        tables = Calls(services.store), OwnNotices(services.store), OwnAudits(services.store)
        self._tables = [table for table in tables if table.kind in kinds]
        self._histories: list[History] = []
        self._store_stamp: object = None
        self._tails: dict[str, Tail] = {}
        self._failures: list[Problem] = []
        self._retained: dict[str, Retained] = {}
        self.files: dict[str, FileSource] = {}

    @property
    def current(self) -> list[Source]:
        return [*self._retained.values(), *self.files.values(), *self._tables, *self._histories]

    def look(self) -> Changes:
        changes = Changes({}, set())
        places = self._services.places
        if "audits" in self._kinds and not self._histories:
            self._histories = [
                History(f"{each.path}/audit/history.jsonl", places) for each in places.candidates()
            ]
        found, failures = find_files(places)
        wanted = {path: kind for path, kind in found.items() if kind in self._kinds}
        for path in wanted.keys() - self._tails.keys():
            self._tails[path] = Tail(path)
        # Open files are few, so only those likely to be written are held: task logs are named by date.
        likely = sorted(wanted, key=lambda path: (wanted[path] != "tasks", os.path.basename(path)))[-_HELD:]
        for path, tail in sorted(self._tails.items()):
            tail.hold = self._remember and (path in likely or path not in wanted)
            if not tail.hold:
                tail.close()
            try:
                self._look_at(tail, wanted.get(path), changes)
            except EXPECTED as error:
                failures.append(problem_of(path, error))
                self._drop(path, changes)
            if path not in wanted:
                self._drop(path, changes)
        for history in self._histories:
            try:
                if (growth := history.look()) and growth.restarted:
                    changes.restarted.add(history.name)
                elif growth:
                    changes.grown[history.name] = growth.start
            except EXPECTED as error:
                failures.append(problem_of(history.path, error))
        try:
            if self._tables and (stamp := self._services.store.stamp()) != self._store_stamp:
                for table in self._tables:
                    end, place = table.end, table.look()
                    if table.end < end:
                        changes.restarted.add(table.name)
                    elif place is not None:
                        changes.grown[table.name] = place
                self._store_stamp = stamp
        except EXPECTED as error:
            failures.append(problem_of(self._services.store.path, error))
            changes.restarted.update(table.name for table in self._tables if table.end)
            for table in self._tables:
                table.end, self._store_stamp = 0, None
        self._failures = failures
        return changes

    def _drop(self, path: str, changes: Changes) -> None:
        if tail := self._tails.pop(path, None):
            tail.close()
        if self.files.pop(path, None):
            changes.restarted.add(path)

    def problems(self) -> list[Problem]:
        """Files that cannot be read, and in each other one the records that were not understood."""
        found = list(self._failures)
        for source in self.files.values():
            if troubles := source.troubles:
                first, more = min(troubles), len(troubles) - 1
                message = troubles[first]
                if more:
                    message = say(
                        "{cause}; {n} more {n:record|records} cannot be read", cause=message, n=more
                    )
                found.append(Problem(source.name, message, _line_number(source, first)))
        return found

    def _look_at(self, tail: Tail, kind: SourceKind | None, changes: Changes) -> None:
        if not (growth := tail.look()):
            return
        path, old = tail.path, self.files.pop(tail.path, None)
        new = None
        if kind and tail.modified is not None:
            troubles = old.troubles if old and not growth.restarted else {}
            # A day's slack, for writers in other time zones.
            day = parse_time(tasklog.day_in(os.path.basename(path)))
            not_after = day and max(day + DAY, tail.modified) + DAY
            form = _format_of(tail, kind)
            new = FileSource(path, kind, form, tail.lines, tail.modified, not_after, troubles=troubles)
            self.files[path] = new
        if old and growth.restarted:
            changes.restarted.add(path)
        elif new:
            changes.grown[path] = place = new.record_start(growth.start - 1) if old else 0
            for start in [start for start in new.troubles if start >= place]:
                del new.troubles[start]
        name, lost = RETAINED + path, replace(old, lines=growth.lost) if old and growth.restarted else None
        before = self._retained.get(name) or Retained(name)
        if (after := before.brought_up_to_date(lost, new, growth.start)) is not before:
            self._retained[name] = after
            if after.entries != before.entries:
                changes.restarted.add(name)


def _line_number(source: FileSource, offset: int) -> int | None:
    try:
        return source.lines.number(offset)
    except EXPECTED:
        return None


def _format_of(tail: Tail, kind: SourceKind) -> Format:
    name = os.path.basename(tail.path)
    if kind == "progress":
        return jsonlog.progress_format(name.removeprefix("sub-progress-").removesuffix(".jsonl"))
    if kind != "tasks":
        return daemonlog.LOG if kind == "log" else daemonlog.NOTICES
    if name.lower().endswith(".jsonl"):
        return jsonlog.operations_format(tail.path)
    opening = (tail.lines.text(line, 200) for line in islice(tail.lines.forward(), 5))
    titles = (tasklog.day_in(line) for line in opening if line.startswith("# "))
    return tasklog.task_format(tail.path, tasklog.day_in(name) or next(titles, None))
