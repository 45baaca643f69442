"""The record of each deployment and activation, with all that is needed to undo it."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.hub.params import Value
from sofagent_tui.core.hub.tree import Entry, Tree
from sofagent_tui.core.store import Store
from sofagent_tui.core.store.services import Services

Listing = dict[str, tuple[int, str]]
"""A tree without its contents: each path's mode and hash."""


class Origin(NamedTuple):
    source: str
    folder: str
    commit: str | None
    version: str
    digest: str
    values: dict[str, Value]
    who: str
    at: float


class Activation(NamedTuple):
    file: str
    before: str | None
    """The hash of what the file held, or None if there was no file."""
    after: str


class Step(NamedTuple):
    id: int
    name: str
    kind: str
    """`deploy`, or `activate` for one that changed nothing else."""
    who: str
    at: float
    origin: Origin
    base: Listing
    """The template as it was filled in, without the operator's edits."""
    before: Listing | None
    after: Listing
    activation: Activation | None
    made: list[str]
    """The folders that had to be made for it, innermost first."""

    def packed(self) -> str:
        activation = self.activation and self.activation._asdict()
        record = {**self._asdict(), "origin": self.origin._asdict(), "activation": activation}
        return json.dumps({key: value for key, value in record.items() if key not in ("id", "name")})


class Row(NamedTuple):
    step: Step
    state: str
    in_force: bool


def folder_of(services: Services, name: str) -> Path:
    return services.places.repo / ".sofagent" / "workflows" / name


def repo_key(services: Services) -> bytes:
    return os.fsencode(os.path.realpath(services.places.repo))


def inode(folder: Path) -> str | None:
    return str(os.lstat(folder).st_ino) if os.path.lexists(folder) else None


def rows(services: Services) -> list[Row]:
    """This repository's steps, oldest first. The folder tells whether one that was cut short took effect."""
    found = []
    sql = "SELECT * FROM hub_steps WHERE repo = ? AND state != 'undone' ORDER BY id"
    for row in services.store.rows(sql, [repo_key(services)]):
        record, state = json.loads(row["record"]), row["state"]
        record["origin"] = Origin(**record["origin"])
        record["activation"] = record["activation"] and Activation(**record["activation"])
        happened = inode(folder_of(services, row["name"])) == row["witness"]
        in_force = state == "done" or happened == (state == "applying")
        found.append(Row(Step(row["id"], row["name"], **record), state, in_force))
    return found


def history(services: Services) -> dict[str, list[Step]]:
    """The steps in force, by name, oldest first."""
    steps: dict[str, list[Step]] = {}
    for row in rows(services):
        if row.in_force:
            steps.setdefault(row.step.name, []).append(row.step)
    return steps


def last_step(services: Services, name: str) -> Step | None:
    return next(reversed(history(services).get(name, [])), None)


def last_activation(store: Store, file: str) -> tuple[int, str] | None:
    """The id and name of the step that last wrote an active workflow, from whichever repository."""
    sql = "SELECT id, name, record FROM hub_steps WHERE state != 'undone' ORDER BY id DESC"
    for row in store.rows(sql):
        if (json.loads(row["record"])["activation"] or {}).get("file") == file:
            return row["id"], row["name"]
    return None


def keep(store: Store, entry: Entry) -> str:
    with store.writing() as db:
        db.execute("INSERT OR IGNORE INTO hub_contents VALUES (?, ?)", (digest := entry.hash, entry.data))
    return digest


def keep_tree(store: Store, tree: Mapping[str, Entry]) -> Listing:
    return {path: (entry.mode, keep(store, entry)) for path, entry in tree.items()}


def content(store: Store, digest: str) -> bytes:
    data: bytes | None = store.value("SELECT data FROM hub_contents WHERE hash = ?", [digest])
    if data is None or Entry(0, data).hash != digest:
        raise FileError(store.path, say("the stored copy of a deployed file is damaged"))
    return data


def tree_of(store: Store, listing: Listing) -> Tree:
    return {path: Entry(mode, content(store, digest)) for path, (mode, digest) in listing.items()}
