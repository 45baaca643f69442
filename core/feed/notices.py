"""Notices of our own, in the store. They join the daemon's in the timeline and in `notices`."""

from __future__ import annotations

from sofagent_tui.core.i18n import pack
from sofagent_tui.core.secrets import mask
from sofagent_tui.core.store import Store, storable

LEVELS = ("info", "warn", "error")
KEPT = 100_000


def add_notice(store: Store, at: float, level: str, source: str, text: str, once: str | None = None) -> bool:
    """`text` is a phrase from `say`, and is masked and packed here. `source` is one word, such as `webhook`.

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
            "INSERT INTO notices (at, level, source, text, once) VALUES (?, ?, ?, ?, ?)",
            (at, level, storable(source), pack(text, clean=mask), key),
        )
        db.execute("DELETE FROM notices WHERE seq <= ? - ?", (added.lastrowid, KEPT))
    return True
