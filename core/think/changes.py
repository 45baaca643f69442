"""The operator's changes to think.md. Each looks at the file afresh, under its lock."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.personal import find_private, mask_private
from sofagent_tui.core.base.problems import EXPECTED, AlreadyTakenBack, FileError, UserError
from sofagent_tui.core.base.secrets import MASK
from sofagent_tui.core.env.locations import DataFolder, Places
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.think import rewrite
from sofagent_tui.core.think.confidence import Scale, read_scale
from sofagent_tui.core.think.entries import ThinkEntry, parse_entries
from sofagent_tui.core.think.fitting import Fit
from sofagent_tui.core.think.folders import first_folder
from sofagent_tui.core.think.history import Change, last_change, reviewed_texts
from sofagent_tui.core.think.journal import Journal, Plan, editing, open_document
from sofagent_tui.core.think.lessons import (
    ARCHIVE,
    NAME,
    Lesson,
    ThinkFile,
    find_lessons,
    gather,
    merged,
    read_think_file,
    think_folders,
    without_secrets,
)
from sofagent_tui.core.think.splices import Splice, spliced
from sofagent_tui.core.think.wording import CONFIRMED, as_clause, bare, checked_clause, digest_of, id_of


class HoldsSecret(UserError):
    """The new text looks like a secret, and the operator has not said to save it all the same."""

    def __init__(self, kind: str) -> None:
        super().__init__(say("the text looks like it holds a secret ({kind}); nothing was saved", kind=kind))
        self.kind = kind


class EntryChanged(UserError):
    """An entry is no longer what the operator saw. `now` is what stands in its place, if anything does."""

    def __init__(self, file: ThinkFile, now: ThinkEntry | None) -> None:
        super().__init__(say("the entry has changed in the file meanwhile; nothing was saved"))
        self.file, self.now = file, now


class NothingStale(UserError):
    """There was nothing to retire, which to a script is no failure."""


def folder_for_adding(places: Places) -> DataFolder:
    return next(iter(think_folders(places)), None) or first_folder(places)


def add(services: Services, text: str, allow_secret: bool = False) -> Change:
    """Appends a new lesson, as confirmed by the operator."""
    clause = checked_clause(text)
    _refuse_new_secret("", clause, allow_secret)
    folder = folder_for_adding(services.places)
    with editing(services) as journal:
        os.makedirs(folder.path, exist_ok=True)
        return _append(services, journal, "added", [(folder, clause, mask_private(bare(clause)))])


def confirm(services: Services, *ids: str) -> Change:
    """Appends a sighting of each lesson to the file that has it: the project's, if both do."""
    with editing(services) as journal:
        lessons, files = _locked_lessons(services, journal, ids)
        sightings = [
            (next(file for file in files if file in lesson.files).folder, _copy_of(lesson), lesson.text)
            for lesson in lessons
        ]
        return _append(services, journal, "confirmed", sightings)


def _copy_of(lesson: Lesson) -> str:
    """A lesson's words, to be written in another entry."""
    clause = as_clause(lesson.sightings[-1].clause.text)
    if mask_private(clause).count(MASK) < lesson.text.count(MASK):
        raise UserError(say("that would copy a secret to where it cannot be masked; reword it first"))
    return clause


def merge(services: Services, keep_id: str, *ids: str) -> Change:
    """Gives other lessons the words of one, so that their sightings count for it.

    Their old words go to the archive. The result is reviewed if one of them was.
    """
    scale, now = read_scale(services.settings()), services.clock()
    with editing(services) as journal:
        lessons, files = _locked_lessons(services, journal, (keep_id, *ids), scale)
        if len(lessons) < 2:
            raise UserError(say("a lesson cannot be merged with itself"))
        keep, *others = lessons
        clause, digests, plans = _copy_of(keep), {lesson.digest for lesson in others}, []
        # Another sighting's low weight or self-assessment must not pull down what the operator has kept.
        if merged(lessons, scale, now).figure.undecayed < max(each.figure.undecayed for each in lessons):
            clause += f" [{CONFIRMED}]"
        for file in files:
            if splices := rewrite.reworded(file.document, file.entries, digests, clause):
                _require_rest_unchanged(file, splices, {keep.digest, *digests})
                _removal, old = rewrite.retired(file.document, file.entries, digests)
                plans += [_archiving(file, old), Plan(file.document, splices)]
        reviewed = reviewed_texts(services.store)
        heir_of = None if keep.digest in reviewed else min(digests & reviewed.keys(), default=None)
        return journal.make("merged", [(lesson.digest, lesson.text) for lesson in lessons], plans, heir_of)


