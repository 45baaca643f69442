"""Notices of our own, in the store. They join the daemon's in the timeline and in `notices`."""

from __future__ import annotations

from typing import Literal, NamedTuple, get_args

from sofagent_tui.core.base.i18n import pack, unpack
from sofagent_tui.core.base.secrets import mask
from sofagent_tui.core.store import Store, storable

NoticeLevel = Literal["info", "warn", "error"]
LEVELS: tuple[NoticeLevel, ...] = get_args(NoticeLevel)
KEPT = 100_000


def add_notice(
    store: Store,
    at: float,
    level: NoticeLevel,
    source: str,
    text: str,
    once: str | None = None,
    diff: str | None = None,
) -> bool:
    """Stores a notice.

    `text` is a phrase from `say`, and is masked and packed here. `source` is one word, such as `webhook`.
    `diff` shows a change to a file, and is masked already.

    Returns False, and adds nothing, if there already is a notice with the key `once`, or in read-only mode.
    """
    if level not in LEVELS:
        raise ValueError(level)
    key = once and storable(once)
    if store.read_only:
        return False
    with store.writing(durable=False) as db:
        if key and db.execute("SELECT 1 FROM notices WHERE once = ?", (key,)).fetchone():
            return False
        added = db.execute(
            "INSERT INTO notices (at, level, source, text, once, diff) VALUES (?, ?, ?, ?, ?, ?)",
            (at, level, storable(source), pack(text, clean=mask), key, diff),
        )
        db.execute("DELETE FROM notices WHERE seq <= ? - ?", (added.lastrowid, KEPT))
    return True


class StoredNotice(NamedTuple):
    seq: int
    at: float
    level: NoticeLevel
    source: str
    text: str
    diff: str | None


def numbered(store: Store, first: int, end: int) -> list[StoredNotice]:
    """The notices whose `seq` is from `first` up to, but not including, `end`."""
    sql = "SELECT seq, at, level, source, text, diff FROM notices WHERE seq >= ? AND seq < ?"
    return [StoredNotice(**{**row, "text": unpack(row["text"])}) for row in store.rows(sql, (first, end))]


def first_number(store: Store) -> int | None:
    first: int | None = store.value("SELECT min(seq) FROM notices")
    return first


def next_number(store: Store) -> int:
    return int(store.value("SELECT coalesce(max(seq) + 1, 0) FROM notices"))


def last_key(store: Store, subject: str) -> tuple[int, str] | None:
    """The number and the key of the newest notice whose `once` is `subject`, a space and more."""
    rows = store.rows(
        "SELECT seq, once FROM notices WHERE once > ? AND once < ? ORDER BY seq DESC LIMIT 1",
        (subject + " ", subject + "!"),
    )
    return (rows[0]["seq"], rows[0]["once"]) if rows else None
