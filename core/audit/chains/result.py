"""What checking a chain of evidence finds."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Final, Literal, NamedTuple

from sofagent_tui.core.base.i18n import pack, say, unpack

Status = Literal["empty", "intact", "doubtful", "tampered"]
EMPTY: Final = "empty"
INTACT: Final = "intact"
DOUBTFUL: Final = "doubtful"
TAMPERED: Final = "tampered"
_WORST_LAST = EMPTY, INTACT, DOUBTFUL, TAMPERED


class Flaw(NamedTuple):
    at: int | None
    """Counts non-empty lines from 0. None where it concerns the whole chain."""
    kind: str
    status: Status
    """`doubtful` or `tampered`."""
    message: str
    record: str = ""
    """The record in words: its time and title."""
    report: str | None = None
    """The id of the report that it concerns."""

    @property
    def text(self) -> str:
        if self.at is None:
            return self.message
        if self.record:
            return say("record {n} ({what}): {message}", n=self.at, what=self.record, message=self.message)
        return say("record {n}: {message}", n=self.at, message=self.message)


class Chain(NamedTuple):
    file: str
    name: str
    records: int
    problems: list[Flaw]
    note: str | None = None
    """What its status does not prove."""

    @property
    def status(self) -> Status:
        return worst([INTACT if self.records else EMPTY, *(flaw.status for flaw in self.problems)])

    def as_json(self) -> dict[str, object]:
        problems = [
            {"index": p.at, "kind": p.kind, "status": p.status, "message": p.text, "report": p.report}
            for p in self.problems
        ]
        return {
            "file": self.file,
            "status": self.status,
            "records": self.records,
            "problems": problems,
            "note": self.note,
        }


def packed(chain: Chain) -> list[Any]:
    """A chain as JSON, from which `unpacked` makes it again in either language."""
    flaws = [flaw._replace(message=pack(flaw.message)) for flaw in chain.problems]
    return [chain.file, pack(chain.name), chain.records, flaws, chain.note and pack(chain.note)]


def unpacked(fields: list[Any]) -> Chain:
    file, name, records, flaws, note = fields
    problems = [flaw._replace(message=unpack(flaw.message)) for flaw in map(Flaw._make, flaws)]
    return Chain(file, unpack(name), records, problems, note and unpack(note))


def in_order(flaws: Iterable[Flaw]) -> list[Flaw]:
    """Tampering first, so that a flood of doubts cannot bury it."""
    return sorted(flaws, key=lambda flaw: (flaw.status != TAMPERED, flaw.at or 0))


def worst(statuses: Iterable[Status]) -> Status:
    return max(statuses, key=_WORST_LAST.index, default=EMPTY)


def status_word(status: str) -> str:
    words = {EMPTY: say("empty"), INTACT: say("intact"), DOUBTFUL: say("doubtful"), TAMPERED: say("tampered")}
    return words[status]
