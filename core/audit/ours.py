"""Checks our ledger: its signatures, its order, its head, and the rows that it vouches for."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator

from sofagent_tui.core.audit import stored, vouched
from sofagent_tui.core.audit.chain import DOUBTFUL, TAMPERED, Chain, Flaw, in_order
from sofagent_tui.core.i18n import say
from sofagent_tui.core.problems import EXPECTED, problem_of
from sofagent_tui.core.store import Store, ledger

_FIELDS = "seq", "at", "kind", "subject", "who", "body"


def check_ledger(store: Store) -> Chain:
    name = say("Our decisions and reports")
    try:
        # The head is written after its entry. Read first, it never promises more than is there.
        head = ledger.read_head(store)
        entries = store.rows("SELECT * FROM ledger ORDER BY seq")
        flaws = [*_signatures(entries, ledger.read_key(store)), *_head(store, head, entries)]
        named = {flaw.at for flaw in flaws if flaw.status == TAMPERED}
        for index, kind, message in vouched.mismatches(store, entries):
            flaws += [] if index in named else [_flaw(index, entries[index], kind, message)]
        flaws += vouched.strays(store)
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
