"""Answering in either window: a parked call also opens the agent's own dialog, and the first answer wins.

The vendor shows its dialog only at a call's second event. So at the first, the call is handed over to the
vendor, with our reason. At the second it parks, while the dialog is open. This is done only where the
dialog is sure to appear and to reach our hook. Elsewhere the call waits at its first event.
"""

from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.safetext import visible
from sofagent_tui.core.calls.records import HANDED_OVER, STANDS, VENDOR, Record
from sofagent_tui.core.gate.halt import why_held
from sofagent_tui.core.gate.rulings import Ruling
from sofagent_tui.core.store import Store
from sofagent_tui.core.vendors.call import Answer, Call, Verdict


class Plan(NamedTuple):
    """What is to be written down for a call."""

    call: Call
    ruling: Ruling
    flags: tuple[str, ...] = ()


def beside_dialog(
    store: Store, call: Call, verdict: Verdict, ruling: Ruling, handed_over: Record | None
) -> Plan:
    """The plan for a call that can be answered in both windows.

    `verdict` is the policy's own, and `handed_over` is the row of the call's first event, if it was.
    """
    if ruling.verdict.state == "refused" or why_held(store, call):
        return Plan(call, ruling)
    parked = ruling.verdict._replace(state="parked", grants=False)
    if handed_over:
        parked = parked._replace(reason=handed_over.reason, guard="guard" in handed_over.flags)
        return Plan(call._replace(escalation=handed_over.call.escalation), Ruling(parked, None))
    if not call.prompt and ruling.verdict.state == "parked":
        note = say("It was put to the agent's own dialog.")
        return Plan(call, Ruling(parked._replace(state="passed"), VENDOR, note), (HANDED_OVER,))
    if call.prompt and verdict.state == "passed":
        # The question is the vendor's own. We only offer a second place to answer it.
        return Plan(call, Ruling(parked, None), (STANDS,))
    return Plan(call, ruling)


def opening(record: Record) -> Answer:
    """The answer that opens the dialog, which shows its reason."""
    return Answer("ask", f"{visible(record.reason)}\nAnswer here, or in sofagent-tui.")
