"""Notes each sign of life of a session. It runs for every call, so `turns` has the rarer events."""

from sofagent_tui.core.calls.journal import workspace_of
from sofagent_tui.core.store import Store, storable
from sofagent_tui.core.vendors.call import Event, EventKind

_GOES_ON = (
    ":state = 'working' AND IIF(state = 'asking',"
    " asker = :agent AND (:ends_questions OR asks LIKE '[_dialog%'), :agent = '' OR state IS NULL)"
)
"""SQL for an event that shows the turn to be going on. A subagent in the background works on while its
agent is done, or waits for an answer, and a call that was made beside a question may end before it."""
_SEE = (
    "INSERT INTO sessions"
    " (vendor, session, workspace, pid, event, first_seen, last_seen, state, changed_at, transcript, model)"
    " VALUES (:vendor, :session, :workspace, :pid, :event, :now, :now, :state, :now, :transcript, :model)"
    " ON CONFLICT (vendor, session) DO UPDATE SET"
    " workspace = IIF(:workspace = '', workspace, :workspace), pid = :pid, event = :event, last_seen = :now,"
    " transcript = coalesce(:transcript, transcript), model = coalesce(:model, model),"
    f" state = IIF({_GOES_ON}, 'working', state)"
)


def see(
    store: Store,
    vendor: str,
    session: str | None,
    cwd: str,
    kind: EventKind,
    pid: int | None,
    now: float,
    event: Event | None = None,
) -> str:
    """Notes an agent's latest sign of life, and returns the `session` of its row.

    Callers that name no session count as one for each workspace.
    """
    workspace = storable(workspace_of(cwd)) if cwd else ""
    own = event if event and not event.subagent else None
    values = {
        "vendor": vendor,
        "session": (key := storable(session or workspace)),
        "workspace": workspace,
        "pid": pid,
        "event": kind,
        "now": now,
        "state": "working" if kind in ("call", "outcome") else "done",
        "agent": storable(event and event.subagent or ""),
        "ends_questions": kind == "call" or bool(event and event.asks),
        "transcript": storable(own.transcript) or None if own else None,
        "model": storable(own.model[:200]) or None if own else None,
    }
    with store.writing(durable=False) as db:
        db.execute(_SEE, values)
    return key


def pid_of(store: Store, vendor: str, session: str | None) -> int | None:
    """The process in which a session was last seen."""
    sql = "SELECT pid FROM sessions WHERE vendor = ? AND session = ?"
    pid: int | None = store.value(sql, (vendor, session and storable(session)))
    return pid


def workspaces(store: Store) -> list[tuple[str, float]]:
    """Each folder in which a session was last seen, with the latest such time."""
    sql = "SELECT workspace, max(last_seen) FROM sessions WHERE workspace != '' GROUP BY workspace"
    return [(folder, at) for folder, at in store.rows(sql)]


def has_message(store: Store, vendor: str, session: str | None) -> bool:
    """Whether a message of the operator's is queued for a session. Those for a stopped one are held back."""
    sql = (
        "SELECT 1 FROM messages JOIN sessions USING (vendor, session)"
        " WHERE vendor = ? AND session = ? AND delivered_at IS NULL AND stopped_by IS NULL"
    )
    return bool(store.value(sql, (vendor, session and storable(session))))


def any_since(store: Store, since: float) -> bool:
    return bool(store.value("SELECT 1 FROM sessions WHERE last_seen > ? LIMIT 1", (since,)))


def forget(store: Store, before: float) -> None:
    """Forgets old sessions. One that is stopped is kept, since its vendor may resume it at any time."""
    with store.writing(durable=False) as db:
        db.execute("DELETE FROM sessions WHERE last_seen < ? AND stopped_by IS NULL", (before,))
        db.execute(
            "DELETE FROM messages WHERE (vendor, session) NOT IN (SELECT vendor, session FROM sessions)"
        )