def reword(services: Services, lesson_id: str, text: str, allow_secret: bool = False) -> Change:
    """Gives a lesson new words in each of its sightings."""
    clause = checked_clause(text)
    with editing(services) as journal:
        [lesson], files = _locked_lessons(services, journal, [lesson_id])
        _refuse_new_secret(lesson.sightings[-1].clause.text, clause, allow_secret)
        digest, plans = digest_of(bare(clause)), []
        for file in files:
            splices = rewrite.reworded(file.document, file.entries, {lesson.digest}, clause)
            if any(sighting.entry.whole for sighting in lesson.sightings):
                _require_rest_unchanged(file, splices, {lesson.digest, digest})
            plans.append(Plan(file.document, splices))
        return journal.make("reworded", [(digest, mask_private(bare(clause)))], plans, lesson.digest)


def edit_entry(
    services: Services, seen: ThinkFile, entry: ThinkEntry, typed: str, allow_secret: bool = False
) -> Change:
    """Replaces `entry`, which the operator saw in `seen`, by `typed`."""
    if not typed.strip():
        raise UserError(say("the entry is empty; to remove its lessons, retire them"))
    old = seen.text_of(entry)
    with editing(services) as journal:
        journal.lock(seen.path)
        if not os.path.lexists(seen.path):
            raise EntryChanged(seen, None)
        file = read_think_file(seen.folder)
        found = _present_version(seen, entry, file)
        # An append gives a last line the line end that it lacked, which is no change to the entry.
        if found is None or file.text_of(found).rstrip() != old.rstrip():
            raise EntryChanged(file, found)
        old = file.text_of(found)
        new = rewrite.edited(old, typed, file.document.line_end)
        _refuse_new_secret(old, new, allow_secret)
        had = {clause.text for clause in found.clauses}
        clauses = [clause for each in parse_entries(new) for clause in each.clauses if clause.text not in had]
        plan = Plan(file.document, [Splice(found.start, old, new)])
        secrets = [new[secret.start : secret.end] for secret in find_private(new)]
        return journal.make("edited", [(c.digest, without_secrets(c.text, secrets)) for c in clauses], [plan])


def append_entry(services: Services, folder: DataFolder, typed: str, allow_secret: bool = False) -> Change:
    """Keeps the operator's text for an entry that has gone from the file while they edited it."""
    _refuse_new_secret("", typed, allow_secret)
    with editing(services) as journal:
        journal.lock(folder.path / NAME)
        document = open_document(folder.path / NAME)
        entry = f"\n{typed.strip()}\n\n".replace("\n", document.line_end)
        return journal.make("edited", [], [Plan(document, [Splice(len(document.text), "", entry)])])


def _present_version(seen: ThinkFile, entry: ThinkEntry, file: ThinkFile) -> ThinkEntry | None:
    """`entry` as `file` has it now. Headings repeat, so a neighbour that was there before is never it."""
    old = seen.text_of(entry)
    if same := [each for each in file.entries if file.text_of(each).rstrip() == old.rstrip()]:
        return min(same, key=lambda each: abs(each.start - entry.start))
    known = {seen.text_of(each) for each in seen.entries}
    new = [each for each in file.entries if file.text_of(each) not in known]
    kin = [each for each in new if each.title == entry.title or each.start == entry.start]
    return min(kin, key=lambda each: abs(each.start - entry.start), default=None)


def retire(services: Services, *ids: str) -> Change:
    """Moves lessons to the archive."""
    with editing(services) as journal:
        lessons, files = _locked_lessons(services, journal, ids)
        return _retire(journal, files, lessons)


def retire_to_fit(services: Services, plan: Fit) -> Change:
    """Retires what `plan` proposes."""
    ids, emptied = [lesson.id for lesson in plan.lessons], [file.folder for file in plan.emptied]
    with editing(services) as journal:
        lessons, files = _locked_lessons(services, journal, ids, also=emptied)
        return _retire(journal, files, lessons, emptied)


