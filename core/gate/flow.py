"""One call's way through the gate: judged, written down, and if it parks, waited for."""

import time
from collections.abc import Callable
from typing import NamedTuple

from sofagent_tui.core.calls import journal, queries, records
from sofagent_tui.core.calls.records import HANDED_OVER, MAY_RUN, VENDOR, Record
from sofagent_tui.core.env.home import git_root
from sofagent_tui.core.env.projects import project_of
from sofagent_tui.core.gate.caller import Caller as Caller
from sofagent_tui.core.gate.pruning import prune
from sofagent_tui.core.gate.rulings import Ruling, answer_for, answers_too, ruling_for
from sofagent_tui.core.policy import Policy, judge, load_policy
from sofagent_tui.core.sessions import seen
from sofagent_tui.core.store import Store, storable
from sofagent_tui.core.vendors.call import Answer, Call, Effects, Verdict, fingerprint
from sofagent_tui.core.vendors.table import effects_of

_SAME_CALL_WITHIN = 120
"""How long after its answer a call's second event may arrive."""


class Decided(NamedTuple):
    id: str
    answer: Answer


def ask(store: Store, call: Call, caller: Caller, clock: Callable[[], float] = time.time) -> Decided:
    """Judges and records a call, and returns once it has its answer. On any exception, deny the call."""
    effects, policy, now = effects_of(call), load_policy(store), clock()
    verdict, listener = judge(call, effects, policy, store, now), None
    if policy.session_cost or policy.day_cost:
        from sofagent_tui.core.gate.budgets import within_budget

        verdict = within_budget(store, call, verdict, caller.event, policy, now)
    # Every agent waits for the lock, so files are read and secrets masked first, for the likely state.
    expected = ruling_for(store, call, verdict, policy).verdict.state
    both_windows = (call.prompt or expected == "parked") and _both_windows(
        store, call, verdict, caller, policy
    )
    if both_windows:
        expected = "parked" if call.prompt else "passed"
    if expected == "parked":
        caller.gone()  # The first look finds the agent, which is surely there now.
    texts = journal.texts_of(call, effects, expected)
    try:
        with store.writing(durable=False):
            seen.see(store, call.vendor, call.session, call.cwd, "call", caller.pid, now, caller.event)
            if not policy.broken:
                prune(store, policy.keep_passed_days, now)
            ruling = ruling_for(store, call, verdict, policy)
            earlier = _earlier_event(store, call, effects, texts, caller.route, now)
            handed_over = earlier if earlier and HANDED_OVER in earlier.flags else None
            if (
                shared := earlier is not None
                and not handed_over
                and answers_too(earlier, call, ruling.verdict)
            ):
                call_id = journal.reuse(store, earlier, "prompted" if call.prompt else "joined")
            else:
                call_id, flags = journal.new_id(), [f"via:{caller.route}"] if caller.route else []
                if handed_over or both_windows:
                    from sofagent_tui.core.gate.dialog import beside_dialog

                    call, ruling, marks = beside_dialog(store, call, verdict, ruling, handed_over)
                    flags += marks
                if ruling.verdict.state == "parked":
                    from sofagent_tui.core.calls import waiting

                    # Before the row can be seen, or the call would be taken for abandoned.
                    listener = waiting.Listener(store.home, waiting.CALLS, call_id)
                successor = journal.succeed(store, earlier, call)
                _write(store, call_id, successor, effects, texts, ruling, flags, now + caller.wait, now)
        record = records.get(store, call_id)
        if record.state == "parked":
            # The operator's answer then need not wait for the first checkpoint of a turn.
            _checkpoint(store, call, verdict, caller, policy, None, clock)
        if record.deadline is not None:
            from sofagent_tui.core.gate.parking import overruled, wait_for_answer

            record = wait_for_answer(store, record, caller, listener, clock)
        # A call in the vendor's dialog may run at once, so it had its checkpoint at its first event.
        if record.state in MAY_RUN and not (call.prompt and record.decided_by == VENDOR):
            _checkpoint(store, call, verdict, caller, policy, record, clock)
        if record.deadline is not None and (answer := overruled(store, record, clock())):
            return Decided(call_id, answer)
        if HANDED_OVER in record.flags:
            from sofagent_tui.core.gate.dialog import opening

            return Decided(call_id, opening(record))
        # A prompt, or a second hook, that follows an edit already holds the edited arguments.
        has_edit = shared and (call.prompt or bool(earlier and earlier.edited))
        return Decided(call_id, answer_for(store, record, has_edit))
    finally:
        if listener:
            listener.close()


def _checkpoint(
    store: Store,
    call: Call,
    verdict: Verdict,
    caller: Caller,
    policy: Policy,
    about_to_run: Record | None,
    clock: Callable[[], float],
) -> None:
    """Takes a checkpoint before a call that discards work, and before a turn's first call in a checkout."""
    if not policy.checkpoints:
        return
    own = journal.workspace_of(call.cwd)
    written = {root for path in verdict.writes if (root := git_root(path))} - {own}
    checkouts = [
        own,
        *(root for root in written if root.startswith(f"{own}/") or project_of(root) == project_of(own)),
    ]
    discarding = about_to_run if about_to_run and "discard" in (about_to_run.effects or ()) else None
    # Only a hook hears of a turn's end, so only its calls start one.
    begun = queries.checkouts_with_open_turn(store, call.vendor, call.session) if caller.event else checkouts
    if discarding or any(each not in begun for each in checkouts):
        from sofagent_tui.core.gate.checkpointing import Taker

        Taker(store, policy, (call.vendor, call.session), clock).before_call(
            checkouts, bool(caller.event), discarding
        )


def _both_windows(store: Store, call: Call, verdict: Verdict, caller: Caller, policy: Policy) -> bool:
    """Whether a call that needs a person can be answered in the agent's own dialog too."""
    # Under `watch`, a question that is only the vendor's own stays out of the queue.
    if policy.profile == "strict" or policy.profile == "watch" and verdict.state == "passed":
        return False
    from sofagent_tui.core.vendors.window import window_of

    window = window_of(caller.event)
    return window.shows_dialog(call) and (call.prompt or window.dialog_is_gated(store.home))


def _write(
    store: Store,
    call_id: str,
    call: Call,
    effects: Effects,
    texts: journal.Texts,
    ruling: Ruling,
    flags: list[str],
    wait_until: float,
    now: float,
) -> None:
    verdict, who, note = ruling
    if verdict.state == "waived":
        from sofagent_tui.core.calls.waivers import count_use

        count_use(store, verdict.waivers)
    deadline = wait_until if verdict.state == "parked" else None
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
