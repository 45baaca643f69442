"""A parked call's wait: until it is answered, its time is up, or its agent has moved on."""

import contextlib
import os
import time
from collections.abc import Callable

from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.calls import journal, queries, records, waiting
from sofagent_tui.core.calls.records import MAY_RUN, VENDOR, Record
from sofagent_tui.core.gate.caller import Caller
from sofagent_tui.core.gate.elsewhere import note_report
from sofagent_tui.core.gate.halt import why_held
from sofagent_tui.core.gate.queue import withdraw
from sofagent_tui.core.store import Store
from sofagent_tui.core.vendors.call import Answer
from sofagent_tui.core.vendors.window import Window, window_of

_LOOK_EVERY = 0.25


def wait_for_answer(
    store: Store,
    record: Record,
    caller: Caller,
    listener: waiting.Listener | None,
    clock: Callable[[], float],
) -> Record:
    """Waits until a call leaves the queue. With no `listener`, it only shares another process's answer."""
    # The monotonic clock stands still while a laptop sleeps, and the wall clock can be set back.
    end, wall_end = time.monotonic() + caller.wait, clock() + caller.wait
    window = window_of(caller.event)
    try:
        while queries.is_parked(store, record.id):
            left = min(end - time.monotonic(), wall_end - clock())
            if report := window.watch(record.call):
                note_report(store, record.id, report, clock())
            elif caller.gone() or not (listener or waiting.listening(store.home, waiting.CALLS, record.id)):
                break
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
            _give_up(store, record, window, clock)
        raise
    if queries.is_parked(store, record.id):
        _give_up(store, record, window, clock)
    return records.get(store, record.id)


def _give_up(store: Store, record: Record, window: Window, clock: Callable[[], float]) -> None:
    """Takes a call that nobody waits for out of the queue at once. Then notes why, if the vendor tells."""
    withdraw(store, record.id, "abandoned", clock())
    if report := window.last_word(record.call):
        note_report(store, record.id, report, clock())


def overruled(store: Store, record: Record, now: float) -> Answer | None:
    """The answer for a call that has waited, where its state alone would give the wrong one."""
    if record.state in MAY_RUN and record.decided_by != VENDOR and (why := why_held(store, record.call)):
        # It was let run, but a halt or a stop came before the agent heard of that.
        journal.note_unsent(store, record.id, why, now)
        with contextlib.suppress(OSError):
            os.unlink(waiting.edit_file(store.home, record.id))
        return Answer("deny", f"Denied by sofagent-tui: {why}")
    if record.state in MAY_RUN and record.decided_by == VENDOR:
        # What we take for a Yes in the vendor's dialog grants nothing. If that is still open, it stays so.
        return Answer("ask" if record.call.prompt else "deny", str(record.note or record.state))
    return None