def retire_stale(services: Services, among: Iterable[str] | None = None) -> Change:
    """Retires what is stale at this moment. `among` are the ids that the operator was shown."""
    scale, shown = read_scale(services.settings()), None if among is None else set(among)
    with editing(services) as journal:
        for folder in think_folders(services.places):
            journal.lock(folder.path / NAME)
        # With a file unread, a lesson could look stale that is not: so that is an error here.
        files = [read_think_file(folder) for folder in think_folders(services.places)]
        stale = [lesson for lesson in gather(files, scale, services.clock()) if lesson.state == "stale"]
        if not (stale := [lesson for lesson in stale if shown is None or lesson.id in shown]):
            raise NothingStale(say("No lesson is stale."))
        return _retire(journal, files, stale)


def undo(services: Services, expected: Change | None = None) -> Change:
    """Takes back the last change. `expected` is the one that the operator was shown."""
    with editing(services) as journal:
        if journal.finished_an_undo:
            raise AlreadyTakenBack
        if (change := last_change(services)) is None:
            raise UserError(say("There is nothing to undo."))
        if expected and change.id != expected.id:
            raise UserError(say("another change has been made meanwhile; nothing was undone"))
        journal.undo(change)
        return change


def _locked_lessons(
    services: Services,
    journal: Journal,
    ids: Sequence[str],
    scale: Scale | None = None,
    also: Collection[DataFolder] = (),
) -> tuple[list[Lesson], list[ThinkFile]]:
    """The lessons, and the files that hold them or are in `also`. The lock of any other is left alone."""
    wanted, files, unread = {each.strip().lower() for each in ids}, [], []
    for folder in think_folders(services.places):
        try:
            file = read_think_file(folder)
        except EXPECTED as error:
            unread.append(error)
            continue
        held = (id_of(clause.digest) for entry in file.entries for clause in entry.clauses)
        if folder in also or not wanted.isdisjoint(held):
            journal.lock(file.path)
            files.append(read_think_file(folder))
    lessons = gather(files, scale or Scale(), services.clock(), only=wanted)
    if unread and len(lessons) < len(wanted):
        raise unread[0]
    return find_lessons(lessons, ids), files


def _append(
    services: Services, journal: Journal, kind: str, sightings: Sequence[tuple[DataFolder, str, str]]
) -> Change:
    """Appends an entry for each of `sightings`: where it goes, its clause, and its masked words."""
    plans = []
    for folder in dict.fromkeys(folder for folder, _clause, _shown in sightings):
        journal.lock(folder.path / NAME)
        document = open_document(folder.path / NAME)
        clauses = [clause for place, clause, _shown in sightings if place == folder]
        plans.append(Plan(document, [rewrite.manual_entry(document, clauses, services.clock())]))
    return journal.make(kind, [(digest_of(bare(clause)), shown) for _, clause, shown in sightings], plans)


def _retire(
    journal: Journal,
    files: Sequence[ThinkFile],
    lessons: Sequence[Lesson],
    emptied: Collection[DataFolder] = (),
) -> Change:
    digests, plans = {lesson.digest for lesson in lessons}, []
    for file in files:
        splices, moved = rewrite.retired(file.document, file.entries, digests, file.folder in emptied)
        if splices:
            _require_rest_unchanged(file, splices, digests)
            plans += [_archiving(file, moved), Plan(file.document, splices)]
    if not plans:
        raise UserError(say("There is nothing to retire."))
    return journal.make("retired", [(lesson.digest, lesson.text) for lesson in lessons], plans)


def _archiving(file: ThinkFile, text: str) -> Plan:
    archive = open_document(file.folder.path / ARCHIVE)
    return Plan(archive, [Splice(len(archive.text), "", text)])


def _require_rest_unchanged(file: ThinkFile, splices: Sequence[Splice], changing: set[str]) -> None:
    """Refuses splices that would change any lesson outside `changing`.

    A heading also ends the zone or the entry above it, so changing one can reach other lessons.
    """

    def others(entries: Iterable[ThinkEntry]) -> Counter[str]:
        return Counter(c.digest for entry in entries for c in entry.clauses if c.digest not in changing)

    if others(parse_entries(spliced(file.document.text, splices))) != others(file.entries):
        message = say("this would change how other entries are read; edit the entry instead")
        raise FileError(file.path, message, file.document.line_at(splices[0].at))


def _refuse_new_secret(old: str, new: str, allowed: bool) -> None:
    fresh = [secret for secret in find_private(new) if new[secret.start : secret.end] not in old]
    if fresh and not allowed:
        raise HoldsSecret(fresh[0].kind)
