"""Reads calls and waivers as they are stored, so that they can be compared with the ledger."""

from __future__ import annotations

from collections.abc import Iterator
from sqlite3 import Row

from sofagent_tui.core.calls import waivers
from sofagent_tui.core.calls.records import GATE, VENDOR
from sofagent_tui.core.store import Store
from sofagent_tui.core.store.ledger_reading import subjects_query

ANSWERS = "call.approved", "call.denied", "call.waived"
"""The kinds of ledger entry that record a person's answer to a call."""
_WAIVED_ON_ARRIVAL = "state = 'waived' AND deadline IS NULL AND COALESCE(decided_by, '') GLOB 'waiver ?*'"
"""Such a call has no entry of its own. The waivers that it names vouch for it."""


def call_row(store: Store, call_id: str) -> Row | None:
    """The columns of a call that its ledger entry covers."""
    sql = (
        "SELECT vendor, tool, fingerprint, summary, note, input, edited, cwd, session, state, decided_by,"
        " decided_at FROM calls WHERE id = ?"
    )
    return next(iter(store.rows(sql, (call_id,))), None)


def waiver_row(store: Store, waiver_id: str) -> Row | None:
    sql = f"SELECT {waivers.COLUMNS} FROM waivers WHERE id = ?"
    return next(iter(store.rows(sql, (waiver_id,))), None)


def calls_without_entry(store: Store) -> list[str]:
    """The ids of calls that are marked as decided by a person, and that the ledger does not name."""
    sql = (
        "SELECT id FROM calls WHERE CASE state"
        " WHEN 'approved' THEN decided_by IS NOT ?"
        " WHEN 'denied' THEN COALESCE(decided_by, '') NOT IN (?, ?)"
        f" WHEN 'waived' THEN NOT ({_WAIVED_ON_ARRIVAL}) END AND id NOT IN ({subjects_query(ANSWERS)})"
    )
    return [str(row["id"]) for row in store.rows(sql, (VENDOR, VENDOR, GATE, *ANSWERS))]


def waived_on_arrival(store: Store) -> Iterator[tuple[Row, list[str]]]:
    """Each call that never parked as waivers covered it, with the ids of those waivers."""
    sql = (
        "SELECT id, vendor, tool, workspace, project, fingerprint, asked_at, decided_by FROM calls"
        f" WHERE {_WAIVED_ON_ARRIVAL} ORDER BY seq"
    )
    for row in store.rows(sql):
        yield row, str(row["decided_by"]).removeprefix("waiver ").split(", ")


def waivers_without_entry(store: Store) -> list[str]:
    """The ids of waivers whose granting is not in the ledger."""
    kinds = ("waiver.granted",)
    sql = f"SELECT id FROM waivers WHERE id NOT IN ({subjects_query(kinds)})"
    return [str(row["id"]) for row in store.rows(sql, kinds)]
