"""The table of sessions: when each agent was last heard from, and with what kind of event."""

from typing import NamedTuple

from sofagent_tui.core.calls.journal import workspace_of
from sofagent_tui.core.store import Store, storable
from sofagent_tui.core.vendors.call import EventKind


class Seen(NamedTuple):
    vendor: str
    session: str
    """The workspace, for a caller that names no session."""
    workspace: str
    pid: int | None
    event: EventKind
    last_seen: float


def see(
    store: Store, vendor: str, session: str | None, cwd: str, event: EventKind, pid: int | None, now: float
) -> None:
    """Notes an agent's latest sign of life. Callers that name no session count as one for each workspace."""
    workspace = storable(workspace_of(cwd)) if cwd else ""
    with store.writing(durable=False) as db:
        db.execute(
            "INSERT INTO sessions (vendor, session, workspace, pid, event, first_seen, last_seen)"
            " VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (vendor, session) DO UPDATE SET"
            " workspace = CASE excluded.workspace WHEN '' THEN workspace ELSE excluded.workspace END,"
            " pid = excluded.pid, event = excluded.event, last_seen = excluded.last_seen",
            (vendor, storable(session or workspace), workspace, pid, event, now, now),
        )


def pid_of(store: Store, vendor: str, session: str | None) -> int | None:
    """The process in which a session was last seen."""
    sql = "SELECT pid FROM sessions WHERE vendor = ? AND session = ?"
    pid: int | None = store.value(sql, (vendor, session and storable(session)))
    return pid


def latest(store: Store, limit: int) -> list[Seen]:
    """The sessions last heard from, newest first."""
    sql = f"SELECT {', '.join(Seen._fields)} FROM sessions ORDER BY last_seen DESC LIMIT ?"
    return [Seen(*row) for row in store.rows(sql, (limit,))]


def any_since(store: Store, since: float) -> bool:
    return bool(store.value("SELECT 1 FROM sessions WHERE last_seen > ? LIMIT 1", (since,)))


def forget(store: Store, before: float) -> None:
    with store.writing(durable=False) as db:
        db.execute("DELETE FROM sessions WHERE last_seen < ?", (before,))
