"""The emergency stop: while it holds, every call is denied. `stopping` does the same for one session.

The hook only asks, so the rest loads late.
"""

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.calls.journal import workspace_of
from sofagent_tui.core.store import Store, storable
from sofagent_tui.core.store.facts import drop_fact, read_fact, set_fact
from sofagent_tui.core.vendors.call import Call


def halted_by(store: Store) -> str | None:
    return read_fact(store, "halted")


def halt_reason() -> str:
    return say("The operator has halted all agents. Stop and wait; do not try another way.")


def stopped_by(store: Store, call: Call) -> str | None:
    """Who has stopped the session that makes a call, if anybody has."""
    sql = "SELECT stopped_by FROM sessions WHERE vendor = ? AND session = ?"
    who: str | None = store.value(sql, (call.vendor, storable(call.session or workspace_of(call.cwd))))
    return who


def stop_reason() -> str:
    return say("The operator has stopped this session. Stop and wait; do not try another way.")


def why_held(store: Store, call: Call) -> str | None:
    """What an agent is told while a halt, or the stop of its session, denies a call."""
    return halt_reason() if halted_by(store) else stop_reason() if stopped_by(store, call) else None


def halt(store: Store, who: str, now: float) -> int:
    """Halts the gate, and returns how many parked calls that denied."""
    from sofagent_tui.core.gate import queue
    from sofagent_tui.core.store import ledger

    with store.writing():
        if halted_by(store) is None:
            set_fact(store, "halted", who)
            ledger.append(store, now, "gate.halted", "gate", who, {})
        return len(queue.deny_each(store, queue.parked(store, now), who, now, halt_reason()))


def resume(store: Store, who: str, now: float) -> bool:
    """Ends a halt, and returns whether there was one."""
    from sofagent_tui.core.store import ledger

    with store.writing():
        if ended := drop_fact(store, "halted"):
            ledger.append(store, now, "gate.resumed", "gate", who, {})
    return ended
