"""The emergency stop: while it holds, every call is denied."""

from __future__ import annotations

from sofagent_tui.core.i18n import say
from sofagent_tui.core.store import Store


def halted_by(store: Store) -> str | None:
    who: str | None = store.value("SELECT value FROM facts WHERE name = 'halted'")
    return who


def halt_reason() -> str:
    return say("The operator has halted all agents. Stop and wait; do not try another way.")


def halt(store: Store, who: str, now: float) -> int:
    """Returns how many parked calls it denied."""
    from sofagent_tui.core.gate import queue
    from sofagent_tui.core.store import ledger

    with store.writing() as db:
        if db.execute("INSERT OR IGNORE INTO facts VALUES ('halted', ?)", (who,)).rowcount:
            ledger.append(store, now, "gate.halted", "gate", who, {})
        return len(queue.deny_each(store, queue.parked(store, now), who, now, halt_reason()))


def resume(store: Store, who: str, now: float) -> bool:
    """Whether there was a halt to end."""
    from sofagent_tui.core.store import ledger

    with store.writing() as db:
        if ended := bool(db.execute("DELETE FROM facts WHERE name = 'halted'").rowcount):
            ledger.append(store, now, "gate.resumed", "gate", who, {})
    return ended
