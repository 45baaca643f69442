"""The table of waived findings, and all SQL on it. `engine/waivers.py` decides what goes in."""

from __future__ import annotations

from collections.abc import Sequence
from sqlite3 import Connection, Row

from sofagent_tui.core.store import Store

_COLUMNS = "rule, path, reason, who, expires_at"


def unexpired(store: Store, repository: str, now: float) -> list[Row]:
    """A repository's waivers that still hold, those that end soonest first."""
    sql = (
        f"SELECT {_COLUMNS} FROM finding_waivers WHERE repository = ? AND expires_at > ? ORDER BY expires_at"
    )
    return store.rows(sql, (repository, now))


def save(db: Connection, repository: str, waiver: Sequence[object]) -> None:
    """Adds or replaces a waiver: its rule, path, reason, author and end."""
    sql = f"INSERT OR REPLACE INTO finding_waivers (repository, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?)"
    db.execute(sql, (repository, *waiver))


def delete(db: Connection, repository: str, rule: str, path: str) -> None:
    sql = "DELETE FROM finding_waivers WHERE repository = ? AND rule = ? AND path = ?"
    db.execute(sql, (repository, rule, path))


def entries(store: Store, repository: str) -> list[Row]:
    """Each time that one of a repository's findings was waived or a waiver revoked, oldest first."""
    return store.rows(
        "SELECT at, kind, body FROM ledger WHERE kind IN ('finding.waived', 'finding.revoked')"
        " AND subject = ? AND json_valid(body) ORDER BY seq",
        (repository,),
    )


def with_last_entry(store: Store) -> list[Row]:
    """Each waiver, with the `kind` and `body` of the last ledger entry about it, read at one moment."""
    return store.rows(
        "SELECT w.rule, w.path, w.reason, w.who, w.expires_at, l.kind, l.body"
        " FROM finding_waivers w LEFT JOIN ledger l ON l.seq = ("
        " SELECT MAX(seq) FROM ledger WHERE kind IN ('finding.waived', 'finding.revoked')"
        " AND subject = w.repository AND CASE WHEN json_valid(body)"
        " THEN json_extract(body, '$.rule') = w.rule AND json_extract(body, '$.path') = w.path END)"
    )
