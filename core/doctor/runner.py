"""Runs the checks side by side, each within its time limit, and again when what they looked at changes."""

from __future__ import annotations

import os
import queue
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, UserError, cause
from sofagent_tui.core.base.times import MINUTE
from sofagent_tui.core.doctor.examine import could_not_run, examine, examine_apart, is_heavy
from sofagent_tui.core.doctor.result import Check, Repair, Result
from sofagent_tui.core.files.watch import polling_thread
from sofagent_tui.core.store.marks import Mark, read_mark, save_mark
from sofagent_tui.core.store.services import Services

EVERY = ""
"""What every id starts with."""
_AT_ONCE, _SLOW = 3, 0.25
"""Every busy thread slows the keys, so few start together. One that is slow makes room for the next."""
_CHEAP, _REST, _LONGEST_REST = 0.05, 200, 30 * MINUTE
"""A look that costs more than the first, in seconds, is not repeated unasked for so many times as long."""
_NEVER = object()


@dataclass
class _Slot:
    check: Check
    result: Result
    seen: object = _NEVER
    """The stamp from just before its last run."""
    wanted: bool = False
    forced: bool = False
    began: float | None = None
    """Set for as long as its thread lives. A thread cannot be ended, so a hung check is not started twice."""
    overdue: Result | None = None
    """Stands in for its result from the time limit until it answers."""
    not_before: float = 0
    mark: Mark | None = None
    """Where a heavy check goes on. None until the one that an earlier panel saved has been read."""


def _unchecked(check: Check) -> _Slot:
    return _Slot(check, Result(*check[:3], "running", say("checking…"), pane=check.pane))


class Runner:
    """Runs the checks, and keeps their latest results.

    For use in one thread. A check that hangs does not hold up the exit. Heavy checks that can resume read
    only what is new, unless they are asked for again, and their marks are all that is ever written.
    """

    def __init__(self, services: Services, checks: Sequence[Check], resuming: bool = True) -> None:
        self._resuming, self._saving = resuming, resuming and not services.read_only
        self._services = Services(services.places, services.store.reader(), services.clock)
        self._slots = [*map(_unchecked, checks)]
        self._finished: queue.SimpleQueue[tuple[_Slot, Result | None, float]] = queue.SimpleQueue()

    @property
    def results(self) -> list[Result]:
        return [slot.overdue or slot.result for slot in self._slots]

    @property
    def busy(self) -> bool:
        return any(not slot.overdue and (slot.wanted or slot.began is not None) for slot in self._slots)

    def replace(self, start: str, checks: Sequence[Check]) -> None:
        """Puts `checks` in the place of those whose id starts so."""
        self._slots = [slot for slot in self._slots if not slot.check.id.startswith(start)]
        self._slots += map(_unchecked, checks)

    def ask(self, *starts: str) -> None:
        """Asks for the checks whose stamp has changed, and in any case for those whose id starts so."""
        for slot in self._slots:
            slot.forced |= slot.check.id.startswith(starts)
            slot.wanted |= slot.forced or (slot.began is None and time.monotonic() >= slot.not_before)

    def work(self, seconds: float) -> None:
        """Returns when all that was asked for is done, or after so long."""
        deadline = time.monotonic() + seconds
        while self.busy or not self._finished.empty():
            self._start_and_expire()
            try:
                slot, result, cost = self._finished.get(timeout=0.05)
            except queue.Empty:
                pass
            else:
                slot.result, slot.began, slot.overdue = result or slot.result, None, None
                slot.not_before = time.monotonic() + min(_REST * cost, _LONGEST_REST) * (cost > _CHEAP)
            if time.monotonic() >= deadline:
                return

    def _start_and_expire(self) -> None:
        now = time.monotonic()
        room = _AT_ONCE - sum(slot.began is not None and now - slot.began < _SLOW for slot in self._slots)
        for slot in self._slots:
            if slot.began is None and slot.wanted and room > 0:
                slot.seen = _NEVER if slot.forced else slot.seen
                slot.mark = {} if slot.forced and not slot.result.running else slot.mark
                slot.began, slot.wanted, slot.forced, room = now, False, False, room - 1
                polling_thread(partial(self._look, slot)).start()
            elif slot.began is not None and not slot.overdue and now - slot.began > slot.check.limit:
                late = UserError(say("no answer within {n} s", n=f"{slot.check.limit:g}"))
                slot.overdue = could_not_run(self._services, slot.check, late)

    def _look(self, slot: _Slot) -> None:
        services, check, result = self._services, slot.check, None
        began, elsewhere = time.thread_time(), 0.0
        try:
            # Even a stamp can hang, on a network mount, so it is taken here too.
            if (now := check.stamp(services)) != slot.seen:
                slot.seen = now
                if is_heavy(services, check):
                    started = time.monotonic()
                    try:
                        result = self._examine_apart(slot)
                    finally:
                        elsewhere = time.monotonic() - started
                else:
                    result = examine(services, check)
        except Exception as error:
            slot.seen, result = _NEVER, could_not_run(services, check, error)
        services.store.close()
        self._finished.put((slot, result, time.thread_time() - began + elsewhere))

    def _examine_apart(self, slot: _Slot) -> Result:
        check, home = slot.check, self._services.home
        if slot.mark is None:
            slot.mark = read_mark(home, check.id) if check.resume and self._resuming else {}
        result, slot.mark = examine_apart(self._services, check, slot.mark)
        if check.resume and self._saving and os.path.isdir(home.folder):
            save_mark(home, check.id, slot.mark)
        return result


def run_checks(services: Services, checks: Sequence[Check]) -> list[Result]:
    """Runs each check on everything, and writes nothing."""
    runner = Runner(services, checks, resuming=False)
    runner.ask(EVERY)
    runner.work(float("inf"))
    return runner.results


def repair(services: Services, repairs: Iterable[Repair]) -> dict[Repair, str]:
    """Carries out each, whatever becomes of the others. Returns those that failed, with the cause."""
    services.require_writable()
    failed = {}
    for each in repairs:
        try:
            each.apply(services)
        except EXPECTED as error:
            failed[each] = cause(error)
    return failed
