"""Stops one session, as a halt stops all: each of its calls is denied until it is resumed."""

from sofagent_tui.core.gate import queue
from sofagent_tui.core.gate.halt import stop_reason
from sofagent_tui.core.sessions import rows, talking, turns
from sofagent_tui.core.sessions.rows import Row
from sofagent_tui.core.store import Store, ledger


def stop(store: Store, row: Row, who: str, now: float) -> int:
    """Stops a session, and returns how many parked calls that denied."""
    with store.writing():
        if not _is_stopped(store, row):
            turns.change(store, row, {"stopped_by": who})
            ledger.append(store, now, "session.stopped", row.id, who, talking.named(row))
        own = [
            record
            for record in queue.parked(store, now)
            if (record.call.vendor, record.call.session or record.workspace) == (row.vendor, row.session)
        ]
        return len(queue.deny_each(store, own, who, now, stop_reason()))


def resume(store: Store, row: Row, who: str, now: float) -> bool:
    """Lets a session's calls be judged again, and hands it its messages. Returns whether it was stopped."""
    with store.writing():
        if not _is_stopped(store, row):
            return False
        turns.change(store, row, {"stopped_by": None})
        ledger.append(store, now, "session.resumed", row.id, who, talking.named(row))
    talking.wake(store, row, now)
    return True


def _is_stopped(store: Store, row: Row) -> bool:
    return bool((rows.get(store, row.vendor, row.session) or row).stopped_by)
