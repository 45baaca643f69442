"""Guards pause an agent that has run away, even if each of its calls would pass."""

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.calls.counting import AgentCalls
from sofagent_tui.core.policy.choices import Policy
from sofagent_tui.core.store import Store
from sofagent_tui.core.vendors.call import Call


def tripped(
    call: Call, checksum: int, workspace: str, policy: Policy, store: Store, now: float
) -> str | None:
    """Why this call is one too many, if it is."""
    if call.prompt:
        # Its first event has been here already.
        return None
    calls, since = AgentCalls(store, call.vendor, call.session, workspace), now - policy.period
    if policy.repeats and calls.repeated(checksum, call.subagent, policy.repeats, since):
        return say("the agent has made this same call {n} times running", n=policy.repeats)
    if policy.budget and calls.at_least(policy.budget, since):
        from sofagent_tui.core.base.times import span

        return say(
            "the agent has used its budget of {n} calls in {period}",
            n=policy.budget,
            period=span(policy.period),
        )
    return None
