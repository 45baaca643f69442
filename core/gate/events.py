"""The events that are no calls: how a session and its turns go, and how a call ended."""

from sofagent_tui.core.calls import journal, queries
from sofagent_tui.core.sessions import seen
from sofagent_tui.core.store import Store
from sofagent_tui.core.vendors.call import Event
from sofagent_tui.core.vendors.table import VENDORS

_FRESH = 300
"""Seconds for which an approved call with no outcome is looked into at every event, not only at a stop."""


def note_event(store: Store, event: Event, pid: int | None, now: float) -> None:
    """Records an event, and what it shows about the session's calls that are still open."""
    unanswered = None
    if event.outcome:
        with store.writing(durable=False):
            seen.see(store, event.vendor, event.session, event.cwd, event.kind, pid, now, event)
            unanswered = journal.note_outcome(store, event.outcome, now)
    else:
        from sofagent_tui.core.sessions import turns

        turns.note(store, event, pid, now)
    if event.kind in ("prompt", "stop", "start", "end") and not event.subagent:
        from sofagent_tui.core.gate.checkpointing import take_at

        take_at(store, event)
    if event.outcome and event.delegates:
        from sofagent_tui.core.sessions.turns import note_delegation

        note_delegation(store, event)
    if not (event.session and event.vendor in VENDORS and VENDORS[event.vendor].has_window):
        return
    open_calls = queries.left_open(store, event, now - _FRESH if event.kind == "outcome" else None)
    if unanswered or open_calls:
        from sofagent_tui.core.gate.elsewhere import catch_up

        catch_up(store, event, unanswered, open_calls, now)
