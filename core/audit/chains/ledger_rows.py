"""Compares our ledger with the rows that it vouches for: decided calls, waivers and reports."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from sqlite3 import Row
from typing import Any, NamedTuple

from sofagent_tui.core.audit.chains.result import TAMPERED, Flaw
from sofagent_tui.core.audit.chains.waived_calls import calls_without_waiver
from sofagent_tui.core.audit.reports import finding_waivers, stored
from sofagent_tui.core.base.i18n import say, unpack
from sofagent_tui.core.base.times import parse_time
from sofagent_tui.core.calls import ledger_checks
from sofagent_tui.core.store import Store, ledger
from sofagent_tui.core.store.ledger_reading import BEFORE_ALL, entries_about

Body = dict[str, Any]
_LATER_COLUMNS = "effects", "project", "any_agent"
"""Columns of a waiver that the first release did not have. Where its entry lacks one, it must be empty."""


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
    found = {**waiver, "covers": json.loads(waiver["covers"]), "effects": (waiver["effects"] or "").split()}
    granted = {
        **dict.fromkeys(_LATER_COLUMNS),
        **body,
        "call_id": body["call"],
        "created_by": entry["who"],
        "expires_at": entry["at"] + body["seconds"],
    }
    return all((found[name] or None) == (granted[name] or None) for name in found.keys() & granted.keys())


def _same_report(_entry: Row, body: Body, report: Row) -> bool:
    return bool(body["digest"] == ledger.digest(*(report[name] for name in stored.COLUMNS)))


_TABLES: tuple[
    tuple[tuple[str, ...], Callable[[Store, str], Row | None], Callable[[Row, Body, Row], bool]], ...
] = (
    (ledger_checks.ANSWERS, ledger_checks.call_row, _same_call),
    (("waiver.granted", "waiver.revoked"), ledger_checks.waiver_row, _same_waiver),
    ((stored.SAVED,), stored.report_row, _same_report),
)
"""For each table: the kinds of entry about its rows, how to read a row, and whether the two agree."""


def mismatch(store: Store, entry: Row) -> tuple[str, str] | None:
    """The kind of flaw and its message, if the entry's row is gone or differs."""
    for kinds, read_row, same in _TABLES:
        if entry["kind"] in kinds:
            # One at a time, as a call's arguments may run to megabytes.
            if (row := read_row(store, entry["subject"])) is None:
                return "row-removed", say("what it vouches for is gone from the store")
            if not _agree(same, entry, row):
                return "row-edited", say("what it vouches for was edited in the store")
    return None


def _agree(same: Callable[[Row, Body, Row], bool], entry: Row, row: Row) -> bool:
    try:
        return same(entry, json.loads(entry["body"]), row)
    except (ValueError, TypeError, LookupError, AttributeError):
        return False


def still_agree(store: Store, ids: Collection[str], last_call: int, used: Counter[str]) -> bool:
    """Whether the calls, waivers and reports with these ids, which have changed, agree with the ledger."""
    kinds = [kind for of_table, _read_row, _same in _TABLES for kind in of_table]
    if any(mismatch(store, entry) for each in ids for entry in entries_about(store, kinds, each)):
        return False
    waivers = (ledger_checks.waiver_row(store, each) for each in ids if used[each])
    if any(not waiver or waiver["uses"] < used[waiver["id"]] for waiver in waivers):
        return False
    return not ledger_checks.any_lacks_entry(store, ids, last_call)


class Extent(NamedTuple):
    """The highest numbers in the tables that the ledger vouches for."""

    call: int = BEFORE_ALL
    waiver: int = BEFORE_ALL
    report: int = BEFORE_ALL


def strays(store: Store, after: Extent, last_call: int, used: Counter[str]) -> Iterator[Flaw]:
    """New rows that claim what only an entry can bear out. Each query sees rows and entries at one moment."""
    for call in ledger_checks.calls_without_entry(store, after.call):
        yield _stray(say("the call {id} is marked as decided by a person, but no entry says so", id=call))
    for call in calls_without_waiver(store, after.call, last_call, used):
        yield _stray(say("the call {id} is marked as waived, but no waiver bears that out", id=call))
    for waiver in *ledger_checks.waivers_without_entry(store, after.waiver), *_stray_finding_waivers(store):
        yield _stray(say("the waiver {id} is in the store, but no entry vouches for it", id=waiver))
    for report in stored.reports_without_entry(store, after.report):
        yield _stray(say("the report {id} is in the store, but no entry vouches for it", id=report), report)


def _stray(message: str, report: str | None = None) -> Flaw:
    return Flaw(None, "unvouched", TAMPERED, message, report=report)


def _stray_finding_waivers(store: Store) -> Iterator[str]:
    """A finding's waiver is replaced and deleted in place, so only the last entry about it counts."""
    for row in finding_waivers.with_last_entry(store):
        if not _agree(_same_finding_waiver, row, row):
            yield f"{row['rule']} {row['path']}"


def _same_finding_waiver(entry: Row, body: Body, waiver: Row) -> bool:
    same = entry["kind"] == "finding.waived" and all(waiver[name] == body[name] for name in ("reason", "who"))
    return same and bool(abs((parse_time(body["expires_at"]) or 0) - waiver["expires_at"]) < 1)
