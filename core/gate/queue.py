"""The queue of parked calls. A call leaves it exactly once, whoever races for it."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Iterable
from typing import Any, Literal

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.masked_json import Masked, masked_json
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.calls import journal, queries, records, waiting
from sofagent_tui.core.calls.records import GATE, STANDS, VENDOR, Record, state_word
from sofagent_tui.core.files.writing import write_atomic
from sofagent_tui.core.store import Store
from sofagent_tui.core.vendors.call import Call, CallState, Effects, Verdict
from sofagent_tui.core.vendors.table import effects_of

Ending = Literal["expired", "abandoned"]
"""How a call leaves the queue with no answer."""
Settlement = Literal["approved", "denied", "waived"]
"""A person's answer."""


class TooLate(UserError):
    """The call is no longer parked."""


def parked(store: Store, now: float) -> list[Record]:
    """What can still be answered, oldest first. Calls that nobody waits for any more leave the queue here."""
    alive = []
    for record in queries.parked(store):
        if (over := ending(store, record, now)) is None:
            alive.append(record)
        elif not store.read_only:
            withdraw(store, record.id, over, now)
    return alive


def withdraw(store: Store, call_id: str, state: Ending, now: float, note: str | None = None) -> None:
    """Marks a call `expired` or `abandoned`, unless an answer came first."""
    notes = {"expired": say("Nobody answered in time."), "abandoned": say("The agent stopped waiting.")}
    masked = _masked(store, call_id)
    with store.writing():
        if (record := records.get(store, call_id)).state != "parked":
            return
        if state == "expired" and STANDS in record.flags:
            note = say("Nobody answered here, so it was left to the agent's own prompt.")
            _close(store, record, masked, "passed", VENDOR, now, note)
        else:
            _close(store, record, masked, state, None, now, note or notes[state])


def answered_there(store: Store, call_id: str, state: Settlement, now: float, note: str) -> None:
    """Records a person's answer in the vendor's own dialog, unless one was given here first.

    The vendor may tell of it late, so it also corrects a call that was taken for expired or abandoned.
    """
    masked = _masked(store, call_id)
    with store.writing():
        if (record := records.get(store, call_id)).decided_by in (None, VENDOR):
            _close(store, record, masked, state, VENDOR, now, note)


def settle(
    store: Store,
    call_id: str,
    state: Settlement,
    who: str,
    now: float,
    note: str | None = None,
    edited: dict[str, Any] | None = None,
    judged: bool = False,
) -> Record:
    """Records a person's answer to one parked call, signs it in the ledger, and wakes the waiting hook.

    The call is judged again first, unless the caller has just `judged` it. That can walk a whole tree, so it
    is never done under the write lock, for which every agent waits.
    """
    from sofagent_tui.core.store import ledger

    masked, edit = _masked(store, call_id), None
    if state != "denied" and not judged:
        edit = _judge_again(store, records.get(store, call_id), edited, now)
    with store.writing():
        record = records.get(store, call_id)
        if record.state == "parked" and (over := ending(store, record, now)):
            withdraw(store, call_id, over, now)
        elif record.state == "parked":
            if edit:
                write_atomic(waiting.edit_file(store.home, record.id), json.dumps(edited).encode(), 0o600)
                journal.note_edit(store, record, *edit)
            _close(store, record, masked, state, who, now, note)
            done = records.get(store, call_id)
            body = {
                "digest": ledger.digest(*journal.signed_columns(store, call_id)),
                "vendor": done.call.vendor,
                "tool": done.call.tool,
                "fingerprint": done.fingerprint,
                "summary": done.summary,
                "note": done.note,
                "edited": done.edited is not None,
            }
            ledger.append(store, now, f"call.{state}", call_id, who, body)
            return done
    raise TooLate(too_late(records.get(store, call_id)))


def deny_each(store: Store, calls: Iterable[Record], who: str, now: float, note: str | None) -> list[Record]:
    """Denies those of `calls` that are still parked, and returns them."""
    denied = []
    with store.writing():
        for record in calls:
            with contextlib.suppress(TooLate):
                denied.append(settle(store, record.id, "denied", who, now, note))
    return denied


def same_agent(one: Record, other: Record) -> bool:
    """One session of one vendor. Callers that name no session are told apart by their workspace."""
    return (one.host, one.call.vendor, one.call.session or one.workspace) == (
        other.host,
        other.call.vendor,
        other.call.session or other.workspace,
    )


def too_late(record: Record) -> str:
    if record.state == "abandoned":
        return say("Call {id} is abandoned: the agent stopped waiting for it.", id=record.id)
    if record.state == "expired":
        return say("Call {id} has expired: the agent was told that nobody answered.", id=record.id)
    if record.decided_by == VENDOR and record.note:
        return say("Call {id} is no longer parked. {note}", id=record.id, note=record.note)
    who, state = record.decided_by or GATE, state_word(record.state)
    return say("Call {id} is no longer parked: it was {state} by {who}.", id=record.id, state=state, who=who)


def ending(store: Store, record: Record, now: float) -> Ending | None:
    """How a call that the store has as parked has really ended, if it has."""
    if not waiting.listening(store.home, waiting.CALLS, record.id):
        return "abandoned"
    return "expired" if record.deadline is not None and now >= record.deadline else None


def _judge_again(
    store: Store, record: Record, edited: dict[str, Any] | None, now: float
) -> tuple[Call, Effects, Verdict] | None:
    """Stops the approval of a call that an edit or a new rule has made refused. Returns any edit, judged."""
    # The panel's first screen needs the queue, but not the policy.
    from sofagent_tui.core.policy import judge, load_policy

    if record.state != "parked" or ending(store, record, now):
        return None
    if edited == record.call.input:
        edited = None
    if edited is not None and not record.call.editable:
        raise UserError(say("This caller cannot take edited arguments."))
    call = record.call if edited is None else record.call._replace(input=edited)
    effects = effects_of(call)
    verdict = judge(call, effects, load_policy(store), store, now)
    if verdict.state == "refused":
        raise UserError(say("Refused, so it cannot be approved: {reason}", reason=verdict.reason))
    return None if edited is None else (call, effects, verdict)


def _masked(store: Store, call_id: str) -> Masked:
    """A call's arguments with secrets masked. That is slow for a large call, so it comes before the lock."""
    store.require_writable()
    return masked_json(records.get(store, call_id).call.input)


def _close(
    store: Store,
    record: Record,
    masked: Masked,
    state: CallState,
    who: str | None,
    now: float,
    note: str | None,
) -> None:
    with store.writing():
        journal.close(store, record, masked, state, who, now, note)
        store.after_commit(lambda: _wake(store, record.id))


def _wake(store: Store, call_id: str) -> None:
    if not waiting.listening(store.home, waiting.CALLS, call_id, wake=True):
        for leftover in store.home.path(waiting.CALLS, call_id), waiting.edit_file(store.home, call_id):
            with contextlib.suppress(OSError):
                os.unlink(leftover)
