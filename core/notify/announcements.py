"""What is to be announced. The store decides who takes it, so any number of processes announce it once."""

from __future__ import annotations

import json
import os
from typing import Any, Literal

from sofagent_tui.core.base.secrets import mask, mask_start
from sofagent_tui.core.calls import waiting
from sofagent_tui.core.calls.headlines import parked_headlines
from sofagent_tui.core.env.programs import lives
from sofagent_tui.core.sessions import rows, turns
from sofagent_tui.core.sessions.standing import parked_by_session, standing
from sofagent_tui.core.store import Store, storable
from sofagent_tui.core.store.facts import read_fact, set_fact

Event = dict[str, Any]
"""As the plain JSON format has it: `kind` and a few names, with `time` in seconds. Never an argument."""

GATHER_SECONDS = 2.0
"""How long an event waits for others to share its message."""
MAX_PAUSE = 3600.0
MAX_TRIES = 3
_STALE, _KEPT = 2 * MAX_PAUSE, 30 * 86400


def name_of(folder: object) -> str:
    return mask(os.path.basename(str(folder)))


def add(store: Store, key: str, event: Event, now: float) -> None:
    """Does nothing for a key that has been seen."""
    with store.writing(durable=False) as db:
        values = storable(key), now, json.dumps(event)
        db.execute(
            "INSERT OR IGNORE INTO announcements (key, at, event, state) VALUES (?, ?, ?, 'due')", values
        )


def unannounced(store: Store, now: float) -> dict[str, Event]:
    """By key: the events that are due, and the calls that are still waited for, however briefly so far."""
    # Failures come first, as a long message is cut at its end.
    due = store.rows(
        "SELECT key, event FROM announcements WHERE state = 'due' AND at > ?"
        " AND key NOT LIKE 'call:%' AND key NOT LIKE 'session:%' ORDER BY at",
        (now - _STALE,),
    )
    found = {row["key"]: json.loads(row["event"]) for row in due}
    for call in parked_headlines(store, now):
        key = f"call:{call.id}"
        if not _is_taken(store, key) and waiting.listening(store.home, waiting.CALLS, call.id):
            found[key] = {
                "kind": "call_parked",
                "time": call.asked_at,
                "workspace": name_of(call.workspace),
                "id": call.id,
                "vendor": call.vendor,
                "tool": mask_start(call.tool, 200),
                "expires_at": call.deadline,
            }
    return found | _of_sessions(store, now)


def _is_taken(store: Store, key: str) -> bool:
    return bool(store.value("SELECT 1 FROM announcements WHERE key = ? AND state != 'due'", (key,)))


def _of_sessions(store: Store, now: float) -> dict[str, Event]:
    """The sessions that still ask, or whose finished turn nobody has looked at. Never what they said."""
    found, parked = {}, parked_by_session(store, now)
    for row in rows.latest(store, now - _STALE):
        state, since, ending, unseen = standing(row, parked, lives, now)
        key, asks = f"session:{row.id}:{since}", turns.asks_of(row)
        if (unseen or state == "asking") and now - since < _STALE and not _is_taken(store, key):
            found[key] = {
                "kind": "session_done" if unseen else "session_asking",
                "time": since,
                "workspace": name_of(row.workspace),
                "id": row.id,
                "vendor": row.vendor,
                "name": mask(row.name),
                **({"ending": ending} if unseen else {"asks": asks and asks.kind}),
            }
    return found


def ripe(events: dict[str, Event], after: float, now: float, gather: float = GATHER_SECONDS) -> bool:
    """Whether any has waited long enough. The others then go along, which makes a burst one message.

    With no time to `gather`, it says whether the courier is needed. No hook stays to call it for a session.
    """

    def is_ripe(kind: str, age: float) -> bool:
        waits = kind == "call_parked" or kind.startswith("session_") and gather
        return age >= after if waits else abs(age) >= gather

    return any(is_ripe(event["kind"], now - event["time"]) for event in events.values())


def paused(store: Store, now: float) -> bool:
    until = float(read_fact(store, "webhook_paused_until") or 0)
    # A clock that was set back must not stretch the pause.
    return now < until <= now + MAX_PAUSE


def take(store: Store, after: float, now: float) -> dict[str, Event]:
    """What to post now, if anything. It is marked first: a poster that dies must not cause a repeat."""
    with store.writing() as db:
        if paused(store, now) or not ripe(events := unannounced(store, now), after, now):
            return {}
        db.execute("DELETE FROM announcements WHERE at < ?", (now - _KEPT,))
        for key, event in events.items():
            add(store, key, event, now)
            db.execute("UPDATE announcements SET state = 'posting', tries = tries + 1 WHERE key = ?", (key,))
    return events


def any_posting(store: Store) -> bool:
    return bool(store.value("SELECT 1 FROM announcements WHERE state = 'posting'"))


def finish(store: Store, state: Literal["sent", "failed", "due"], pause: float, now: float) -> int:
    """Settles what is being posted as `sent`, `failed` or `due` again, and says how many got that state."""
    with store.writing() as db:
        if state == "due":
            db.execute(
                "UPDATE announcements SET state = 'failed' WHERE state = 'posting' AND tries >= ?",
                (MAX_TRIES,),
            )
        if pause:
            until = str(now + min(pause, MAX_PAUSE))
            set_fact(store, "webhook_paused_until", until)
        return db.execute("UPDATE announcements SET state = ? WHERE state = 'posting'", (state,)).rowcount
