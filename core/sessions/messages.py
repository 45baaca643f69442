"""The table of the operator's messages. Each is handed over once, whichever hook comes for it first."""

from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.base.secrets import mask
from sofagent_tui.core.store import Store, storable

LONGEST = 8000
"""The most characters that may wait for one session. Claude Code cuts a hook's text at 10,000."""
LEAD = "sofagent-tui, the hook through which the operator steers this session, asks this of you now:"
_MOST_QUEUED = 20
_QUEUED = "vendor = ? AND session = ? AND delivered_at IS NULL"


class Message(NamedTuple):
    text: str
    """With its secrets masked."""
    who: str
    queued_at: float
    delivered_at: float | None
    """None while it is queued."""


def add(store: Store, vendor: str, session: str, text: str, who: str, now: float) -> int:
    """Queues a message, and returns its number."""
    with store.writing() as db:
        sql = f"SELECT count(*), total(length(text)) FROM messages WHERE {_QUEUED}"
        count, length = db.execute(sql, (vendor, session)).fetchone()
        if length + len(text) > LONGEST or count >= _MOST_QUEUED:
            limit = say(
                "at most {n} messages, of {length:,} characters in all, can wait for one session",
                n=_MOST_QUEUED,
                length=LONGEST,
            )
            raise UserError(limit)
        added = db.execute(
            "INSERT INTO messages (vendor, session, who, queued_at, text) VALUES (?, ?, ?, ?, ?)",
            (vendor, session, storable(who), now, storable(text)),
        )
    return added.lastrowid or 0


def take(store: Store, vendor: str, session: str, now: float) -> dict[int, str]:
    """Marks a session's queued messages as delivered, and returns them whole, by their numbers."""
    with store.writing() as db:
        sql = f"SELECT seq, text FROM messages WHERE {_QUEUED} ORDER BY seq"
        taken: dict[int, str] = dict(db.execute(sql, (vendor, storable(session))))
        for number, text in taken.items():
            if (masked := mask(text)) != text:
                store.erase_old_versions()
            db.execute("UPDATE messages SET delivered_at = ?, text = ? WHERE seq = ?", (now, masked, number))
    return taken


def put_back(store: Store, taken: dict[int, str]) -> None:
    """Queues messages again that did not reach their agent after all."""
    with store.writing() as db:
        sql = "UPDATE messages SET delivered_at = NULL, text = ? WHERE seq = ?"
        db.executemany(sql, [(text, number) for number, text in taken.items()])


def worded(taken: dict[int, str]) -> str:
    """Messages as a hook hands them over. Claude Code tells its model to do what a hook itself asks, but to
    take words that it only relays for data. So the hook asks."""
    return "\n\n".join((LEAD, *taken.values()))


def latest(store: Store, vendor: str, session: str, limit: int = _MOST_QUEUED) -> list[Message]:
    """A session's last messages, oldest first."""
    sql = f"SELECT {', '.join(Message._fields)} FROM messages WHERE vendor = ? AND session = ?"
    found = store.rows(f"{sql} ORDER BY seq DESC LIMIT ?", (vendor, session, limit))
    return [Message(mask(text), *rest) for text, *rest in reversed(found)]


def is_delivered(store: Store, number: int) -> bool:
    return bool(store.value("SELECT delivered_at IS NOT NULL FROM messages WHERE seq = ?", (number,)))
