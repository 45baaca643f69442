"""What agents say that they read, wrote and ran: the task logs of both of sofagent's layouts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sofagent_tui.core.base.problems import FileError, Problem, problem_of
from sofagent_tui.core.base.times import DAY, parse_time
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.files.jsonfile import parse_object
from sofagent_tui.core.files.reading import read_text

_READS = (
    r"(?i)\b(?:read(?:ing|_file)?|view(?:ed)?|open(?:ed)?|cat|inspect(?:ed)?|reviewed)\b|读|查看|查阅|打开"
)
_DENIES = r"(?i)\b(?:not|never|without|didn't|skip(?:ped)?)\b|未|没有|没读|跳过"
_PATH = r"[\w./~@+-]{2,300}"


class Claim(NamedTuple):
    earliest: float
    latest: float
    """Between these it was done. Of a Markdown log only the day is trusted, as its times name no zone."""
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    note: str = ""
    names: tuple[str, ...] = ()
    """For a line of a Markdown log, whatever in it could be a path."""


def read_claims(places: Places, since: float, problems: list[Problem]) -> list[Claim]:
    """The claims in the logs that were written from `since` on."""
    claims: list[Claim] = []
    for folder in places.data():
        logs = folder.path / "task" / "logs"
        for path in sorted([*logs.glob("*"), *logs.glob("*/*")]):
            try:
                if path.suffix in (".md", ".jsonl") and (changed := path.stat().st_mtime) >= since:
                    lines = read_text(path, errors="replace").split("\n")
                    if path.suffix == ".md":
                        claims += _notes(path, lines, changed)
                    else:
                        claims += _operations(path, lines, changed, problems)
            except (OSError, FileError) as error:
                problems.append(problem_of(path, error))
    return claims


def _operations(path: Path, lines: list[str], changed: float, problems: list[Problem]) -> Iterator[Claim]:
    for number, line in enumerate(lines, 1):
        try:
            entry = parse_object(line, path, number) if line.strip() else {}
        except FileError as error:
            problems.append(error.problem)
            continue
        at = parse_time(entry.get("ts")) or changed
        file, context = (
            text if isinstance(text := entry.get(key), str) else "" for key in ("file", "context")
        )
        if entry.get("op") == "execute":
            yield Claim(at, at, note=f"{file} {context}")
        elif file and entry.get("op") in ("read", "write"):
            yield Claim(at, at, reads=(file,)) if entry["op"] == "read" else Claim(at, at, writes=(file,))


def _notes(path: Path, lines: list[str], changed: float) -> Iterator[Claim]:
    day = parse_time(path.stem)
    times = (changed, changed) if day is None else (min(changed, day), min(changed, day + DAY))
    for line in filter(str.strip, lines):
        reads: list[str] = []
        for clause in re.split(r"[;；。]|, (?=then|and )|，(?=然后|再)", line):
            if not re.search(_DENIES, clause):
                reads += _paths(clause) if re.search(_READS, clause) else ()
                yield Claim(*times, note=clause)
        yield Claim(*times, tuple(reads), names=tuple(_paths(line)))


def _paths(clause: str) -> list[str]:
    """Whatever could be a path. Chinese puts no space before one, and one with a space must be quoted."""
    quoted = re.findall(r"[`\"“「]([^`\"”」]{1,300})", clause)
    bare = [*re.findall(_PATH, clause), *re.findall(_PATH, clause, re.ASCII)]
    return list({path.rstrip(".") for path in (*quoted, *bare)})
