"""The test call of the guided setup. It parks under every profile, and no answer lets anything run."""

import contextlib
import re
import time
from collections.abc import Callable

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.calls import journal, waiting
from sofagent_tui.core.calls.records import get
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.gate.caller import Caller
from sofagent_tui.core.gate.parking import wait_for_answer
from sofagent_tui.core.store import Store
from sofagent_tui.core.vendors.call import Call, Verdict
from sofagent_tui.core.vendors.hook_terms import TRIAL_VENDOR
from sofagent_tui.core.vendors.table import VENDORS, effects_of


def park_test_call(home: Home, probe: Call, call_id: object, wait: float, gone: Callable[[], bool]) -> None:
    """Parks a call of our own making in place of `probe`, and returns once it has left the queue."""
    if not (isinstance(call_id, str) and re.fullmatch("[0-9a-f]{12}", call_id)):
        raise UserError(say("there is no call with the id '{id}'", id=call_id))
    agent = VENDORS[probe.vendor].title
    call, now = Call(TRIAL_VENDOR, "TestCall", {"hook_of": agent}, probe.cwd), time.time()
    why = say("it is only a test of {agent}'s hook: whatever you answer, nothing runs", agent=agent)
    # As with a call that a guard has parked, no waiver answers it and no rule is suggested from it.
    verdict = Verdict("parked", why, guard=True)
    with (
        contextlib.closing(Store(home, one_thread=True)) as store,
        contextlib.closing(waiting.Listener(home, waiting.CALLS, call_id)) as listener,
    ):
        journal.add(store, call_id, call, effects_of(call), verdict, now, deadline=now + wait)
        wait_for_answer(store, get(store, call_id), Caller(wait, gone=gone), listener, time.time)
        journal.note_unsent(store, call_id, "", time.time())
