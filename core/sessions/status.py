"""The few figures for a status bar, which asks every few seconds. It loads no more than the hook does."""

from typing import NamedTuple

from sofagent_tui.core.env.parent import exists
from sofagent_tui.core.sessions import rows
from sofagent_tui.core.sessions.standing import parked_by_session, standing
from sofagent_tui.core.store import Store
from sofagent_tui.core.store.facts import read_fact


class Status(NamedTuple):
    parked: int
    """Calls that wait for an answer."""
    asking: int
    done: int
    """Sessions whose turn has ended, and that the operator has not looked at since."""
    halted: bool


def read_status(store: Store, now: float) -> Status:
    parked = parked_by_session(store, now)
    live = (row for row in rows.latest(store, now - rows.RECENT) if row.event != "end")
    found = [standing(row, parked, lambda pid, _at: exists(pid), now) for row in live]
    return Status(
        sum(map(len, parked.values())),
        sum(each.state == "asking" for each in found),
        sum(each.state == "done" and each.unseen for each in found),
        read_fact(store, "halted") is not None,
    )
