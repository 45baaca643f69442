"""The events that are no calls: a session's start or end, a turn's stop, and how a call ended."""

from sofagent_tui.core.calls import journal
from sofagent_tui.core.sessions import seen
from sofagent_tui.core.store import Store
from sofagent_tui.core.vendors.call import Event


def note_event(store: Store, event: Event, pid: int | None, now: float) -> None:
    with store.writing(durable=False):
        seen.see(store, event.vendor, event.session, event.cwd, event.kind, pid, now)
        if event.outcome:
            journal.note_outcome(store, event.outcome, now)
