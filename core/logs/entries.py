"""What all sources of the timeline have in common: their entries, and the questions put to them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from sofagent_tui.core.audit.reports.report import Report
from sofagent_tui.core.base.secrets import mask, mask_start
from sofagent_tui.core.base.times import iso

Level = Literal["info", "ok", "warn", "error"]
TaskKind = Literal["task", "checkpoint", "loop", "operation"]
TaskOutcome = Literal["ok", "failed", "partial"]
SourceKind = Literal["tasks", "notices", "log", "progress", "calls", "own", "audits", "retained"]
"""`own` is the panel's notices, and `retained` what a file held before it was overwritten."""

RANKS: dict[Level, int] = {"info": 0, "ok": 0, "warn": 1, "error": 2}
LINE_SHOWN = 4000
"""A line is cut to so many bytes before it is parsed or listed."""


class Task(NamedTuple):
    """One record of a task log. None is unknown."""

    time: float | None
    title: str
    file: str
    kind: TaskKind = "task"
    """A checkpoint's figures are those so far. An operation is on one file."""
    status: str | None = None
    """In the writer's own words."""
    outcome: TaskOutcome | None = None
    tokens: int | None = None
    cost: float | None = None
    currency: str | None = None
    model: str | None = None
    skills: tuple[str, ...] = ()

    def as_json(self) -> dict[str, object]:
        return {**self._asdict(), "time": iso(self.time), "skills": list(self.skills)}


class Gist(NamedTuple):
    """What a record says. Its secrets are masked."""

    time: float | None
    level: Level
    origin: str
    """One word for who wrote it."""
    title: str
    notes: tuple[str, ...] = ()
    """How it went, in a few words each. The most telling comes first."""
    fields: tuple[tuple[str, str], ...] = ()
    task: Task | None = None
    trouble: str | None = None
    """Why it could not be read as its file's format."""
    diff: str | None = None
    """For a notice of a change to an instruction file."""
    call: str | None = None
    """For a call, its id."""
    report: Report | None = None
    """For an audit."""
    tool: str = ""
    """For a call, or a sub-agent's step, the tool that it used."""

    @property
    def headline(self) -> str:
        """The title, after the tool if there is one."""
        return f"{self.tool}  {self.title}" if self.tool else self.title


class Spot(NamedTuple):
    """Where a record is in the timeline, as its entry gives it. Without a source, only a moment."""

    source: str
    start: int
    order: float


class TimelineEntry(NamedTuple):
    """One record of a source, with its place in that source and in the timeline."""

    source: str
    start: int
    """Its place in the source, as a byte offset or a row number. It stays while the source only grows."""
    order: float
    """Its time, or for want of one that of a neighbour."""
    gist: Gist | None
    """None for a milestone: no record, only word of how far a long search has come."""
    text: str = ""
    """The record as it was written, with secrets masked and long lines cut."""
    cut: bool = False

    @property
    def key(self) -> tuple[str, int]:
        return self.source, self.start

    @property
    def spot(self) -> Spot:
        return Spot(self.source, self.start, self.order)


@dataclass(frozen=True)
class Query:
    """Which records are wanted. The empty one wants all."""

    words: tuple[str, ...] = ()
    """In lower case. Each must be in the record."""
    rank: int = 0
    tasks: bool = False

    def __bool__(self) -> bool:
        return bool(self.words or self.rank or self.tasks)

    def wants(self, gist: Gist, text: Callable[[], str]) -> bool:
        if RANKS[gist.level] < self.rank or (self.tasks and not gist.task):
            return False
        whole = text().lower() if self.words else ""
        return all(word in whole for word in self.words)


def words_of(text: str) -> tuple[str, ...]:
    return tuple(text.lower().split())


class Source(Protocol):
    """Records in a fixed order, read from any place in either direction."""

    @property
    def name(self) -> str:
        """A file's path, or a word."""

    @property
    def kind(self) -> SourceKind: ...

    @property
    def end(self) -> int: ...

    @property
    def modified(self) -> float | None:
        """When it was last written, if that is known."""

    def after(self, place: int, query: Query) -> Iterator[TimelineEntry]:
        """The records that start at or after `place`, with milestones between them."""

    def before(self, place: int, query: Query) -> Iterator[TimelineEntry]:
        """The records that start before `place`, the last one first."""


class Format(NamedTuple):
    """How the lines of one kind of file make records."""

    read: Callable[[Sequence[str]], Gist | None]
    """Gets the lines of one record, masked. None if they say nothing."""
    heads: Callable[[str], object] | None = None
    """Whether a line may own the lines below it."""
    owns: Callable[[Sequence[str]], int] = len
    """Of a head and the lines below, how many make its record. The rest stand alone."""
    json: bool = False


def cut(text: str, length: int) -> str:
    """Shortens text to `length`. Secrets are masked first, as half of one would not be found."""
    if len(text) > length + 1000:
        return mask_start(text, length) + "…"
    shown = mask(text)
    return shown if len(shown) <= length else shown[:length] + "…"
