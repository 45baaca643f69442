"""One call's way through the gate: judged, written down, and if it parks, waited for."""

import contextlib
import time
from collections.abc import Callable
from typing import NamedTuple

from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.calls import journal, queries, records, waiting
from sofagent_tui.core.calls.records import Record
from sofagent_tui.core.gate.pruning import prune
from sofagent_tui.core.gate.rulings import Ruling, answer_for, answers_too, ruling_for
from sofagent_tui.core.policy import judge, load_policy
from sofagent_tui.core.sessions import seen
from sofagent_tui.core.store import Store, storable
from sofagent_tui.core.vendors.call import Answer, Call, Effects, fingerprint
from sofagent_tui.core.vendors.hook_terms import DEFAULT_WAIT
from sofagent_tui.core.vendors.table import effects_of

_LOOK_EVERY = 0.25
_SAME_CALL_WITHIN = 120
"""How long after its answer a call's second event may arrive."""


class Caller(NamedTuple):
    """The process that asks."""

    wait: float = DEFAULT_WAIT
    pid: int | None = None
    """The agent's process."""
    route: str = ""
    """Which hook the call came through, where one call can come through two."""
    gone: Callable[[], bool] = lambda: False
    """Whether the agent has stopped waiting."""
    while_parked: Callable[[Record], None] = lambda record: None
    """Called as the call parks, and then a few times a second. It must not block or raise."""


class Decided(NamedTuple):
    id: str
    answer: Answer


def ask(store: Store, call: Call, caller: Caller, clock: Callable[[], float] = time.time) -> Decided:
    """Judges and records a call, and returns once it has its answer. On any exception, deny the call."""
    effects, policy, now = effects_of(call), load_policy(store), clock()
    verdict, listener = judge(call, effects, policy, store, now), None
    # Every agent waits for the lock, so the masking is done first, for the state that the call should get.
    texts = journal.texts_of(call, effects, ruling_for(store, call, verdict, policy).verdict.state)
    try:
        with store.writing(durable=False):
            seen.see(store, call.vendor, call.session, call.cwd, "call", caller.pid, now)
            if not policy.broken:
                prune(store, policy.keep_passed_days, now)
            ruling = ruling_for(store, call, verdict, policy)
            earlier = _earlier_event(store, call, effects, texts, caller.route, now)
            if shared := earlier is not None and answers_too(earlier, call, ruling.verdict):
                call_id = journal.reuse(store, earlier, "prompted" if call.prompt else "joined")
            else:
                call_id = journal.new_id()
                if ruling.verdict.state == "parked":
                    # Before the row can be seen, or the call would be taken for abandoned.
                    listener = waiting.Listener(store.home, waiting.CALLS, call_id)
                successor = journal.succeed(store, earlier, call)
                _write(store, call_id, successor, effects, texts, ruling, caller, now)
        record = records.get(store, call_id)
        if record.state == "parked":
            record = _wait(store, record, caller, listener, clock)
        # A prompt that follows an edit already holds the edited arguments.
        return Decided(call_id, answer_for(store, record, has_edit=shared and call.prompt))
    finally:
        if listener:
            listener.close()


def _write(
    store: Store,
    call_id: str,
    call: Call,
    effects: Effects,
    texts: journal.Texts,
    ruling: Ruling,
    caller: Caller,
    now: float,
) -> None:
    verdict, who, note = ruling
    if verdict.state == "waived":
        from sofagent_tui.core.calls.waivers import count_use

        count_use(store, verdict.waivers)
    deadline = now + caller.wait if verdict.state == "parked" else None
    flags = [f"via:{caller.route}"] if caller.route else []
    journal.add(
        store,
        call_id,
        call,
        effects,
        verdict,
        now,
        deadline=deadline,
        who=who,
        note=note,
        flags=flags,
        texts=texts,
    )


def _earlier_event(
    store: Store, call: Call, effects: Effects, texts: journal.Texts, route: str, now: float
) -> Record | None:
    """The row of this very call, if it has reached us before: as the event that precedes the vendor's
    prompt, or through another hook. The same call sent again the same way is a new call."""
    if not call.prompt and not (route and call.vendor_id):
        return None
    for record in queries.unfinished_like(store, call, texts.checksum, now - _SAME_CALL_WITHIN, now):
        if not _is_same(record, call, effects, texts):
            continue
        if call.prompt:
            same = (record.call.turn, record.call.subagent) == (call.turn, call.subagent)
            if same and not {"prompt", "prompted"} & record.flags:
                return record
        elif record.call.vendor_id == call.vendor_id and not {"joined", f"via:{route}"} & record.flags:
            return record
    return None


def _is_same(record: Record, call: Call, effects: Effects, texts: journal.Texts) -> bool:
    """Whether a record with the right checksum is of this call. Only one that passed has no fingerprint."""
    if record.fingerprint:
        return record.fingerprint == (texts.fingerprint or fingerprint(call, effects))
    return record.summary == storable(texts.summary)


def _wait(
    store: Store,
    record: Record,
    caller: Caller,
    listener: waiting.Listener | None,
    clock: Callable[[], float],
) -> Record:
    """Waits until a call leaves the queue. With no `listener`, it only shares another process's answer."""
    from sofagent_tui.core.gate.queue import withdraw

    # The monotonic clock stands still while a laptop sleeps, and the wall clock can be set back.
    end, wall_end = time.monotonic() + caller.wait, clock() + caller.wait
    try:
        while queries.is_parked(store, record.id):
            left = min(end - time.monotonic(), wall_end - clock())
            if caller.gone() or not (listener or waiting.listening(store.home, waiting.CALLS, record.id)):
                withdraw(store, record.id, "abandoned", clock())
            elif left <= 0:
                withdraw(store, record.id, "expired", clock())
            elif listener:
                caller.while_parked(record)
                listener.wait(min(left, _LOOK_EVERY))
            else:
                time.sleep(0.03)
    except BaseException:
        # If this fails too, the closed pipe tells the next reader that the call is abandoned.
        with contextlib.suppress(*EXPECTED):
            withdraw(store, record.id, "abandoned", clock())
        raise
    return records.get(store, record.id)
