"""The guards on money: a call parks once its session, or the day, has spent its budget.

The flow loads this only where the settings give a budget. Approving such a call grants the same budget again.
"""

import os
from datetime import datetime

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, cause
from sofagent_tui.core.calls.releases import last_release
from sofagent_tui.core.policy import Policy
from sofagent_tui.core.sessions import rows
from sofagent_tui.core.sessions.spending import Source, locate
from sofagent_tui.core.sessions.usage import known_transcripts
from sofagent_tui.core.store import Store
from sofagent_tui.core.usage.files import File, with_companions
from sofagent_tui.core.usage.index import opened
from sofagent_tui.core.usage.indexing import catch_up
from sofagent_tui.core.usage.sums import Spent, add_up, dollars
from sofagent_tui.core.vendors.call import Call, Event, Verdict
from sofagent_tui.core.vendors.transcript import reader_of

_SESSION, _DAY, _UNKNOWN = "the session has spent", "today's agents have spent", "the budget cannot be kept"
"""How the three reasons start, by which their calls are found again."""


def within_budget(
    store: Store, call: Call, verdict: Verdict, event: Event | None, policy: Policy, now: float
) -> Verdict:
    """The verdict, unless a budget parks the call."""
    # A prompt's first event has been here already, and a script or an MCP client spends nothing that we see.
    exempt = call.prompt or not call.session or not reader_of(call.vendor) or policy.profile == "watch"
    if exempt or verdict.state == "refused" or verdict.guard:
        return verdict
    transcript = event.transcript if event else ""
    if not transcript and (row := rows.get(store, call.vendor, call.session or "")):
        transcript = row.transcript or ""
    reason = _overspent(store, Source(call.vendor, call.session or "", transcript), policy, now)
    return (
        verdict._replace(state="parked", reason=reason, waivers=(), grants=False, guard=True)
        if reason
        else verdict
    )


def _overspent(store: Store, source: Source, policy: Policy, now: float) -> str | None:
    session = source.vendor, source.session
    try:
        [file] = locate([source], os.path.expanduser("~"))
        reason, unknown = _examine(store, source, file, policy, now)
    except EXPECTED as error:
        reason, unknown = None, cause(error)
    # What cannot be counted is not zero. The operator is told once for each session.
    if not reason and unknown and not last_release(store, _UNKNOWN, session):
        return say("the budget cannot be kept: {cause}", cause=unknown)
    return reason


def _examine(
    store: Store, source: Source, file: File | None, policy: Policy, now: float
) -> tuple[str | None, str | None]:
    """Which budget is spent, and why the session's cost is not known."""
    midnight = datetime.fromtimestamp(now).replace(hour=0, minute=0, second=0, microsecond=0).timestamp()
    with opened(store) as index:
        problems = catch_up(index, with_companions([file] if file else [])).problems
        name = file and index.session_in(file.path)
        session = source.vendor, name or source.session

        def spent(since: float, whose: tuple[str, str] | None) -> Spent:
            return add_up(index.totals(since, whose), policy.prices)

        own = spent(0, session)
        if 0 < policy.session_cost <= (own.cost or 0):
            since = last_release(store, _SESSION, (source.vendor, source.session))
            if (spent(since, session).cost or 0) >= policy.session_cost:
                figures = {"cost": own.cost_text, "budget": dollars(policy.session_cost)}
                return say("the session has spent {cost}, and its budget is {budget}", **figures), None
        if policy.day_cost:
            catch_up(index, known_transcripts(store, os.path.expanduser("~"), midnight), midnight)
            if ((today := spent(midnight, None)).cost or 0) >= policy.day_cost:
                since = max(midnight, last_release(store, _DAY, since=midnight))
                if (spent(since, None).cost or 0) >= policy.day_cost:
                    figures = {"cost": today.cost_text, "budget": dollars(policy.day_cost)}
                    return say(
                        "today's agents have spent {cost}, and the day's budget is {budget}", **figures
                    ), None
    if own.unpriced:
        return None, say("there is no price for {models}", models=", ".join(own.unpriced))
    # A transcript may not be written yet at a session's first call, so a missing one does not count here.
    return None, next((problem.text for problem in problems if problem.level == "fail"), None)
