"""One think.md as it was read, and the lessons that such files hold together."""

from __future__ import annotations

import os
from bisect import bisect_right
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.personal import find_private, mask_private
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.base.secrets import MASK, Secret
from sofagent_tui.core.base.times import DAY
from sofagent_tui.core.env.locations import DataFolder, Places
from sofagent_tui.core.think.confidence import Figure, LessonState, Scale, figure_of
from sofagent_tui.core.think.disk import read_whole
from sofagent_tui.core.think.document import Document, read_document
from sofagent_tui.core.think.entries import Clause, ThinkEntry, by_text, parse_entries
from sofagent_tui.core.think.folders import lesson_folders
from sofagent_tui.core.think.wording import NO_TAGS, estimate_tokens, id_of

NAME, ARCHIVE = "think.md", "think.archive.md"


@dataclass(frozen=True, eq=False)
class ThinkFile:
    """One think.md, parsed."""

    folder: DataFolder
    document: Document
    entries: Sequence[ThinkEntry]
    tokens: int
    secret_lines: tuple[int, ...]
    secrets: dict[int, list[str]]
    """The secrets in each entry that has some, by the entry's start."""

    @property
    def path(self) -> Path:
        return self.folder.path / NAME

    def text_of(self, entry: ThinkEntry) -> str:
        return self.document.text[entry.start : entry.end]


class Sighting(NamedTuple):
    """One place where a lesson stands."""

    file: ThinkFile
    entry: ThinkEntry
    clause: Clause

    @property
    def text(self) -> str:
        """The lesson's words here, masked."""
        secrets = self.file.secrets.get(self.entry.start)
        return without_secrets(self.clause.text, secrets) if secrets else self.clause.text


def without_secrets(words: str, secrets: Iterable[str]) -> str:
    """Masks the secrets in `words`.

    `secrets` are those of the entry: taken out of it, one may no longer look like a secret.
    """
    for secret in secrets:
        words = words.replace(" ".join(secret.split()), MASK)
    return mask_private(words)


class Lesson(NamedTuple):
    """All sightings of one wording, and how far to trust it."""

    digest: str
    text: str
    """As its newest sighting words it, masked."""
    sightings: Sequence[Sighting]
    """Oldest first, with the undated before all others."""
    figure: Figure
    idle_days: int | None
    state: LessonState
    reviewed: bool
    has_secret: bool
    """Anywhere in one of its entries."""
    opposes: tuple[str, ...] = ()
    """In the brief: the ids of the lessons there that say the opposite."""

    @property
    def id(self) -> str:
        return id_of(self.digest)

    @property
    def confidence(self) -> float:
        return self.figure.value

    @property
    def last_seen(self) -> float | None:
        return self.sightings[-1].entry.time

    @property
    def files(self) -> list[ThinkFile]:
        return list(dict.fromkeys(sighting.file for sighting in self.sightings))


def think_folders(places: Places, more: Iterable[DataFolder] = ()) -> list[DataFolder]:
    """The data folders that have a think.md. Two links to one file count once."""
    found: dict[str, DataFolder] = {}
    for folder in *lesson_folders(places), *more:
        if os.path.lexists(folder.path / NAME):
            found.setdefault(os.path.realpath(folder.path / NAME), folder)
    return list(found.values())


_last_read: dict[DataFolder, ThinkFile] = {}


def read_think_file(folder: DataFolder) -> ThinkFile:
    """Reads a folder's think.md. It is parsed again only if its bytes have changed."""
    data = read_whole(folder.path / NAME)
    if (known := _last_read.get(folder)) and known.document.data == data:
        return known
    document = read_document(folder.path / NAME, data)
    entries = parse_entries(document.text, by_text(known.document.text, known.entries) if known else None)
    secrets: dict[int, list[str]] = {}
    lines, line, done, newline = [], 1, 0, document.line_end[-1]
    clean = known.document.text if known and not known.secret_lines else ""
    for secret in _secrets_in(document.text, clean):
        line, done = line + document.text.count(newline, done, secret.start), secret.start
        lines.append(line)
        if index := bisect_right(entries, secret.start, key=lambda entry: entry.start):
            entry = entries[index - 1]
            if secret.start < entry.end:
                secrets.setdefault(entry.start, []).append(document.text[secret.start : secret.end])
    tokens = estimate_tokens(document.text)
    file = _last_read[folder] = ThinkFile(
        folder, document, entries, tokens, tuple(dict.fromkeys(lines)), secrets
    )
    return file


