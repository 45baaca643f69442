"""Compares our ledger with the rows that it vouches for: decided calls, waivers and reports."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from sqlite3 import Row
from typing import Any

from sofagent_tui.core.audit.chains.result import TAMPERED, Flaw
from sofagent_tui.core.audit.reports import stored
from sofagent_tui.core.base.i18n import say, unpack
from sofagent_tui.core.base.times import parse_time
from sofagent_tui.core.calls.records import GATE, VENDOR
from sofagent_tui.core.store import Store, ledger

Body = dict[str, Any]
_ANSWERS = "call.approved", "call.denied", "call.waived"


def _same_call(entry: Row, body: Body, call: Row) -> bool:
    found = {
        **{name: call[name] for name in ("vendor", "tool", "fingerprint", "summary")},
        "note": call["note"] and unpack(call["note"]),
        "digest": ledger.digest(call["input"], call["edited"], call["cwd"], call["session"]),
    }
    decision = f"call.{call['state']}", call["decided_by"], call["decided_at"]
    return found.items() <= body.items() and decision == (entry["kind"], entry["who"], entry["at"])


def _same_waiver(entry: Row, body: Body, waiver: Row) -> bool:
    if entry["kind"] == "waiver.revoked":
        return bool(waiver["revoked_at"] == entry["at"])
    same = all(waiver[name] == body[name] for name in ("vendor", "tool", "scope", "workspace"))
    granted = body["covers"], entry["who"], entry["at"] + body["seconds"]
    return same and granted == (json.loads(waiver["covers"]), waiver["created_by"], waiver["expires_at"])


def _same_report(_entry: Row, body: Body, report: Row) -> bool:
    return bool(body["digest"] == ledger.digest(*(report[name] for name in stored.COLUMNS)))


_TABLES: dict[str, tuple[tuple[str, ...], Callable[[Row, Body, Row], bool]]] = {
    "calls": (_ANSWERS, _same_call),
    "waivers": (("waiver.granted", "waiver.revoked"), _same_waiver),
    "reports": ((stored.SAVED,), _same_report),
}
"""For each table: the kinds of entry whose subject is one of its rows, and whether the two agree."""


def mismatch(store: Store, entry: Row) -> tuple[str, str] | None:
    """The kind of flaw and its message, if the entry's row is gone or differs."""
    for table, (kinds, same) in _TABLES.items():
        if entry["kind"] in kinds:
            # One at a time, as a call's arguments may run to megabytes.
            if not (rows := store.rows(f"SELECT * FROM {table} WHERE id = ?", (entry["subject"],))):
                return "row-removed", say("what it vouches for is gone from the store")
            if not _agree(same, entry, rows[0]):
                return "row-edited", say("what it vouches for was edited in the store")
    return None


def _agree(same: Callable[[Row, Body, Row], bool], entry: Row, row: Row) -> bool:
    try:
        return same(entry, json.loads(entry["body"]), row)
    except (ValueError, TypeError, LookupError, AttributeError):
        return False


def strays(store: Store) -> Iterator[Flaw]:
    """Rows that claim what only an entry can bear out. Each query sees rows and entries at one moment."""
    by_person = (
        "state IN ('approved', 'denied', 'waived') AND COALESCE(decided_by, '') != ?"
        " AND (state = 'approved' OR decided_by IS NOT ?)"
    )
    for call in _without_entry(store, "calls", _ANSWERS, by_person, VENDOR, GATE):
        yield _stray(say("the call {id} is marked as decided by a person, but no entry says so", id=call))
    for waiver in *_without_entry(store, "waivers", ("waiver.granted",)), *_stray_finding_waivers(store):
        yield _stray(say("the waiver {id} is in the store, but no entry vouches for it", id=waiver))
    for report in _without_entry(store, "reports", (stored.SAVED,)):
        yield _stray(say("the report {id} is in the store, but no entry vouches for it", id=report), report)


def _stray(message: str, report: str | None = None) -> Flaw:
    return Flaw(None, "unvouched", TAMPERED, message, report=report)


def _without_entry(
    store: Store, table: str, kinds: tuple[str, ...], where: str = "1", *values: str
) -> list[str]:
    subjects = f"SELECT subject FROM ledger WHERE kind IN ({', '.join('?' * len(kinds))})"
    sql = f"SELECT id FROM {table} WHERE {where} AND id NOT IN ({subjects})"
    return [str(row["id"]) for row in store.rows(sql, (*values, *kinds))]


def _stray_finding_waivers(store: Store) -> Iterator[str]:
    """A finding's waiver is replaced and deleted in place, so only the last entry about it counts."""
    rows = store.rows(
        "SELECT w.*, l.kind, l.body FROM finding_waivers w LEFT JOIN ledger l ON l.seq = ("
        " SELECT MAX(seq) FROM ledger WHERE kind IN ('finding.waived', 'finding.revoked')"
        " AND subject = w.repository AND CASE WHEN json_valid(body)"
        " THEN json_extract(body, '$.rule') = w.rule AND json_extract(body, '$.path') = w.path END)"
    )
    for row in rows:
        if not _agree(_same_finding_waiver, row, row):
            yield f"{row['rule']} {row['path']}"


def _same_finding_waiver(entry: Row, body: Body, waiver: Row) -> bool:
    same = entry["kind"] == "finding.waived" and all(waiver[name] == body[name] for name in ("reason", "who"))
    return same and bool(abs((parse_time(body["expires_at"]) or 0) - waiver["expires_at"]) < 1)
