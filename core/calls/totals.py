"""The figures of everybody's calls since a time, as the Overview shows them."""

from typing import NamedTuple

from sofagent_tui.core.store import Store


class Calls(NamedTuple):
    total: int
    passed: int
    waived: int
    """By a waiver that was already in force."""
    needed_person: int
    stopped: int
    """Refused, or denied by the gate itself."""
    waits: list[float]
    """In seconds, shortest first, for the calls that were answered or expired."""


def calls_since(store: Store, since: float) -> Calls:
    kinds = (
        "SELECT IIF(deadline IS NULL, state, 'person'), COUNT(*) FROM calls WHERE asked_at >= ? GROUP BY 1"
    )
    counts = {row[0]: row[1] for row in store.rows(kinds, (since,))}
    # When an agent gave up is not known: only when that was noticed.
    waits = store.rows(
        "SELECT MAX(0, MIN(decided_at, deadline) - asked_at) FROM calls WHERE asked_at >= ?"
        " AND deadline IS NOT NULL AND state NOT IN ('parked', 'abandoned') ORDER BY 1",
        (since,),
    )
    passed, waived, asked, refused, denied = (
        counts.get(kind, 0) for kind in ("passed", "waived", "person", "refused", "denied")
    )
    return Calls(sum(counts.values()), passed, waived, asked, refused + denied, [row[0] for row in waits])
