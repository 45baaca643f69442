"""What agents read, wrote and ran before a change: the gate's record of it, and their own task logs."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from sofagent_tui.core.audit.engine.change import Change
from sofagent_tui.core.base.problems import FileError, Problem, problem_of
from sofagent_tui.core.base.times import DAY, MINUTE, parse_time
from sofagent_tui.core.calls import queries, records
from sofagent_tui.core.files.jsonfile import parse_object
from sofagent_tui.core.files.reading import read_text
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.vendors.table import effects_of

_READS = (
    r"(?i)\b(?:read(?:ing|_file)?|view(?:ed)?|open(?:ed)?|cat|inspect(?:ed)?|reviewed)\b|读|查看|查阅|打开"
)
_DENIES = r"(?i)\b(?:not|never|without|didn't|skip(?:ped)?)\b|未|没有|没读|跳过"
_PATH = r"[\w./~@+-]{2,300}"


class Step(NamedTuple):
    """One thing that an agent did. Paths are from the repository's root where they lie inside it."""

    at: float
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    command: str = ""
    failed: bool = False
    session: tuple[str, str | None] | None = None
    """Vendor and session, for a step that the gate saw."""
    subagent: str | None = None
    note: str = ""
    """For a line of a Markdown log, all its words."""


class Evidence:
    def __init__(self, services: Services, root: str, change: Change) -> None:
        self.services, self.root = services, os.path.realpath(root)
        self.began = change.base.time if change.base else 0
        """When the work on this change can have begun."""
        # An agent need not read a file again after every commit, so reads count for a day at least.
        self._since, self._until = min(self.began, change.time - DAY), change.time
        self.problems: list[Problem] = []

    @cached_property
    def seen(self) -> list[Step]:
        """The calls in this worktree that the gate let run, oldest first."""
        found = queries.let_run_in(self.services.store, self.root, self._since, self._until)
        return [self._step(record) for record in found]

    @cached_property
    def claimed(self) -> list[Step]:
        """What the task logs of both layouts say."""
        steps: list[Step] = []
        for folder in self.services.places.data():
            logs = folder.path / "task" / "logs"
            for path in sorted([*logs.glob("*"), *logs.glob("*/*")]):
                try:
                    if path.suffix in (".md", ".jsonl") and (changed := path.stat().st_mtime) >= self._since:
                        read = self._operations if path.suffix == ".jsonl" else self._notes
                        steps += read(path, read_text(path, errors="replace").split("\n"), changed)
                except (OSError, FileError) as error:
                    self.problems.append(problem_of(path, error))
        # An agent often writes its log just after it commits.
        return [step for step in steps if self._since <= step.at <= self._until + 5 * MINUTE]

    def relative(self, path: str) -> str:
        return os.path.normpath(path.replace("\\", "/")).removeprefix(self.root + "/")

    def _step(self, record: records.Record) -> Step:
        call = record.call if record.edited is None else record.call._replace(input=record.edited)
        failed, command = record.outcome == "failed", effects_of(call).command
        # A tool that failed did nothing. A command that failed may have got some way.
        paths = ([], []) if failed and not command else (record.reads, record.writes)
        reads, writes = (tuple(map(self.relative, some)) for some in paths)
        return Step(
            record.asked_at, reads, writes, command, failed, (call.vendor, call.session), call.subagent
        )

    def _operations(self, path: Path, lines: list[str], changed: float) -> Iterator[Step]:
        for number, line in enumerate(lines, 1):
            try:
                entry = parse_object(line, path, number) if line.strip() else {}
            except FileError as error:
                self.problems.append(error.problem)
                continue
            at = parse_time(entry.get("ts")) or changed
            file, context = (
                text if isinstance(text := entry.get(key), str) else "" for key in ("file", "context")
            )
            if entry.get("op") == "execute":
                yield Step(at, note=f"{file} {context}")
            elif file and entry.get("op") in ("read", "write"):
                paths = (self.relative(file),)
                yield Step(at, reads=paths) if entry["op"] == "read" else Step(at, writes=paths)

    def _notes(self, path: Path, lines: list[str], changed: float) -> Iterator[Step]:
        # Its times are an agent's words, in a zone that it does not name. Only the day is trusted.
        day = parse_time(path.stem)
        at = changed if day is None else min(changed, day + DAY)
        at = min(at, self._until) if day is not None and day <= self._until else at
        for line in filter(str.strip, lines):
            reads: list[str] = []
            for clause in re.split(r"[;；。]|, (?=then|and )|，(?=然后|再)", line):
                if not re.search(_DENIES, clause):
                    reads += _paths(clause) if re.search(_READS, clause) else ()
                    yield Step(at, note=clause)
            yield Step(at, tuple(map(self.relative, reads)))


def _paths(clause: str) -> list[str]:
    """Whatever could be a path. Chinese puts no space before one, and one with a space must be quoted."""
    quoted = re.findall(r"[`\"“「]([^`\"”」]{1,300})", clause)
    bare = [*re.findall(_PATH, clause), *re.findall(_PATH, clause, re.ASCII)]
    return list({path.rstrip(".") for path in (*quoted, *bare)})
