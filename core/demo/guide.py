"""What a newcomer should try next in the demo, going by what they have done so far."""

from __future__ import annotations

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.calls.headlines import parked_headlines
from sofagent_tui.core.store.ledger_reading import LedgerEntries
from sofagent_tui.core.store.services import Services


def next_step(services: Services) -> str:
    """The first thing that is still to be tried. Each fits one line of 80 columns."""
    done = {entry["kind"] for entry in LedgerEntries(services.store)}
    if "session.answered" not in done:
        return say("An agent has a question. Press 8 for Sessions, then a to answer it.")
    if parked_headlines(services.store, services.clock()):
        return say("Calls wait in Approvals: 2, then a or d. No command really runs.")
    if "checkpoint.undone" not in done:
        return say("shop@cleanup broke the tests. Select it in 8: c shows how, u undoes it.")
    if "session.message" not in done:
        return say("Select shop@search in 8, and press m to send its agent a message.")
    return say("$ in 8 shows the cost. For your own agents: q, then sofagent-tui setup")
