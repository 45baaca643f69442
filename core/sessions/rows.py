"""Reading the table of sessions. `schema/2/sessions_state.sql` describes the columns."""

import json
from typing import Literal, NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UnknownId, UserError
from sofagent_tui.core.sessions.names import id_of, name_of
from sofagent_tui.core.store import Store, storable
from sofagent_tui.core.vendors.call import Call, Ending, EventKind

TurnState = Literal["working", "asking", "done"]
RECENT = 86400
"""For how many seconds after its last sign a session is listed."""
_SHORTEST_START = 4


class Row(NamedTuple):
    """A session as it is stored."""

    vendor: str
    session: str
    """The vendor's id, or the workspace for a caller that names no session."""
    workspace: str
    pid: int | None
    event: EventKind
    first_seen: float
    last_seen: float
    project: str | None
    transcript: str | None
    model: str | None
    task: str | None
    state: TurnState | None
    changed_at: float | None
    asks: str | None
    asker: str | None
    ending: Ending | None
    last_message: str | None
    seen_at: float | None
    stopped_by: str | None
    subagents: str | None
    surroundings: str | None

    @property
    def id(self) -> str:
        return id_of(self.vendor, self.session)

    @property
    def vendor_id(self) -> str | None:
        """The vendor's own id, as its calls have it."""
        return None if self.session == self.workspace else self.session

    @property
    def name(self) -> str:
        return name_of(self.vendor, self.vendor_id)

    @property
    def windows(self) -> list[int]:
        """The processes of which one shows it, where that is not `pid`."""
        found: list[int] = json.loads(self.surroundings or "{}").get("windows", [])
        return found

    @property
    def tmux(self) -> list[str] | None:
        """Its tmux socket and pane."""
        found: list[str] | None = json.loads(self.surroundings or "{}").get("tmux")
        return found


_SELECT = f"SELECT {', '.join(Row._fields)} FROM sessions"


def get(store: Store, vendor: str, session: str) -> Row | None:
    rows = store.rows(f"{_SELECT} WHERE vendor = ? AND session = ?", (vendor, storable(session)))
    return Row(*rows[0]) if rows else None


def task_of(store: Store, call: Call) -> str | None:
    """The task of the session that made a call."""
    sql = "SELECT task FROM sessions WHERE vendor = ? AND session = ?"
    task: str | None = store.value(sql, (call.vendor, call.session and storable(call.session)))
    return task


def latest(store: Store, since: float = 0, limit: int = -1) -> list[Row]:
    """The sessions heard from since a time, newest first."""
    sql = f"{_SELECT} WHERE last_seen >= ? ORDER BY last_seen DESC LIMIT ?"
    return [Row(*row) for row in store.rows(sql, (since, limit))]


def find(store: Store, wanted: str) -> Row:
    """The one session with this id, ours or the vendor's, or this name. The start of an id will do."""
    wanted = storable(wanted.strip())
    words = {
        (vendor, session): (id_of(vendor, session), session.lower(), name_of(vendor, session).lower())
        for vendor, session in store.rows("SELECT vendor, session FROM sessions")
    }
    lower = wanted.lower()
    found = [key for key in words if key[1] == wanted] or [key for key in words if lower in words[key]]
    if not found and len(wanted) >= _SHORTEST_START:
        found = [key for key in words if any(word.startswith(lower) for word in words[key][:2])]
    if len(found) > 1:
        ids = ", ".join(id_of(*key) for key in found[:5])
        raise UserError(say("'{id}' fits more than one session: {ids}", id=wanted, ids=ids))
    if not found or not (row := get(store, *found[0])):
        raise UnknownId(say("there is no session '{id}'; 'sessions --all' lists them", id=wanted))
    return row
