"""Finds damage in a store of any format."""

import contextlib
import sqlite3
import time

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.store import Store, changes, marks
from sofagent_tui.core.store.migrations import empty_store

_PARTS = """
    SELECT CASE name WHEN tbl_name THEN name ELSE tbl_name || '.' || name END FROM main.sqlite_master UNION
    SELECT owner.name || '.' || part.name
    FROM main.sqlite_master AS owner, pragma_table_info(owner.name, 'main') AS part
"""
_UNSOUND_CALL = """
    SELECT 1 FROM calls AS new WHERE seq > ? AND NOT (
        length(input) AND seq IS (SELECT seq FROM calls WHERE id = new.id)
        AND EXISTS (
            SELECT 1 FROM calls INDEXED BY calls_by_time WHERE asked_at = new.asked_at AND seq = new.seq
        ) AND EXISTS (
            SELECT 1 FROM calls INDEXED BY calls_by_session
            WHERE vendor = new.vendor AND session IS new.session AND seq = new.seq
        )
    ) LIMIT 1
"""


def damage_since(store: Store, mark: marks.Mark) -> tuple[list[str], marks.Mark]:
    """The `damage`, and if there is none, a mark for the next check.

    SQLite can only check a whole file. So while that check is recent, and no table has been added or dropped,
    only the new calls are read, and each is looked up in the indexes.
    """
    reached: marks.Mark = {}
    with contextlib.suppress(sqlite3.DatabaseError, *marks.UNUSABLE):
        now = changes.position(store)
        reached = {"whole_at": time.time(), "position": now}
        then = changes.Position(*mark["position"])
        known = now.follows(then) and marks.is_recent(mark["whole_at"])
        if known and not store.value(_UNSOUND_CALL, (then.call,)):
            return [], {**mark, "position": now}
    found = damage(store)
    return found, {} if found else reached


def damage(store: Store) -> list[str]:
    """What SQLite finds wrong, or else the missing parts: to SQLite, a dropped table is no damage."""
    answers = [" ".join(row[0].split()) for row in store.rows("PRAGMA main.integrity_check(10)")]
    return _missing_parts(store) if answers == ["ok"] else answers


def _missing_parts(store: Store) -> list[str]:
    """The tables, indexes and columns that a new store of the same format has, and this one lacks."""
    with empty_store(max(1, store.value("PRAGMA main.user_version"))) as new:
        missing = _names(new.execute(_PARTS).fetchall()) - _names(store.rows(_PARTS))
    outermost = (name for name in sorted(missing) if name.rpartition(".")[0] not in missing)
    return [say("{name} is missing", name=name) for name in outermost]


def _names(rows: list[sqlite3.Row]) -> set[str]:
    return {row[0] for row in rows}
