"""Reads calls and waivers as they are stored, so that they can be compared with the ledger."""

from __future__ import annotations

from sqlite3 import Row

from sofagent_tui.core.calls.records import GATE, VENDOR
from sofagent_tui.core.store import Store
from sofagent_tui.core.store.ledger_reading import subjects_query

ANSWERS = "call.approved", "call.denied", "call.waived"
"""The kinds of ledger entry that record a person's answer to a call."""


def call_row(store: Store, call_id: str) -> Row | None:
    """The columns of a call that its ledger entry covers."""
    sql = (
        "SELECT vendor, tool, fingerprint, summary, note, input, edited, cwd, session, state, decided_by,"
        " decided_at FROM calls WHERE id = ?"
    )
    return next(iter(store.rows(sql, (call_id,))), None)


def waiver_row(store: Store, waiver_id: str) -> Row | None:
    """The columns of a waiver that its ledger entries cover."""
    sql = (
        "SELECT vendor, tool, scope, workspace, covers, created_by, expires_at, revoked_at"
        " FROM waivers WHERE id = ?"
    )
    return next(iter(store.rows(sql, (waiver_id,))), None)


def calls_without_entry(store: Store) -> list[str]:
    """The ids of calls that are marked as decided by a person, and that the ledger does not name."""
    sql = (
        "SELECT id FROM calls WHERE state IN ('approved', 'denied', 'waived')"
        " AND COALESCE(decided_by, '') != ? AND (state = 'approved' OR decided_by IS NOT ?)"
        f" AND id NOT IN ({subjects_query(ANSWERS)})"
    )
    return [str(row["id"]) for row in store.rows(sql, (VENDOR, GATE, *ANSWERS))]


def waivers_without_entry(store: Store) -> list[str]:
    """The ids of waivers whose granting is not in the ledger."""
    kinds = ("waiver.granted",)
    sql = f"SELECT id FROM waivers WHERE id NOT IN ({subjects_query(kinds)})"
    return [str(row["id"]) for row in store.rows(sql, kinds)]
