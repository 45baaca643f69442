"""Makes a change to several files as one, and takes it back, whenever the process may be killed.

The store notes each step before its file is written. Whoever comes next finds out how far it got, and
either finishes the change or takes it back. Text is always written to its new place before it leaves the old.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import stat
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, FileError, Problem, cause, problem_of
from sofagent_tui.core.env.home import operator
from sofagent_tui.core.files import MB
from sofagent_tui.core.store import ledger
from sofagent_tui.core.store.own_writes import note_own_write
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.think.disk import LIMIT, append, read_whole
from sofagent_tui.core.think.document import Document, read_document
from sofagent_tui.core.think.history import Change, Step, changes_where, steps_of
from sofagent_tui.core.think.lessons import ARCHIVE, NAME
from sofagent_tui.core.think.locks import Busy, Locks
from sofagent_tui.core.think.replace import needs_tending, replace, replaced_files, tend, waiting_bytes
from sofagent_tui.core.think.splices import Splice, reversed_splices, with_context
from sofagent_tui.core.think.wording import id_of

UNDO_DEPTH = 100
_ARCHIVE_LIMIT = 256 * MB
_APPEND = "append"


class Plan(NamedTuple):
    """What is to happen to one file."""

    document: Document
    splices: Sequence[Splice]


def open_document(path: str | os.PathLike[str]) -> Document:
    """A file that is not there yet is empty."""
    try:
        return read_document(path, read_whole(path, _limit_of(path)))
    except FileNotFoundError:
        return read_document(path, b"")


def _limit_of(path: str | os.PathLike[str]) -> int:
    return _ARCHIVE_LIMIT if os.path.basename(path) == ARCHIVE else LIMIT


def _within_limit(document: Document, splices: Sequence[Splice]) -> bytes:
    """The file's bytes after `splices`. Refuses to make a file that could then not be read."""
    data, limit = document.changed(splices), _limit_of(document.path)
    if len(data) > limit:
        message = say("this would take it past the limit of {size} MB; nothing was changed", size=limit // MB)
        raise FileError(document.path, message)
    return data


@contextlib.contextmanager
def editing(services: Services, wait: bool = True) -> Iterator[Journal]:
    with Locks(services, wait) as locks:
        journal = Journal(services, locks)
        journal.recover()
        yield journal


def catch_up(services: Services) -> list[Problem]:
    """Brings in late appends and settles what a kill left, before a read, or says why that has to wait."""
    unsettled = changes_where(services.store, "state != 'made'")
    if not (unsettled or any(needs_tending(services, record) for record in replaced_files(services))):
        return []
    if services.read_only:
        why = say("Read-only mode: nothing can be changed.")
        return [_held_aside(r.file, why) for r in replaced_files(services) if waiting_bytes(services, r)]
    try:
        with editing(services, wait=False) as journal:
            return journal.problems
    except Busy:
        return []


def _held_aside(file: str, why: str) -> Problem:
    return Problem(file, say("text that was appended during a save is held aside: {cause}", cause=why))


class Journal:
    def __init__(self, services: Services, locks: Locks) -> None:
        self._services, self._store, self._locks = services, services.store, locks
        self.problems: list[Problem] = []
        self.finished_an_undo = False
        """Whether `recover` found one that had been cut short."""

    def lock(self, file: str | os.PathLike[str]) -> None:
        """The archive is covered by the lock of its think.md."""
        self._locks.take(os.path.join(os.path.dirname(file), NAME))

    def make(
        self,
        kind: str,
        lessons: Sequence[tuple[str, str]],
        plans: Sequence[Plan],
        replaces: str | None = None,
    ) -> Change:
        """Carries out one change to the memory's files.

        `lessons` are the digests and masked texts that the change is about.
        """
        contents = [_within_limit(*plan) for plan in plans]
        with self._store.writing() as db:
            values = self._services.clock(), kind, json.dumps(lessons), replaces
            number = db.execute(
                "INSERT INTO think_changes (at, state, kind, lessons, replaces)"
                " VALUES (?, 'making', ?, ?, ?)",
                values,
            ).lastrowid
            for document, splices in plans:
                anchored = json.dumps(with_context(document.text, splices))
                step = number, os.fsencode(document.path), anchored
                db.execute("INSERT INTO think_steps (change, file, splices) VALUES (?, ?, ?)", step)
        [change] = changes_where(self._store, "id = ?", number)
        with self._recovering():
            for row, plan, data in zip(steps_of(self._store, change), plans, contents, strict=True):
                self._write(row, plan.document, data)
        self._made(change)
        return change

    def undo(self, change: Change) -> None:
        for step in steps_of(self._store, change):
            self._reversal(step)  # Refuses before any file is touched.
        self._set_state(change, "undoing")
        with self._recovering():
            self._take_back(change)
        self._drop(change, undone=True)

    def recover(self) -> None:
        """What cannot be put right goes into `problems`: it may concern another project's file."""
        unsettled = changes_where(self._store, "state != 'made'")
        for step in (
            step for change in unsettled for step in steps_of(self._store, change) if step.pending_write
        ):
            self._mark(step, applied=step.applied != self._was_written(step))
        for record in replaced_files(self._services):
            try:
                tend(self._services, record, self.lock)
            except EXPECTED as error:
                self.problems.append(_held_aside(record.file, cause(error)))
        for change in unsettled:
            self._settle(change)

    @contextlib.contextmanager
    def _recovering(self) -> Iterator[None]:
        try:
            yield
        except EXPECTED:
            with contextlib.suppress(*EXPECTED):
                self.recover()
            raise

    def _settle(self, change: Change) -> None:
        steps = steps_of(self._store, change)
        if all(step.applied for step in steps):
            return self._made(change) if change.state == "making" else self._set_state(change, "made")
        try:
            self._take_back(change)
        except EXPECTED as error:
            # Nothing is lost where it stands, and `undo` can take up the rest.
            self._set_state(change, "made")
            self.problems.append(problem_of(steps[0].file, error))
        else:
            self._drop(change, undone=change.state == "undoing")
            self.finished_an_undo |= change.state == "undoing"

    def _take_back(self, change: Change) -> None:
        for step in reversed(steps_of(self._store, change)):
            if reversal := self._reversal(step):
                self._write(step, *reversal)
                if step.to_archive and not reversal[1] and not os.path.islink(step.file):
                    os.unlink(step.file)

    def _reversal(self, step: Step) -> tuple[Document, bytes] | None:
        if not step.applied:
            return None
        self.lock(step.file)
        document = open_document(step.file)
        splices = reversed_splices(document.text, step.splices, document.line_end)
        if step.to_archive and (splices is None or document.fault):
            return None
        document.require_sound()
        if splices is None:
            message = say("the entry has been changed or moved since, so this cannot be undone")
            raise FileError(step.file, message)
        return document, _within_limit(document, splices)

    def _write(self, step: Step, document: Document, data: bytes) -> None:
        """Turns `step` from not applied to applied, or back."""
        if not step.to_archive:
            before = hashlib.sha256(document.data).hexdigest() if os.path.exists(step.file) else ""
            note_own_write(self._store, before, hashlib.sha256(data).hexdigest(), step.file)
        appends = not step.applied and not any(splice.old for splice in step.splices)
        if appends or not os.path.exists(step.file):
            self._mark(step, step.applied, _APPEND)
            append(step.file, data[len(document.data) :], _mode_for(step.file))
        else:
            replace(
                self._services,
                step.file,
                document.data,
                data,
                lambda name: self._mark(step, step.applied, name),
            )
        self._mark(step, not step.applied)

    def _was_written(self, step: Step) -> bool:
        if step.pending_write != _APPEND:
            return any(r.name == step.pending_write and r.in_place for r in replaced_files(self._services))
        try:
            text = open_document(step.file).text
        except EXPECTED:
            return False
        first = step.splices[0]
        return first.old in text if step.applied else text.find(first.new, first.at) >= 0

    def _mark(self, step: Step, applied: bool, pending_write: str | None = None) -> None:
        with self._store.writing() as db:
            db.execute(
                "UPDATE think_steps SET applied = ?, pending_write = ? WHERE id = ?",
                (applied, pending_write, step.id),
            )

    def _set_state(self, change: Change, state: str) -> None:
        with self._store.writing() as db:
            db.execute("UPDATE think_changes SET state = ? WHERE id = ?", (state, change.id))

    def _made(self, change: Change) -> None:
        with self._store.writing() as db:
            self._set_state(change, "made")
            reviews = [(change.id, *review) for review in change.reviews]
            db.executemany(
                "INSERT OR REPLACE INTO think_reviews (change, digest, text) VALUES (?, ?, ?)", reviews
            )
            self._enter_in_ledger(change, change.kind)
            newest = f"SELECT id FROM think_changes ORDER BY id DESC LIMIT {UNDO_DEPTH}"
            db.execute(f"DELETE FROM think_changes WHERE state = 'made' AND id NOT IN ({newest})")
            db.execute("DELETE FROM think_steps WHERE change NOT IN (SELECT id FROM think_changes)")

    def _drop(self, change: Change, undone: bool) -> None:
        with self._store.writing() as db:
            if undone:
                self._enter_in_ledger(change, "undone")
            db.execute("DELETE FROM think_changes WHERE id = ?", (change.id,))
            db.execute("DELETE FROM think_steps WHERE change = ?", (change.id,))
            db.execute("DELETE FROM think_reviews WHERE change = ?", (change.id,))

    def _enter_in_ledger(self, change: Change, kind: str) -> None:
        ids = [id_of(digest) for digest, _text in change.lessons]
        files = [step.file for step in steps_of(self._store, change)]
        body = {"change": change.id, "lessons": ids, "files": files, "summary": change.summary}
        subject = ids[0] if len(ids) == 1 else str(change.id)
        ledger.append(self._store, self._services.clock(), f"think.{kind}", subject, operator(), body)


def _mode_for(file: str) -> int:
    """A new archive is as private as the think.md that it comes from."""
    folder, name = os.path.split(file)
    return stat.S_IMODE(os.stat(os.path.join(folder, NAME)).st_mode) | 0o600 if name == ARCHIVE else 0o666
