"""Where a session stands now: what its hooks have told, put right by its vendor's files and its process.

`status` uses this too, so it loads little.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple, get_args

from sofagent_tui.core.calls import waiting
from sofagent_tui.core.calls.headlines import parked_headlines
from sofagent_tui.core.sessions.rows import Row, TurnState
from sofagent_tui.core.store import Store
from sofagent_tui.core.vendors.call import Ending
from sofagent_tui.core.vendors.steering import Known, steering_of

SessionState = Literal["asking", "waiting", "done", "working", "stopped", "gone"]
STATES: tuple[SessionState, ...] = get_args(SessionState)
Lives = Callable[[int, float], bool]
"""Whether the process that had an id at some time still runs."""
Parked = dict[tuple[str, str], list[str]]
"""The ids of the calls that wait, oldest first, by their rows' vendor and session."""
_HEADLESS_ENDS_WITHIN = 5
_QUIET_AFTER = 300


class Standing(NamedTuple):
    state: SessionState
    since: float
    """When its turn began, asked its question, or ended."""
    ending: Ending | None = None
    """How its turn ended, if it has."""
    unseen: bool = False
    """Its turn has ended by itself, and the operator has not looked at it since."""


def parked_by_session(store: Store, now: float) -> Parked:
    found: Parked = {}
    for call in parked_headlines(store, now):
        if waiting.listening(store.home, waiting.CALLS, call.id):
            found.setdefault((call.vendor, call.session or call.workspace), []).append(call.id)
    return found


def standing(row: Row, parked: Parked, lives: Lives, now: float) -> Standing:
    since = row.changed_at or row.last_seen
    if (row.vendor, row.session) in parked:
        return Standing("waiting", since)
    gone = row.event == "end" or row.pid is not None and not lives(row.pid, row.last_seen)
    state, ending = _stored_state(row), row.ending
    if state != "done" and not gone:
        if glance := steering_of(row.vendor).glance(known_of(row)):
            since = glance.at
            state, ending = ("working", None) if glance.what == "working" else ("done", glance.what)
        elif state == "working" and _fell_silent(row, now):
            state, ending = "done", None
    if state == "done" and (windows := row.windows):
        gone = gone or not any(lives(pid, row.last_seen) for pid in windows)
    if state != "done":
        ending = None
    # Whoever quits an agent has seen its last words. One without a window ends just after them.
    left = gone and (row.event != "end" or row.last_seen - since > _HEADLESS_ENDS_WITHIN)
    unseen = ending in ("finished", "failed") and (row.seen_at or 0) < since and not left
    if row.stopped_by and not gone:
        return Standing("stopped", since, ending)
    return Standing("gone" if gone else state, since, ending, unseen)


def known_of(row: Row) -> Known:
    changed_at = row.changed_at or row.last_seen
    return Known(row.session, row.pid, row.transcript or "", row.state == "asking", changed_at, row.last_seen)


def _stored_state(row: Row) -> TurnState:
    return row.state or ("working" if row.event in ("call", "outcome") else "done")


def _fell_silent(row: Row, now: float) -> bool:
    """A script or an MCP client never says that it is done, so for them only silence shows it."""
    return not row.transcript and now - row.last_seen > _QUIET_AFTER
