"""Judges the stored calls again, to show what other settings would have done."""

from typing import NamedTuple

from sofagent_tui.core.calls import queries
from sofagent_tui.core.calls.records import Record
from sofagent_tui.core.policy.choices import Policy
from sofagent_tui.core.policy.judging import judge
from sofagent_tui.core.store import Store
from sofagent_tui.core.vendors.call import CallState, Effects
from sofagent_tui.core.vendors.table import effects_of

MOST_LISTED = 200


class Difference(NamedTuple):
    id: str
    summary: str
    before: CallState
    after: CallState
    reason: str


class Replay(NamedTuple):
    calls: int
    prompts_before: int
    prompts_after: int
    changed: int
    changes: list[Difference]
    """The newest of the calls that changed."""


def replay(store: Store, policy: Policy, since: float) -> Replay:
    """Guards and today's waivers are left out. A call that a waiver let through then would still have it."""
    policy = policy._replace(repeats=0, budget=0)
    calls = prompts_before = prompts_after = changed = 0
    changes: list[Difference] = []
    for record in queries.each_since(store, since):
        # At the time 0, no waiver is in force.
        verdict = judge(record.call, described(record), policy, store, 0)
        before, after = "parked" if record.deadline is not None else record.state, verdict.state
        if before == "denied" or before == "waived" and after == "parked":
            after = before  # A halt or a waiver decided it, whatever the policy said.
        calls += 1
        prompts_before += before == "parked"
        prompts_after += after == "parked"
        changed += before != after
        if before != after and len(changes) < MOST_LISTED:
            changes.append(Difference(record.id, record.summary, before, after, verdict.reason))
    return Replay(calls, prompts_before, prompts_after, changed, changes)


def described(record: Record) -> Effects:
    """What a stored call does. One that was stored without its patch is known by the files that it wrote."""
    effects = effects_of(record.call)
    if effects.kind == "other" and record.writes and not effects.writes:
        return Effects("files", writes=tuple(record.writes))
    return effects
