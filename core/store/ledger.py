"""The ledger: a keyed chain of the operator's decisions. Each entry signs the one before it.

`ledger.head`, beside the store, names the newest entry, so that a cut tail shows too.
"""

from __future__ import annotations

import contextlib
import hashlib
import hmac
import json
import os
import sqlite3
from collections.abc import Mapping

from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.files.reading import read_bytes
from sofagent_tui.core.files.writing import put_in_place, write_atomic
from sofagent_tui.core.store import Store, storable

KEY_FILE = "ledger.key"
_NEXT_KEY_FILE = "ledger.key.next"
HEAD_FILE = "ledger.head"
GENESIS = "genesis"


def append(store: Store, at: float, kind: str, subject: str, who: str, body: Mapping[str, object]) -> int:
    """Adds an entry, inside the caller's transaction if one is open, and returns its number.

    `kind` is like `call.approved`; `subject` is the id of what was decided. No secret belongs in `body`.
    """
    with store.writing() as db:
        key = read_key(store) or _new_key(store, at, who)
        return _add(store, db, key, (float(at), kind, storable(subject), storable(who)), body)


def _add(
    store: Store, db: sqlite3.Connection, key: bytes, fields: tuple[object, ...], body: Mapping[str, object]
) -> int:
    last, head = (
        db.execute("SELECT seq, mac FROM ledger ORDER BY seq DESC LIMIT 1").fetchone(),
        read_head(store),
    )
    seq, previous = (last["seq"], last["mac"]) if last else (0, GENESIS)
    if head is None and not last:
        # Or a kill just after the first commit would leave an entry without an anchor.
        _write_head(store, seq, previous)
    elif head and head[0] > seq:
        # After a cut tail, numbering goes on from the head: the gap keeps the evidence.
        seq, previous = head
    entry = (seq + 1, *fields, json.dumps(body, sort_keys=True))
    db.execute(
        "INSERT INTO ledger (seq, at, kind, subject, who, body, mac) VALUES (?, ?, ?, ?, ?, ?, ?)",
        (*entry, sign(key, previous, *entry)),
    )
    store.after_commit(lambda: move_head(store))
    return int(seq + 1)


def _new_key(store: Store, at: float, who: str) -> bytes:
    """Makes the ledger's key.

    After a lost key, what came before can no longer be checked, which is not the same as being forged. An
    entry says so, and until that is committed the new key waits under another name.
    """
    path, waiting = store.home.path(KEY_FILE), store.home.path(_NEXT_KEY_FILE)
    if not os.path.exists(waiting):
        write_atomic(waiting, os.urandom(32).hex().encode() + b"\n", 0o600)
    key = read_bytes(waiting).strip()
    with store.writing() as db:
        if not ((read_head(store) or (0,))[0] or store.value("SELECT MAX(seq) FROM ledger")):
            put_in_place(waiting, path)
            return key
        name = sign(key, GENESIS)[:16]
        if not store.value("SELECT 1 FROM ledger WHERE kind = 'ledger.rekeyed' AND subject = ?", (name,)):
            _add(store, db, key, (float(at), "ledger.rekeyed", name, storable(who)), {})

    def adopt() -> None:
        with contextlib.suppress(*EXPECTED), store.writing():
            put_in_place(waiting, path)

    store.after_commit(adopt)
    return key


def sign(key: bytes, previous: str, *fields: object) -> str:
    return hmac.new(key, json.dumps([previous, *fields]).encode(), "sha256").hexdigest()


def digest(*fields: object) -> str:
    """Stands in an entry's body for stored text that is too long, or too private, to be repeated there."""
    return hashlib.sha256(json.dumps(fields, default=repr).encode()).hexdigest()


def read_key(store: Store) -> bytes | None:
    try:
        return read_bytes(store.home.path(KEY_FILE)).strip()
    except FileNotFoundError:
        return None


def read_head(store: Store) -> tuple[int, str] | None:
    """The number and signature of the newest entry that is known to have been committed."""
    try:
        seq, mac = read_bytes(store.home.path(HEAD_FILE)).decode().split()
        return int(seq), mac
    except (FileNotFoundError, ValueError):
        return None


def move_head(store: Store) -> None:
    """Anchors the newest entry."""
    # The decision is committed and stands. A head that lags behind is normal, and the next entry moves it.
    with contextlib.suppress(*EXPECTED), store.writing() as db:
        last = db.execute("SELECT seq, mac FROM ledger ORDER BY seq DESC LIMIT 1").fetchone()
        if (head := read_head(store)) is None or head[0] < last["seq"]:
            _write_head(store, last["seq"], last["mac"])


def _write_head(store: Store, seq: int, mac: str) -> None:
    write_atomic(store.home.path(HEAD_FILE), f"{seq} {mac}\n".encode(), 0o600)
