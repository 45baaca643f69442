"""What a hook's reply has to say beyond a call's answer: a message, a stop, or the answer to a question."""

from collections.abc import Callable
from typing import Any

from sofagent_tui.core.calls import records
from sofagent_tui.core.gate.flow import Decided
from sofagent_tui.core.gate.halt import stop_reason, stopped_by
from sofagent_tui.core.sessions import listeners, messages, rows, seen, turns
from sofagent_tui.core.store import Store
from sofagent_tui.core.vendors.call import Event, Reply
from sofagent_tui.core.vendors.hook_terms import WAKE_CODE
from sofagent_tui.core.vendors.payloads import dialog
from sofagent_tui.core.vendors.steering import steering_of


def after_call(store: Store, event: Event, decided: Decided, reply: Reply, now: float) -> Reply:
    """Notes what a call that is decided means for its session, and returns the reply to send."""
    assert event.call
    if decided.answer.decision == "deny":
        ending = stopped_by(store, event.call) and _end_turn(store, event, reply, now)
        return ending or reply
    if event.delegates:
        turns.note_delegation(store, event)
    if event.asks:
        turns.note_asking(store, event, event.asks, now)
    elif event.call.prompt and decided.answer.decision != "allow":
        record = records.get(store, decided.id)
        if record.state == "passed":
            turns.note_asking(store, event, dialog(f"{record.call.tool} {record.summary}"), now)
    return reply if decided.answer.decision == "ask" else with_messages(store, event, reply, now)


def _end_turn(store: Store, event: Event, denial: Reply, now: float) -> Reply | None:
    reply = steering_of(event.vendor).ending_turn(event, denial, str(stop_reason()))
    # No event follows a turn that ends this way.
    if reply and not event.subagent and (row := rows.get(store, event.vendor, event.session or "")):
        turns.change(store, row, {"state": "done", "ending": "interrupted", "changed_at": now})
        from sofagent_tui.core.gate.checkpointing import take_at

        take_at(store, event._replace(kind="stop"))
    return reply


def with_messages(store: Store, event: Event, reply: Reply, now: float) -> Reply:
    """The reply with the session's queued messages, if this event can carry them to the agent itself."""
    steering = steering_of(event.vendor)
    if event.subagent or event.name not in steering.carriers:
        return reply
    if not (row := rows.get(store, event.vendor, event.session or "")):
        return reply
    if event.kind == "stop":
        taken = listeners.begin_turn(store, row, now)
    else:
        due = seen.has_message(store, row.vendor, row.session)
        taken = messages.take(store, row.vendor, row.session, now) if due else {}
    return steering.carry(event, reply, messages.worded(taken)) if taken else reply


def answer_question(
    store: Store, event: Event, payload: dict[str, Any], seconds: float, gone: Callable[[], bool]
) -> Reply:
    """Waits beside the agent's own dialog for the operator's answers. The first to answer wins."""
    steering, row = steering_of(event.vendor), rows.get(store, event.vendor, event.session or "")
    if not (row and event.asks and event.asks.kind == "question" and event.asks.questions):
        return Reply()
    answers = steering.may_wait() and listeners.wait_for_answers(store, row, seconds, gone)
    return steering.answered(payload, answers) if answers else Reply()


def wake_when_told(store: Store, event: Event, gone: Callable[[], bool]) -> Reply:
    """Waits in the background of an idle agent. Its reply wakes it, with the message on stderr."""
    if not event.session or not steering_of(event.vendor).may_wait():
        return Reply()
    message = listeners.wait_for_message(store, event.vendor, event.session, gone)
    return Reply(code=WAKE_CODE, stderr=message) if message else Reply()
