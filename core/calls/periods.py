"""What the record of calls says of a period or a moment, without reading more arguments than it must."""

from collections.abc import Iterator
from typing import NamedTuple

from sofagent_tui.core.base.effects import ORDINARY, Effect
from sofagent_tui.core.base.i18n import unpack
from sofagent_tui.core.base.times import HOUR, MINUTE, iso
from sofagent_tui.core.calls.records import BY_AN_AGENT, CallOutcome, Record, select
from sofagent_tui.core.store import Store
from sofagent_tui.core.vendors.call import CallState

LONGEST_CALL = 2 * HOUR
"""A call that was made longer ago than this does not count as still running."""
USUAL_CALL = 2 * MINUTE
"""For how long a call is taken to run if its end was never reported."""


class GraveCall(NamedTuple):
    """A call that does more than ordinary work in the project."""

    id: str
    asked_at: float
    state: CallState
    decided_by: str | None
    vendor: str
    session: str | None
    tool: str
    summary: str
    outcome: CallOutcome | None
    workspace: str
    project: str | None
    effects: tuple[Effect, ...]
    """Its grave effects. Empty for a call that the first release parked, which knew no effects."""
    why: str
    """The operator's note, or else the policy's reason."""

    def as_json(self) -> dict[str, object]:
        return {**self._asdict(), "asked_at": iso(self.asked_at)}


def grave_calls(store: Store, since: float, until: float) -> Iterator[GraveCall]:
    """The grave calls of all projects in a period, oldest first, whatever became of them."""
    sql = (
        "SELECT id, asked_at, state, decided_by, vendor, session, tool, summary, outcome, workspace, project,"
        " effects, COALESCE(note, reason) FROM calls WHERE asked_at >= ? AND asked_at < ?"
        f" AND (effects IS NOT NULL OR state != 'passed') AND {BY_AN_AGENT} ORDER BY asked_at, seq"
    )
    for row in store.each(sql, (since, until)):
        effects = tuple(effect for effect in (row["effects"] or "").split() if effect not in ORDINARY)
        if effects or row["effects"] is None or row["state"] == "refused":
            yield GraveCall._make((*row[:-2], effects, unpack(row[-1])))


def running_in_second(store: Store, second: float) -> list[Record]:
    """The calls that may have been running at some point of the second that starts at `second`."""
    where = (
        "seq IN (SELECT seq FROM calls INDEXED BY calls_by_time WHERE asked_at >= ? AND asked_at < ?"
        " AND COALESCE(ended_at, COALESCE(decided_at, asked_at) + ?) >= ?"
        " AND (outcome IN ('ok', 'failed', 'ran', 'interrupted')"
        " OR outcome IS NULL AND state IN ('approved', 'waived', 'passed')))"
    )
    return select(store, where, (second - LONGEST_CALL, second + 1, USUAL_CALL, second))
