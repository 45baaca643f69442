"""What the store remembers of the operator's changes to think.md."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Literal, NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.store import Store
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.think.folders import lesson_folders
from sofagent_tui.core.think.lessons import ARCHIVE, NAME
from sofagent_tui.core.think.splices import Splice

_SHOWN = 80
ChangeState = Literal["making", "made", "undoing"]
ChangeKind = Literal["added", "reworded", "edited", "confirmed", "merged", "retired"]


class Change(NamedTuple):
    id: int
    at: float
    state: ChangeState
    kind: ChangeKind
    lessons: Sequence[tuple[str, str]]
    """The digest and the masked text of each lesson that it is about. A merge has the kept one first."""
    replaces: str | None
    """The lesson whose review passes to the first of `lessons`."""

    @property
    def reviews(self) -> list[tuple[str, str | None]]:
        """What it removed is no longer reviewed, should an agent write it again."""
        if self.kind == "retired":
            return [(digest, None) for digest, _text in self.lessons]
        if self.kind == "merged":
            gone = [(digest, None) for digest, _text in self.lessons[1:]]
            return [*gone, self.lessons[0]] if self.replaces else [*gone]
        return [(self.replaces, None), *self.lessons] if self.replaces else list(self.lessons)

    @property
    def summary(self) -> str:
        first = self.lessons[0][1] if self.lessons else ""
        text = first if len(first) <= _SHOWN else first[: _SHOWN - 1] + "…"
        if self.kind == "retired" and len(self.lessons) > 1:
            return say("Retired {n:,} lessons", n=len(self.lessons))
        if self.kind == "retired" and not self.lessons:
            return say("Retired the entries that hold no lesson")
        if self.kind == "confirmed" and len(self.lessons) > 1:
            return say("Confirmed {n:,} lessons", n=len(self.lessons))
        return {
            "merged": say("Merged {n:,} lessons into “{text}”", n=len(self.lessons), text=text),
            "added": say("Added “{text}”", text=text),
            "reworded": say("Reworded to “{text}”", text=text),
            "confirmed": say("Confirmed “{text}”", text=text),
            "retired": say("Retired “{text}”", text=text),
        }.get(self.kind) or say("Edited an entry")


class Step(NamedTuple):
    id: int
    file: str
    splices: Sequence[Splice]
    applied: bool
    pending_write: str | None
    """While the file is being written: `append`, or the name of a row in `think_replaced`."""

    @property
    def to_archive(self) -> bool:
        return os.path.basename(self.file) == ARCHIVE


def changes_where(store: Store, condition: str, *values: object) -> list[Change]:
    sql = f"SELECT id, at, state, kind, lessons, replaces FROM think_changes WHERE {condition}"
    rows = store.rows(sql, values)
    return [
        Change(number, at, state, kind, [tuple(pair) for pair in json.loads(lessons)], replaces)
        for number, at, state, kind, lessons, replaces in rows
    ]


def steps_of(store: Store, change: Change) -> list[Step]:
    sql = "SELECT id, file, splices, applied, pending_write FROM think_steps WHERE change = ? ORDER BY id"
    rows = store.rows(sql, (change.id,))
    return [
        Step(number, os.fsdecode(file), [Splice(*s) for s in json.loads(splices)], bool(applied), pending)
        for number, file, splices, applied, pending in rows
    ]


def last_change(services: Services) -> Change | None:
    """The newest change to a think.md that is in view. Those made in another project are not ours to undo."""
    mine = {os.path.realpath(folder.path / NAME) for folder in lesson_folders(services.places)}
    for number, file in services.store.rows("SELECT change, file FROM think_steps ORDER BY id DESC"):
        in_view = os.path.realpath(os.fsdecode(file)) in mine
        if in_view and (found := changes_where(services.store, "id = ? AND state = 'made'", number)):
            return found[0]
    return None


def change_states(store: Store) -> dict[int, str]:
    """The state of each change, by its id. Cheap enough to poll."""
    return {row["id"]: row["state"] for row in store.rows("SELECT id, state FROM think_changes")}


def kept_apart(store: Store) -> frozenset[tuple[str, str]]:
    """The pairs of digests that the operator has said are neither the same nor opposed, the lesser first."""
    return frozenset((one, other) for one, other in store.rows("SELECT one, other FROM think_apart"))


def keep_apart(store: Store, digests: Iterable[str]) -> None:
    with store.writing() as db:
        pairs = combinations(sorted(digests), 2)
        db.executemany("INSERT OR IGNORE INTO think_apart (one, other) VALUES (?, ?)", pairs)


def reviewed_texts(store: Store) -> dict[str, str]:
    """The operator's latest wording of each lesson that they stand behind, by its digest."""
    latest = {row[0]: row[1] for row in store.rows("SELECT digest, text FROM think_reviews ORDER BY change")}
    return {digest: text for digest, text in latest.items() if text is not None}
