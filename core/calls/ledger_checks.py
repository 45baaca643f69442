"""Reads calls and waivers as they are stored, so that they can be compared with the ledger."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator
from sqlite3 import Row

from sofagent_tui.core.calls import waivers
from sofagent_tui.core.calls.records import GATE, VENDOR
from sofagent_tui.core.store import Store
from sofagent_tui.core.store.ledger_reading import no_entry_about

ANSWERS = "call.approved", "call.denied", "call.waived"
"""The kinds of ledger entry that record a person's answer to a call."""
_WAIVED_ON_ARRIVAL = "state = 'waived' AND deadline IS NULL AND COALESCE(decided_by, '') GLOB 'waiver ?*'"
"""Such a call has no entry of its own. The waivers that it names vouch for it."""

_BY_A_PERSON = (
    f"CASE state WHEN 'approved' THEN decided_by IS NOT '{VENDOR}'"
    f" WHEN 'denied' THEN COALESCE(decided_by, '') NOT IN ('{VENDOR}', '{GATE}')"
    f" WHEN 'waived' THEN NOT ({_WAIVED_ON_ARRIVAL}) END"
)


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


def calls_without_entry(store: Store, after: int) -> list[str]:
    """The ids of the calls after a number that are marked as decided by a person, with no entry to say so."""
    sql = f"SELECT id FROM calls WHERE seq > ? AND {_BY_A_PERSON} AND {no_entry_about('calls.id', ANSWERS)}"
    return [str(row["id"]) for row in store.rows(sql, (after, *ANSWERS))]


def any_lacks_entry(store: Store, ids: Collection[str], last_call: int) -> bool:
    """Whether one of these calls or waivers, which have changed, now claims what no entry bears out.

    A call that is waived on arrival never changes so, and any up to `last_call` that has counts too.
    """
    among, listed = "id IN (SELECT value FROM json_each(?))", json.dumps(list(ids))
    calls = (
        f"SELECT 1 FROM calls WHERE {among} AND"
        f" (+seq <= ? AND {_WAIVED_ON_ARRIVAL} OR {_BY_A_PERSON} AND {no_entry_about('calls.id', ANSWERS)})"
    )
    kinds = ("waiver.revoked",)
    revoked = f"SELECT 1 FROM waivers WHERE {among} AND revoked_at NOT NULL"
    revoked += f" AND {no_entry_about('waivers.id', kinds)}"
    return bool(store.value(calls, (listed, last_call, *ANSWERS)) or store.value(revoked, (listed, *kinds)))


def waived_on_arrival(store: Store, after: int, last: int) -> Iterator[tuple[Row, list[str]]]:
    """Each call between two numbers that never parked as waivers covered it, with those waivers' ids."""
    sql = (
        "SELECT id, vendor, tool, workspace, project, fingerprint, asked_at, decided_by FROM calls"
        f" WHERE seq > ? AND seq <= ? AND {_WAIVED_ON_ARRIVAL} ORDER BY seq"
    )
    for row in store.each(sql, (after, last)):
        yield row, str(row["decided_by"]).removeprefix("waiver ").split(", ")


def last_waiver(store: Store) -> int:
    """Grows with each waiver that is stored."""
    return int(store.value("SELECT max(rowid) FROM main.waivers") or 0)


def waivers_without_entry(store: Store, after: int) -> list[str]:
    """The ids of the waivers after a number whose granting is not in the ledger."""
    kinds = ("waiver.granted",)
    sql = f"SELECT id FROM main.waivers WHERE rowid > ? AND {no_entry_about('waivers.id', kinds)}"
    return [str(row["id"]) for row in store.rows(sql, (after, *kinds))]
