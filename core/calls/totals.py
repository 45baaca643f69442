"""The figures of everybody's calls since a time, as the Overview shows them."""

from collections import Counter
from typing import NamedTuple

from sofagent_tui.core.calls.records import BY_AN_AGENT
from sofagent_tui.core.store import Store, changes

_BLOCK = 32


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


class Tally(NamedTuple):
    """The calls since a time, counted in blocks, so that a change has only its own block counted again."""

    since: float
    position: changes.Position
    blocks: dict[int, list[tuple[str, float | None, int]]]
    """For each block: a state or `person`, how long that took, and the number of such calls."""

    def figures(self) -> Calls:
        counts: Counter[str] = Counter()
        waits = []
        for block in self.blocks.values():
            for kind, wait, count in block:
                counts[kind] += count
                waits += [] if wait is None else [wait] * count
        stopped = counts["refused"] + counts["denied"]
        return Calls(
            counts.total(), counts["passed"], counts["waived"], counts["person"], stopped, sorted(waits)
        )


def tally(store: Store, since: float, last: Tally | None = None) -> Tally:
    """Counts the calls since a time. Given the `last` count, it reads only what is new or changed."""
    now = changes.position(store)
    changed = changes.between(store, last.position, now) if last and last.since == since else None
    if last is None or changed is None:
        return Tally(since, now, _count(store, "asked_at >= ?", since))
    stale = {seq // _BLOCK for seq in (*changed.calls, *range(last.position.call + 1, now.call + 1))}
    blocks = {number: block for number, block in last.blocks.items() if number not in stale}
    for first in (number * _BLOCK for number in stale):
        blocks |= _count(store, "seq BETWEEN ? AND ? AND +asked_at >= ?", first, first + _BLOCK - 1, since)
    return Tally(since, now, blocks)


def calls_since(store: Store, since: float) -> Calls:
    return tally(store, since).figures()


def _count(store: Store, where: str, *values: float) -> dict[int, list[tuple[str, float | None, int]]]:
    # When an agent gave up is not known: only when that was noticed.
    sql = (
        f"SELECT seq / {_BLOCK}, IIF(deadline IS NULL, state, 'person'),"
        " IIF(state IN ('parked', 'abandoned'), NULL, MAX(0, MIN(decided_at, deadline) - asked_at)), COUNT(*)"
        f" FROM calls WHERE {where} AND {BY_AN_AGENT} GROUP BY 1, 2, 3"
    )
    blocks: dict[int, list[tuple[str, float | None, int]]] = {}
    for number, kind, wait, count in store.each(sql, values):
        blocks.setdefault(number, []).append((kind, wait, count))
    return blocks
