"""Tells a reader what has changed in the store since it last looked. Triggers fill the table `changes`."""

from typing import NamedTuple

from sofagent_tui.core.store import Store

KEPT = 10_000
"""How many changes are kept. A reader that is further behind reads everything again."""
_AT_ONCE = 5000


class Position(NamedTuple):
    """How far a reader has come. It takes this before it reads, so that it misses nothing."""

    schema: int
    """Differs once a table or a trigger has been dropped or added."""
    change: int
    call: int
    """The highest `seq` that a call has had."""
    witness: str
    """The file's identity, by which another store in its place is told from it."""

    def follows(self, then: "Position") -> bool:
        """Whether this is the same store as then, at the same time or later."""
        same = bool(self.witness) and (self.schema, self.witness) == (then.schema, then.witness)
        return same and self.change >= then.change and self.call >= then.call


class Changed(NamedTuple):
    calls: set[int]
    """The `seq` of each earlier call that was changed or removed."""
    subjects: set[str]
    """The ids of the calls, waivers and reports that were, in what the ledger vouches for."""
    ledger: bool
    """Whether an entry of the ledger was."""


def position(store: Store) -> Position:
    [row] = store.rows(
        "SELECT (SELECT schema_version FROM pragma_schema_version), (SELECT max(number) FROM changes),"
        " (SELECT seq FROM main.sqlite_sequence WHERE name = 'calls'), (SELECT max(seq) FROM calls)"
    )
    return Position(row[0], row[1] or 0, max(row[2] or 0, row[3] or 0), store.witness())


def between(store: Store, then: Position, now: Position) -> Changed | None:
    """What changed from one position to a later one. None if that is not known."""
    if not now.follows(then) or now.change - then.change > KEPT:
        return None
    sql = "SELECT call, subject FROM changes WHERE number > ? AND number <= ?"
    rows = store.rows(sql, (then.change, now.change))
    if len(rows) < now.change - then.change:
        return None
    return Changed(
        {call for call, _subject in rows if call is not None and call <= then.call},
        {subject for _call, subject in rows if subject is not None},
        any(call is None and subject is None for call, subject in rows),
    )


def forget(store: Store, up_to: int) -> None:
    """Removes the changes up to a number, except the latest. It holds the write lock only briefly."""
    up_to = min(up_to, position(store).change - KEPT)
    while (oldest := store.value("SELECT min(number) FROM changes")) is not None and oldest <= up_to:
        with store.writing(durable=False) as db:
            db.execute("DELETE FROM changes WHERE number <= ?", (min(up_to, oldest + _AT_ONCE),))
