"""The record of each deployment and activation, with all that is needed to undo it."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.hub.params import Value
from sofagent_tui.core.hub.tree import Tree, TreeItem
from sofagent_tui.core.store import Store
from sofagent_tui.core.store.services import Services

StepKind = Literal["deploy", "activate"]
StepState = Literal["applying", "done", "undoing", "undone"]
"""A step is `applying` or `undoing` while its files change, and stays so only if the process is killed."""

Listing = dict[str, tuple[int, str]]
"""A tree without its contents: each path's mode and hash."""


class Origin(NamedTuple):
    """Where a deployment came from, with the values that were filled in."""

    source: str
    folder: str
    commit: str | None
    version: str
    digest: str
    values: dict[str, Value]
    who: str
    at: float


class Activation(NamedTuple):
    """What a step did to the active workflow's file."""

    file: str
    before: str | None
    """The hash of what the file held, or None if there was no file."""
    after: str


class Step(NamedTuple):
    """One deployment or activation."""

    id: int
    name: str
    kind: StepKind
    """`activate` is for a step that changed nothing but the active workflow."""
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
        """The step as JSON, for the `record` column."""
        activation = self.activation and self.activation._asdict()
        record = {**self._asdict(), "origin": self.origin._asdict(), "activation": activation}
        return json.dumps({key: value for key, value in record.items() if key not in ("id", "name")})


class Row(NamedTuple):
    """A stored step, and whether the files are as it made them."""

    step: Step
    state: StepState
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
    sql = (
        "SELECT id, name, state, witness, record FROM hub_steps"
        " WHERE repo = ? AND state != 'undone' ORDER BY id"
    )
    for row in services.store.rows(sql, [repo_key(services)]):
        record, state = json.loads(row["record"]), row["state"]
        record["origin"] = Origin(**record["origin"])
        record["activation"] = record["activation"] and Activation(**record["activation"])
        happened = inode(folder_of(services, row["name"])) == row["witness"]
        in_force = state == "done" or happened == (state == "applying")
        found.append(Row(Step(row["id"], row["name"], **record), state, in_force))
    return found


def begin(services: Services, step: Step, witness: str | None) -> None:
    """Stores a new step as `applying`. `witness` is the inode that the deployed folder is to have."""
    sql = "INSERT INTO hub_steps (repo, name, state, witness, record) VALUES (?, ?, 'applying', ?, ?)"
    with services.store.writing() as db:
        db.execute(sql, (repo_key(services), step.name, witness, step.packed()))


def begin_undoing(store: Store, step: Step, witness: str | None) -> None:
    """Marks a step as `undoing`. `witness` is the inode that the deployed folder is to have."""
    with store.writing() as db:
        db.execute("UPDATE hub_steps SET state = 'undoing', witness = ? WHERE id = ?", (witness, step.id))


def finish(store: Store, step: Step, state: Literal["done", "undone"]) -> None:
    """Stores how a step has ended."""
    with store.writing() as db:
        db.execute("UPDATE hub_steps SET state = ?, record = ? WHERE id = ?", (state, step.packed(), step.id))


def forget(store: Store, step: Step) -> None:
    """Removes a step that changed nothing."""
    with store.writing() as db:
        db.execute("DELETE FROM hub_steps WHERE id = ?", [step.id])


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


def keep(store: Store, entry: TreeItem) -> str:
    """Stores a file's content, and returns the hash by which `content` finds it."""
    digest = entry.hash
    with store.writing() as db:
        db.execute("INSERT OR IGNORE INTO hub_contents (hash, data) VALUES (?, ?)", (digest, entry.data))
    return digest


def keep_tree(store: Store, tree: Mapping[str, TreeItem]) -> Listing:
    return {path: (entry.mode, keep(store, entry)) for path, entry in tree.items()}


def content(store: Store, digest: str) -> bytes:
    data: bytes | None = store.value("SELECT data FROM hub_contents WHERE hash = ?", [digest])
    if data is None or TreeItem(0, data).hash != digest:
        raise FileError(store.path, say("the stored copy of a deployed file is damaged"))
    return data


def tree_of(store: Store, listing: Listing) -> Tree:
    return {path: TreeItem(mode, content(store, digest)) for path, (mode, digest) in listing.items()}
