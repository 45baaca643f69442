"""sofagent's failure ledger, in which its loop notes what was wrong with an agent's output."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, FileError, Problem, problem_of
from sofagent_tui.core.base.secrets import mask_start
from sofagent_tui.core.base.times import parse_time
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.files.jsonfile import parse_object
from sofagent_tui.core.files.tail import Tail

MOST_READ = 10_000


class Failure(NamedTuple):
    """The records of one failure mode. The reason and the advice are the latest one's."""

    mode: str
    records: int
    skills: int
    """How many different skills, or loop runs, it was noted for."""
    last: float | None
    reason: str
    advice: str


def ledger_files(places: Places) -> list[Path]:
    return [folder.path / "evolve" / "failure-ledger.jsonl" for folder in places.candidates()]


def read_failures(places: Places) -> tuple[list[Failure], list[Problem]]:
    """The failure modes in the newest records of each ledger, the most frequent first."""
    modes: dict[str, Failure] = {}
    skills: dict[str, set[str]] = {}
    problems: list[Problem] = []
    for file in ledger_files(places):
        try:
            for record in _newest_records(file, problems):
                mode, time = _text(record, "failureMode"), parse_time(record.get("timestamp"))
                known = modes.get(mode)
                if not known or (time or 0) > (known.last or 0):
                    reason, advice = _text(record, "reason"), _text(record, "correctApproach")
                    known = Failure(mode, known.records if known else 0, 0, time, reason, advice)
                skills.setdefault(mode, set()).update(filter(None, [_text(record, "skillId")]))
                modes[mode] = known._replace(records=known.records + 1, skills=len(skills[mode]))
        except EXPECTED as error:
            problems.append(problem_of(file, error))
    return sorted(modes.values(), key=lambda each: (-each.records, each.mode)), problems


def _newest_records(file: Path, problems: list[Problem]) -> Iterator[dict[str, Any]]:
    tail, unread = Tail(file), []
    tail.look()
    for count, line in enumerate(line for line in tail.lines.backward() if line.data.strip()):
        if count == MOST_READ:
            problems.append(Problem(str(file), say("only the newest {n:,} records are counted", n=MOST_READ)))
            break
        try:
            record = parse_object(tail.lines.text(line), file)
            if not _text(record, "failureMode"):
                raise FileError(file, say("it has no '{key}'", key="failureMode"))
        except FileError as error:
            unread.append((line.start, error.problem.message))
        else:
            yield record
    if unread:
        start, message = unread.pop()
        if unread:
            message = say("{cause}; {n} more {n:record|records} cannot be read", cause=message, n=len(unread))
        problems.append(Problem(str(file), message, tail.lines.number(start)))


def _text(record: dict[str, Any], key: str) -> str:
    return mask_start(value.strip(), 500) if isinstance(value := record.get(key), str) else ""
