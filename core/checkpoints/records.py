"""The table of checkpoints."""

import json
import os
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from sofagent_tui.core.base.i18n import Phrase, pack, say, unpack
from sofagent_tui.core.base.problems import UnknownId
from sofagent_tui.core.base.secrets import mask
from sofagent_tui.core.store import Store, storable

Kind = Literal["start", "discard", "end", "quit", "undo", "undone"]
"""When it was taken: as a turn starts, before a call that discards work, as a turn ends, as a session ends in
mid-turn, or before and after an undo."""
WhyLeftOut = Literal["secret", "large", "repository", "unreadable"]


class Snapshot(NamedTuple):
    """The files of a workspace at one moment."""

    tree: str
    modes: str
    """A blob with the permissions that git's two modes and `umask` do not give. Empty if there are none."""
    umask: int
    left_out: dict[str, WhyLeftOut]
    """Beside the ignored files, which are not listed."""
    head: str | None
    """The commit that the user had checked out."""


class Checkpoint(NamedTuple):
    seq: int
    id: str
    at: float
    kind: Kind
    label: str
    vendor: str | None
    session: str | None
    workspace: str
    files: Snapshot

    @property
    def agent(self) -> "Agent":
        return self.vendor, self.session

    @property
    def prompt(self) -> str:
        """The start of the prompt at which it was taken, if there was one."""
        return self._in_label("prompt")

    @property
    def undoes(self) -> str:
        """For an undo, the id of the checkpoint that it went back to."""
        return self._in_label("id")

    def _in_label(self, name: str) -> str:
        return str(self.label.values.get(name, "")) if isinstance(self.label, Phrase) else ""

    def as_json(self) -> dict[str, object]:
        from sofagent_tui.core.base.times import iso

        named = {
            name: getattr(self, name) for name in ("id", "vendor", "session", "workspace", "kind", "label")
        }
        return {**named, "at": iso(self.at), "left_out": self.files.left_out}


Agent = tuple[str | None, str | None]
"""A vendor, and its own id for a session."""


def add(
    store: Store, workspace: str, files: Snapshot, kind: Kind, label: str, agent: Agent, now: float
) -> Checkpoint:
    name, (vendor, session) = os.urandom(4).hex(), agent
    details = json.dumps({key: value for key, value in files._asdict().items() if key != "tree"})
    with store.writing(durable=kind in ("undo", "undone")) as db:
        db.execute(
            "INSERT INTO checkpoints (id, at, kind, label, vendor, session, workspace, tree, details)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                name,
                now,
                kind,
                pack(label, mask),
                vendor,
                session and storable(session),
                os.fsencode(workspace),
                files.tree,
                details,
            ),
        )
        seq = store.value("SELECT last_insert_rowid()")
    return Checkpoint(seq, name, now, kind, label, vendor, session, workspace, files)


def get(store: Store, checkpoint_id: str) -> Checkpoint:
    for found in _select(store, "id = ?", (storable(checkpoint_id),)):
        return found
    raise UnknownId(say("there is no checkpoint with the id '{id}'", id=checkpoint_id))


def of_workspace(store: Store, workspace: str, first: int = 0) -> list[Checkpoint]:
    """A workspace's checkpoints from the number `first` on, oldest first."""
    return _select(store, "workspace = ? AND seq >= ?", (os.fsencode(workspace), first))


def of_every_workspace(store: Store) -> list[Checkpoint]:
    return _select(store, "1", ())


def of_session(store: Store, session: str) -> list[Checkpoint]:
    return _select(store, "session = ?", (storable(session),))


def oldest_first(store: Store) -> list[tuple[int, float]]:
    """The number and time of every checkpoint."""
    return [(seq, at) for seq, at in store.rows("SELECT seq, at FROM checkpoints ORDER BY seq")]


def workspaces(store: Store) -> list[str]:
    return [os.fsdecode(row[0]) for row in store.rows("SELECT DISTINCT workspace FROM checkpoints")]


def forget(store: Store, numbers: Iterable[int]) -> None:
    with store.writing() as db:
        db.executemany("DELETE FROM checkpoints WHERE seq = ?", [(number,) for number in numbers])


def _select(store: Store, where: str, values: Sequence[object]) -> list[Checkpoint]:
    columns = "seq, id, at, kind, label, vendor, session, workspace, tree, details"
    return [
        Checkpoint(
            seq,
            name,
            at,
            kind,
            unpack(label),
            vendor,
            session,
            os.fsdecode(workspace),
            Snapshot(tree, **json.loads(details)),
        )
        for seq, name, at, kind, label, vendor, session, workspace, tree, details in store.rows(
            f"SELECT {columns} FROM checkpoints WHERE {where} ORDER BY seq", values
        )
    ]