def _secrets_in(text: str, clean: str) -> list[Secret]:
    """The secrets in a file's text.

    Most lines of a large file are repeats, and most files hold no secret: so look at each line once, and
    not at those of `clean`, a text that is known to hold none.
    """
    seen = set(clean.split("\n"))
    distinct = "\n".join([line for line in dict.fromkeys(text.split("\n")) if line not in seen])
    return find_private(text) if "PRIVATE KEY" in text or find_private(distinct) else []


def gather(
    files: Iterable[ThinkFile],
    scale: Scale,
    now: float,
    reviewed: Container[str] = (),
    only: Container[str] | None = None,
) -> list[Lesson]:
    """The lessons of `files`, oldest first by their newest sighting. `only` are the ids that are wanted."""
    seen: dict[str, list[Sighting]] = {}
    for file in files:
        for entry in file.entries:
            for clause in entry.clauses:
                if only is not None and id_of(clause.digest) not in only:
                    continue
                sightings = seen.setdefault(clause.digest, [])
                if not sightings or sightings[-1].entry is not entry:
                    sightings.append(Sighting(file, entry, clause))
                else:
                    first = sightings[-1].clause
                    sightings[-1] = Sighting(file, entry, first._replace(tags=first.tags | clause.tags))
    lessons = [_lesson(digest, found, scale, now, digest in reviewed) for digest, found in seen.items()]
    return sorted(lessons, key=lambda lesson: _age_order(lesson.sightings[-1]))


def _age_order(sighting: Sighting) -> float:
    return float("-inf") if sighting.entry.time is None else sighting.entry.time


def _lesson(digest: str, sightings: list[Sighting], scale: Scale, now: float, reviewed: bool) -> Lesson:
    if len(sightings) > 1:
        sightings.sort(key=_age_order)
    newest, weight, tags, secret = sightings[-1], None, NO_TAGS, False
    for file, entry, clause in sightings:
        tags = tags | clause.tags if clause.tags else tags
        weight = weight if entry.weight is None else entry.weight
        secret = secret or entry.start in file.secrets
    idle = _idle_days(newest.entry.time, now)
    figure = figure_of(scale, _count(sightings), weight, tags, idle)
    return Lesson(digest, newest.text, sightings, figure, idle, scale.state_at(idle), reviewed, secret)


def _count(sightings: Sequence[Sighting]) -> int:
    """A committed think.md has a copy in every worktree, and the copies of an entry count as one."""
    if len(sightings) == 1 or all(each.file.folder.origin != "checkout" for each in sightings):
        return len(sightings)
    return len({(each.entry.time, each.entry.title) for each in sightings})


def merged(lessons: Sequence[Lesson], scale: Scale, now: float) -> Lesson:
    """What the first lesson would be, with the sightings of the others too."""
    by_entry: dict[tuple[ThinkFile, int], Sighting] = {}
    for file, entry, clause in (sighting for lesson in lessons for sighting in lesson.sightings):
        known = by_entry.get((file, entry.start))
        tags = clause.tags | known.clause.tags if known else clause.tags
        by_entry[file, entry.start] = Sighting(file, entry, clause._replace(tags=tags))
    reviewed = any(lesson.reviewed for lesson in lessons)
    joined = _lesson(lessons[0].digest, list(by_entry.values()), scale, now, reviewed)
    return joined._replace(text=lessons[0].text)


def course(lesson: Lesson, scale: Scale, moments: Iterable[float]) -> list[float | None]:
    """The confidence at each of `moments`, in order, from the sightings up to then. None before the first."""
    values: list[float | None] = []
    known, weight, last = 0, None, None
    tags = NO_TAGS
    for moment in moments:
        while known < len(lesson.sightings) and _age_order(lesson.sightings[known]) <= moment:
            _file, entry, clause = lesson.sightings[known]
            known, last, tags = known + 1, entry.time, tags | clause.tags
            weight = weight if entry.weight is None else entry.weight
        idle = _idle_days(last, moment)
        values.append(
            None
            if idle is None
            else figure_of(scale, _count(lesson.sightings[:known]), weight, tags, idle).value
        )
    return values


def _idle_days(last_seen: float | None, now: float) -> int | None:
    return None if last_seen is None else max(0, int((now - last_seen) // DAY))


def find_lessons(lessons: Iterable[Lesson], ids: Sequence[str]) -> list[Lesson]:
    """The lessons with these ids, each once, in that order."""
    known = {lesson.id: lesson for lesson in lessons}
    for lesson_id in ids:
        if lesson_id.strip().lower() not in known:
            raise UserError(say("there is no lesson with the id '{id}'", id=lesson_id))
    return [known[wanted] for wanted in dict.fromkeys(each.strip().lower() for each in ids)]
