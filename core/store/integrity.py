"""Finds damage in a store of any format."""

import sqlite3

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.store import Store
from sofagent_tui.core.store.migrations import empty_store

_PARTS = """
    SELECT CASE name WHEN tbl_name THEN name ELSE tbl_name || '.' || name END FROM main.sqlite_master UNION
    SELECT owner.name || '.' || part.name
    FROM main.sqlite_master AS owner, pragma_table_info(owner.name, 'main') AS part
"""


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
