"""Checks our ledger: its signatures, its order, its head, and the rows that it vouches for."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator

from sofagent_tui.core.audit.chains import ledger_rows
from sofagent_tui.core.audit.chains.result import DOUBTFUL, TAMPERED, Chain, Flaw, Status, in_order
from sofagent_tui.core.audit.reports import stored
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, problem_of
from sofagent_tui.core.store import Store, ledger
from sofagent_tui.core.store.ledger_reading import SIGNED_FIELDS, LedgerEntries, count_before, entry_at


def check_ledger(store: Store) -> Chain:
    name = say("Our decisions and reports")
    try:
        # The head is written after its entry. Read first, it never promises more than is there.
        head = ledger.read_head(store)
        entries = LedgerEntries(store)
        flaws = [*_signatures(entries, ledger.read_key(store)), *_head(store, head, entries)]
        named = {flaw.at for flaw in flaws if flaw.status == TAMPERED}
        for index, entry in enumerate(entries):
            if index not in named and (found := ledger_rows.mismatch(store, entry)):
                flaws.append(_flaw(index, entry, *found))
        flaws += ledger_rows.strays(store)
    except EXPECTED as error:
        cause = problem_of(store.path, error).text
        return Chain(store.path, name, 0, [Flaw(None, "unreadable", DOUBTFUL, cause)])
    return Chain(store.path, name, entries.count, in_order(flaws))


def _flaw(index: int, entry: sqlite3.Row, kind: str, message: str, status: Status = TAMPERED) -> Flaw:
    report = entry["subject"] if entry["kind"] == stored.SAVED else None
    return Flaw(index, kind, status, message, f"{entry['kind']} {entry['subject']}", report)


def _signatures(entries: LedgerEntries, key: bytes | None) -> Iterator[Flaw]:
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
