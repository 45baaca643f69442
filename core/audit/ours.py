"""Checks our ledger: its signatures, its order, its head, and the rows that it vouches for."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Callable, Iterator
from typing import Any

from sofagent_tui.core.audit import stored
from sofagent_tui.core.audit.chain import DOUBTFUL, TAMPERED, Chain, Flaw, in_order
from sofagent_tui.core.gate.records import GATE, VENDOR
from sofagent_tui.core.i18n import say, unpack
from sofagent_tui.core.problems import EXPECTED, problem_of
from sofagent_tui.core.store import Store, ledger

_FIELDS = "seq", "at", "kind", "subject", "who", "body"
_ANSWERS = "'call.approved', 'call.denied', 'call.waived'"
_PAGE = 500


def check_ledger(store: Store) -> Chain:
    name = say("Our decisions and reports")
    try:
        # The head is written after its entry. Read first, it never promises more than is there.
        head = ledger.read_head(store)
        entries = store.rows("SELECT * FROM ledger ORDER BY seq")
        flaws = [*_signatures(entries, ledger.read_key(store)), *_head(store, head, entries)]
        named = {flaw.at for flaw in flaws if flaw.status == TAMPERED}
        flaws += (flaw for flaw in _vouched(store, entries) if flaw.at not in named)
        flaws += _unvouched(store)
    except EXPECTED as error:
        cause = problem_of(store.path, error).text
        return Chain(store.path, name, 0, [Flaw(None, "unreadable", DOUBTFUL, cause)])
    return Chain(store.path, name, len(entries), in_order(flaws))


def _flaw(index: int, entry: sqlite3.Row, kind: str, message: str, status: str = TAMPERED) -> Flaw:
    report = entry["subject"] if entry["kind"] == stored.SAVED else None
    return Flaw(index, kind, status, message, f"{entry['kind']} {entry['subject']}", report)


def _signatures(entries: list[sqlite3.Row], key: bytes | None) -> Iterator[Flaw]:
    wrong: list[Flaw] = []
    seq, previous = 0, ledger.GENESIS
    for index, entry in enumerate(entries):
        if (missing := entry["seq"] - seq - 1) > 0:
            message = say("{n:,} {n:entry|entries} before it {n:was|were} removed", n=missing)
            yield _flaw(index, entry, "removed", message)
        elif key and not _signed(key, previous, entry):
            wrong.append(_flaw(index, entry, "edited", say("it was edited or moved: its signature is wrong")))
        elif key and entry["kind"] == "ledger.rekeyed":
            message = say("our key was lost and made anew here, so the entries before it cannot be checked")
            wrong = [_flaw(index, entry, "other-key", message, DOUBTFUL)]
        seq, previous = entry["seq"], entry["mac"]
    yield from wrong
    if entries and not key:
        yield Flaw(
            None, "no-key", DOUBTFUL, say("our key, ledger.key, is missing: no signature can be checked")
        )


def _signed(key: bytes, previous: str, entry: sqlite3.Row) -> bool:
    try:
        return bool(ledger.sign(key, previous, *(entry[name] for name in _FIELDS)) == entry["mac"])
    except TypeError:
        return False


def _head(store: Store, head: tuple[int, str] | None, entries: list[sqlite3.Row]) -> Iterator[Flaw]:
    last = entries[-1]["seq"] if entries else 0
    if head is None:
        # The first head may be on its way at this very moment.
        if (entries or os.path.lexists(store.home.path(ledger.HEAD_FILE))) and not ledger.read_head(store):
            message = say("its anchor, ledger.head, is missing or damaged, so a cut tail would not show")
            yield Flaw(None, "no-anchor", DOUBTFUL, message)
    elif head[0] > last:
        message = say("the last {n:,} {n:entry was|entries were} removed", n=head[0] - last)
        yield Flaw(len(entries), "cut", TAMPERED, message)
    for index, entry in enumerate(entries):
        if head and entry["seq"] == head[0] and entry["mac"] != head[1]:
            yield _flaw(index, entry, "anchor", say("it was edited: it does not match the anchor"))


def _vouched(store: Store, entries: list[sqlite3.Row]) -> Iterator[Flaw]:
    """Each entry against the row that it describes."""
    checks: dict[str, tuple[str, Callable[[sqlite3.Row, dict[str, Any], sqlite3.Row], bool]]] = {
        "calls": (_ANSWERS, _same_call),
        "reports": (f"'{stored.SAVED}'", _same_report),
    }
    for table, (kinds, same) in checks.items():
        mine = [(index, entry) for index, entry in enumerate(entries) if f"'{entry['kind']}'" in kinds]
        for start in range(0, len(mine), _PAGE):
            page = mine[start : start + _PAGE]
            ids = [entry["subject"] for _index, entry in page]
            sql = f"SELECT * FROM {table} WHERE id IN ({', '.join('?' * len(ids))})"
            rows = {row["id"]: row for row in store.rows(sql, ids)}
            for index, entry in page:
                if (row := rows.get(entry["subject"])) is None:
                    yield _flaw(
                        index, entry, "row-removed", say("what it vouches for is gone from the store")
                    )
                    continue
                try:
                    matches = same(entry, json.loads(entry["body"]), row)
                except (ValueError, TypeError, LookupError, AttributeError):
                    matches = False
                if not matches:
                    yield _flaw(
                        index, entry, "row-edited", say("what it vouches for was edited in the store")
                    )


def _same_call(entry: sqlite3.Row, body: dict[str, Any], call: sqlite3.Row) -> bool:
    found = {
        **{name: call[name] for name in ("vendor", "tool", "fingerprint", "summary")},
        "note": call["note"] and unpack(call["note"]),
        "edited": call["edited"] is not None,
        "digest": stored.digest(call["input"], call["edited"], call["cwd"], call["session"]),
    }
    decision = f"call.{call['state']}", call["decided_by"], call["decided_at"]
    same = all(body[name] == value for name, value in found.items() if name in body)
    return same and decision == (entry["kind"], entry["who"], entry["at"])


def _same_report(_entry: sqlite3.Row, body: dict[str, Any], report: sqlite3.Row) -> bool:
    return bool(body["digest"] == stored.digest(*(report[name] for name in stored.COLUMNS)))


def _unvouched(store: Store) -> Iterator[Flaw]:
    """Rows that claim what only an entry can bear out."""
    calls = store.rows(
        "SELECT id FROM calls WHERE state IN ('approved', 'denied', 'waived')"
        " AND (COALESCE(decided_by, '') NOT IN (?, ?) OR (state = 'approved' AND decided_by != ?))"
        f" AND NOT EXISTS (SELECT 1 FROM ledger WHERE kind IN ({_ANSWERS}) AND subject = calls.id)",
        (GATE, VENDOR, VENDOR),
    )
    for call in calls:
        message = say("the call {id} is marked as decided by a person, but no entry says so", id=call["id"])
        yield Flaw(None, "unvouched", TAMPERED, message)
    sql = "SELECT id FROM reports WHERE id NOT IN (SELECT subject FROM ledger WHERE kind = ?)"
    for report in store.rows(sql, (stored.SAVED,)):
        message = say("the report {id} is in the store, but no entry vouches for it", id=report["id"])
        yield Flaw(None, "unvouched", TAMPERED, message, report=report["id"])
