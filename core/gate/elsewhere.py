"""Writes down what became of a call in the agent's own window: answered there, interrupted or stopped.

None of it goes into the ledger, which vouches only for answers that were given to us.
"""

from functools import partial

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.calls import journal, records
from sofagent_tui.core.calls.records import MAY_RUN, VENDOR, Record
from sofagent_tui.core.calls.summaries import summary_of
from sofagent_tui.core.gate import queue
from sofagent_tui.core.store import Store
from sofagent_tui.core.vendors.call import Call, Event, fingerprint
from sofagent_tui.core.vendors.table import effects_of
from sofagent_tui.core.vendors.window import Report, window_of


def catch_up(store: Store, event: Event, ran: str | None, open_calls: list[Record], now: float) -> None:
    """Records what an event shows. `ran` is a call that has just run although nobody answered it here."""
    if ran:
        note_report(store, ran, Report("accepted"), now)
    window = window_of(event)
    for record in open_calls:
        report = window.look_back(record.call, record.asked_at, partial(_is_record_of, record))
        # Nobody waits for a call whose turn is over, though its hook may live on. A subagent may go on.
        over = event.kind == "end" or event.kind == "stop" and record.call.subagent is None
        if report:
            note_report(store, record.id, report, now)
        elif record.state == "parked" and over:
            queue.withdraw(store, record.id, "abandoned", now)


def _is_record_of(record: Record, call: Call) -> bool:
    """A call that passed is stored with no fingerprint, so its summary must do."""
    effects = effects_of(call)
    if record.fingerprint:
        return record.fingerprint == fingerprint(call, effects)
    return record.summary == summary_of(call, effects, record.workspace)


def note_report(store: Store, call_id: str, report: Report, now: float) -> None:
    """Brings a call's record into line with what the vendor's window did. A parked call leaves the queue."""
    record = records.get(store, call_id)
    if report.what == "accepted" and _open_to_the_dialog(record):
        queue.answered_there(store, call_id, "approved", now, say("Approved in the agent's own window."))
    elif report.what == "rejected" and _open_to_the_dialog(record):
        note = say("Denied in the agent's own window.")
        if report.detail:
            note = say("Denied in the agent's own window: {words}", words=report.detail)
        queue.answered_there(store, call_id, "denied", now, note)
    elif record.state == "parked":
        why = say("Interrupted in the agent's own window.") if report.what == "interrupted" else None
        queue.withdraw(store, call_id, "abandoned", now, why)
    elif record.state in MAY_RUN and report.what != "accepted":
        outcome: records.CallOutcome = "interrupted" if report.what == "interrupted" else "unsent"
        journal.note_ending(store, call_id, outcome, report.detail, now)


def _open_to_the_dialog(record: Record) -> bool:
    """Whether the call was parked beside the vendor's dialog, and has had no answer here."""
    return record.call.prompt and record.deadline is not None and record.decided_by in (None, VENDOR)
