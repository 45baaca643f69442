"""Guards pause an agent that has run away, even if each of its calls would pass."""

from __future__ import annotations

from sofagent_tui.core.gate.call import Call
from sofagent_tui.core.gate.policy.loading import Policy
from sofagent_tui.core.i18n import say
from sofagent_tui.core.store import Store, storable

_LET_GO = "(traits LIKE '%guard%' AND state IN ('approved', 'waived'))"
"""A call that a guard parked and the operator let run. Counting starts afresh after it."""


def tripped(
    call: Call, fingerprint: str, workspace: str, policy: Policy, store: Store, now: float
) -> str | None:
    """Why this call is one too many. An agent is a session, or for callers without one a workspace."""
    if call.prompt:
        # Its first event has been here already.
        return None
    session = call.session and storable(call.session)
    calls = "FROM calls INDEXED BY calls_by_session WHERE vendor = ? AND session IS ?"
    agent: tuple[object, ...] = (call.vendor, session)
    own, values = ("workspace = ?", (storable(workspace),)) if session is None else ("1", ())

    if policy.repeats:
        # Subagents run side by side, so the calls of one do not interrupt another's loop.
        latest = store.rows(
            f"SELECT fingerprint, {_LET_GO} FROM"
            f" (SELECT fingerprint, traits, state, subagent, workspace, asked_at {calls}"
            f" ORDER BY seq DESC LIMIT ?) WHERE {own} AND subagent IS ? AND asked_at > ? LIMIT ?",
            (*agent, policy.repeats * 20, *values, call.subagent and storable(call.subagent))
            + (now - policy.period, policy.repeats),
        )
        if len(latest) == policy.repeats and all(tuple(row) == (fingerprint, 0) for row in latest):
            return say("the agent has made this same call {n} times running", n=policy.repeats)

    if policy.budget:
        # This walks the index alone, and nearly always shows that there is nothing to count.
        oldest = store.value(
            f"SELECT seq {calls} ORDER BY seq DESC LIMIT 1 OFFSET ?", (*agent, policy.budget - 1)
        )
        if (
            oldest
            and store.value("SELECT asked_at FROM calls WHERE seq = ?", (oldest,)) > now - policy.period
        ):
            count, let_go = store.rows(
                f"SELECT COUNT(*), MAX(let_go) FROM (SELECT {_LET_GO} AS let_go {calls} AND {own}"
                " AND asked_at > ? ORDER BY seq DESC LIMIT ?)",
                (*agent, *values, now - policy.period, policy.budget),
            )[0]
            if count == policy.budget and not let_go:
                from sofagent_tui.core.times import span

                return say(
                    "the agent has used its budget of {n} calls in {period}",
                    n=policy.budget,
                    period=span(policy.period),
                )
    return None
