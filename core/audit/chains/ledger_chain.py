"""Checks our ledger: its signatures, its order, its head, and the rows that it vouches for."""

from __future__ import annotations

import contextlib
import os
import sqlite3
import time
from collections import Counter
from collections.abc import Iterator

from sofagent_tui.core.audit.chains import ledger_rows
from sofagent_tui.core.audit.chains.result import DOUBTFUL, TAMPERED, Chain, Flaw, Status, in_order
from sofagent_tui.core.audit.reports import stored
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, problem_of
from sofagent_tui.core.calls import ledger_checks
from sofagent_tui.core.store import Store, changes, ledger, marks
from sofagent_tui.core.store.ledger_reading import (
    BEFORE_ALL,
    SIGNED_FIELDS,
    LedgerEntries,
    count_before,
    entry_at,
)

_NAME = say("Our decisions and reports")


def check_ledger(store: Store) -> Chain:
    """Checks every entry and every row."""
    return check_ledger_since(store, None)[0]


def check_ledger_since(store: Store, mark: marks.Mark | None) -> tuple[Chain, marks.Mark]:
    """Checks the ledger. If all is well, it also returns a mark, with which the next check reads only the
    entries and rows that are new or changed. At the least doubt everything is read, to say what is wrong.
    """
    with contextlib.suppress(*EXPECTED, *marks.UNUSABLE):
        if mark and (checked := _check(store, mark))[1]:
            return checked
    try:
        return _check(store, {})
    except EXPECTED as error:
        cause = problem_of(store.path, error).text
        return Chain(store.path, _NAME, 0, [Flaw(None, "unreadable", DOUBTFUL, cause)]), {}


def _check(store: Store, mark: marks.Mark) -> tuple[Chain, marks.Mark]:
    # The head is written after its entry. Read first, it never promises more than is there.
    head, now = ledger.read_head(store), changes.position(store)
    extent = ledger_rows.Extent(now.call, ledger_checks.last_waiver(store), stored.last_seq(store))
    seq, mac, count = mark.get("entry", (0, ledger.GENESIS, 0))
    entries, key = LedgerEntries(store, seq if mark else BEFORE_ALL, count), ledger.read_key(store)
    used, key_name = Counter[str](mark.get("used", {})), key and ledger.sign(key, ledger.GENESIS)
    if mark and not (mark["key"] == key_name and _still_holds(store, mark, now, used)):
        return Chain(store.path, _NAME, 0, []), {}
    flaws = [*_signatures(entries, key, seq, mac), *_head(store, head, entries)]
    named = {flaw.at for flaw in flaws if flaw.status == TAMPERED}
    for index, entry in enumerate(entries):
        seq, mac = entry["seq"], entry["mac"]
        if index not in named and (found := ledger_rows.mismatch(store, entry)):
            flaws.append(_flaw(index, entry, *found))
    flaws += ledger_rows.strays(store, ledger_rows.Extent(*mark.get("extent", ())), now.call, used)
    reached = {
        "whole_at": mark.get("whole_at", time.time()),
        "position": now,
        "extent": extent,
        "entry": (seq, mac, entries.count),
        "key": key_name,
        "used": dict(used),
    }
    return Chain(store.path, _NAME, entries.count, in_order(flaws)), {} if flaws else reached


def _still_holds(store: Store, mark: marks.Mark, now: changes.Position, used: Counter[str]) -> bool:
    """Whether what was found sound up to a mark still is."""
    then, (seq, mac, count) = changes.Position(*mark["position"]), mark["entry"]
    changed, last = changes.between(store, then, now), entry_at(store, seq)
    if not marks.is_recent(mark["whole_at"]) or changed is None or changed.ledger:
        return False
    if count and not (last and last["mac"] == mac):
        return False
    return ledger_rows.still_agree(store, changed.subjects, then.call, used)


def _flaw(index: int, entry: sqlite3.Row, kind: str, message: str, status: Status = TAMPERED) -> Flaw:
    report = entry["subject"] if entry["kind"] == stored.SAVED else None
    return Flaw(index, kind, status, message, f"{entry['kind']} {entry['subject']}", report)


def _signatures(entries: LedgerEntries, key: bytes | None, seq: int, previous: str) -> Iterator[Flaw]:
    """`seq` and `previous` are the number and the signature of the entry before these."""
    wrong: list[Flaw] = []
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
    if entries.count and not key:
        yield Flaw(
            None, "no-key", DOUBTFUL, say("our key, ledger.key, is missing: no signature can be checked")
        )


def _signed(key: bytes, previous: str, entry: sqlite3.Row) -> bool:
    try:
        return bool(ledger.sign(key, previous, *(entry[name] for name in SIGNED_FIELDS)) == entry["mac"])
    except TypeError:
        return False


def _head(store: Store, head: tuple[int, str] | None, entries: LedgerEntries) -> Iterator[Flaw]:
    if head is None:
        # The first head may be on its way at this very moment.
        expected = entries.count or os.path.lexists(store.home.path(ledger.HEAD_FILE))
        if expected and not ledger.read_head(store):
            message = say("its anchor, ledger.head, is missing or damaged, so a cut tail would not show")
            yield Flaw(None, "no-anchor", DOUBTFUL, message)
    elif head[0] > entries.last:
        message = say("the last {n:,} {n:entry was|entries were} removed", n=head[0] - entries.last)
        yield Flaw(entries.count, "cut", TAMPERED, message)
    elif head[0] >= entries.first:
        entry = entry_at(store, head[0])
        if entry is not None and entry["mac"] != head[1]:
            index = count_before(store, head[0])
            yield _flaw(index, entry, "anchor", say("it was edited: it does not match the anchor"))
