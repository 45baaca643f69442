"""What a check is, and what it finds."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import Problem
from sofagent_tui.core.store.marks import Mark
from sofagent_tui.core.store.services import Services

Trouble = Literal["fail", "warn", "unknown"]
Status = Trouble | Literal["ok", "running"]
TROUBLE: tuple[Trouble, ...] = get_args(Trouble)
"""The statuses that ask for attention, worst first. The others are `ok` and, in the panel, `running`."""
TONES = {"fail": "bad", "warn": "warn", "unknown": "dim", "ok": "ok", "running": "dim"}


@dataclass(frozen=True)
class Repair:
    """A safe fix: it loses nothing, loosens nothing, and decides nothing for the operator."""

    text: str
    apply: Callable[[Services], object] = field(compare=False)
    """Looks again first, as things may have changed since the check."""
    diff: str = ""


class Fault(NamedTuple):
    level: Trouble
    file: str | None
    message: str
    fix: str
    line: int | None = None
    repair: Repair | None = None

    def place(self, short: Callable[[str], str]) -> str:
        return f"{short(self.file)}{f':{self.line}' if self.line else ''}" if self.file else ""

    def text(self, short: Callable[[str], str]) -> str:
        place = self.place(short)
        return say("{place}: {message}", place=place, message=self.message) if place else self.message


def fault_of(problem: Problem, fix: str, level: Trouble | None = None) -> Fault:
    return Fault(level or problem.level, problem.file, problem.message, fix, problem.line)


class Found(NamedTuple):
    well: str
    """What to say if there are no faults."""
    faults: Iterable[Fault] = ()
    notes: Iterable[str] = ()
    """What is worth knowing either way, such as what the check cannot see."""
    used: bool = True
    mark: Mark | None = None
    """How far it has come, for a check that can `resume`."""


def unused(message: str) -> Found:
    return Found(message, used=False)


class Check(NamedTuple):
    id: str
    group: str
    title: str
    run: Callable[[Services], Found]
    """It gets services that are read-only."""
    stamp: Callable[[Services], object]
    """Cheap, and differs when the result could."""
    pane: str | None = None
    """Where there is more to see or do."""
    reads: Callable[[Services], Iterable[str]] | None = None
    """The files that it reads through, if they can be large."""
    limit: float = 20
    """In seconds."""
    resume: Callable[[Services, Mark], Found] | None = None
    """Does what `run` does, but reads only what is new since the mark of an earlier run."""


class Result(NamedTuple):
    id: str
    group: str
    title: str
    status: Status
    message: str
    faults: tuple[Fault, ...] = ()
    """Worst first."""
    notes: tuple[str, ...] = ()
    used: bool = True
    pane: str | None = None

    @property
    def running(self) -> bool:
        return self.status == "running"

    @property
    def fix(self) -> str | None:
        return self.faults[0].fix or None if self.faults else None

    def as_json(self) -> dict[str, object]:
        problems = [
            {"level": f.level, "file": f.file, "line": f.line, "message": f.message, "fix": f.fix}
            for f in self.faults
        ]
        return {
            **{
                key: getattr(self, key)
                for key in ("id", "group", "title", "status", "message", "fix", "used")
            },
            "fixable": bool(repairs_of([self])),
            "problems": problems,
            "notes": list(self.notes),
        }


def repairs_of(results: Iterable[Result]) -> list[Repair]:
    return list(dict.fromkeys(f.repair for result in results for f in result.faults if f.repair))


def tally(results: Iterable[Result]) -> list[tuple[str, str]]:
    """Each status that occurs, with its count in words."""
    statuses = [result.status if result.used else "unused" for result in results]
    words = {
        "fail": say("{n} {n:failure|failures}", n=statuses.count("fail")),
        "warn": say("{n} {n:warning|warnings}", n=statuses.count("warn")),
        "unknown": say("{n} unknown", n=statuses.count("unknown")),
        "ok": say("{n} ok", n=statuses.count("ok")),
        "unused": say("{n} not in use", n=statuses.count("unused")),
        "running": say("{n} still running", n=statuses.count("running")),
    }
    return [(status, text) for status, text in words.items() if status in statuses]
