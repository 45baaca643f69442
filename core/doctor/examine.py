"""Runs one check. As a program, it does so for a process that should not grow by what the check reads."""

from __future__ import annotations

import os
import pickle
import signal
import sys

from sofagent_tui.core.base.i18n import pack, say, unpack
from sofagent_tui.core.base.problems import FileError, UserError, cause
from sofagent_tui.core.base.secrets import mask
from sofagent_tui.core.doctor.result import TROUBLE, Check, Fault, Found, Result
from sofagent_tui.core.env import programs
from sofagent_tui.core.files import MB
from sofagent_tui.core.files.reading import stamp
from sofagent_tui.core.store import Store
from sofagent_tui.core.store.marks import Mark
from sofagent_tui.core.store.services import Services

MOST_FAULTS = 200
HEAVY_BYTES = MB // 2


def examine(services: Services, check: Check) -> Result:
    return _examine_since(services, check, {})[0]


def _examine_since(services: Services, check: Check, mark: Mark) -> tuple[Result, Mark]:
    try:
        found = check.resume(services, mark) if check.resume else check.run(services)
        return _result(services, check, found), found.mark or {}
    except Exception as error:
        return could_not_run(services, check, error), {}


def could_not_run(services: Services, check: Check, error: Exception) -> Result:
    file, why, line = error.problem[:3] if isinstance(error, FileError) else (None, cause(error), None)
    message, fix = say("not checked: {cause}", cause=why), say("Remove the cause, then check again.")
    return _result(services, check, Found("", [Fault("unknown", file, message, fix, line)]))


def _result(services: Services, check: Check, found: Found) -> Result:
    every = sorted(found.faults, key=lambda fault: TROUBLE.index(fault.level))
    faults = tuple(fault._replace(message=_masked(fault.message)) for fault in every[:MOST_FAULTS])
    message = faults[0].text(services.places.short) if faults else found.well
    if len(every) > 1:
        message = say("{first} (and {n:,} more)", first=message, n=len(every) - 1)
    notes = list(found.notes)
    if len(every) > len(faults):
        notes.append(say("Only the first {n} problems are listed.", n=len(faults)))
    status = faults[0].level if faults else "ok"
    return Result(*check[:3], status, message, faults, tuple(notes), found.used, check.pane)


def _masked(text: str) -> str:
    return unpack(pack(text, mask))


def is_heavy(services: Services, check: Check) -> bool:
    stamps = map(stamp, check.reads(services) if check.reads else ())
    return sum(found[1] for found in stamps if found) > HEAVY_BYTES


def examine_apart(services: Services, check: Check, mark: Mark) -> tuple[Result, Mark]:
    """Runs a check in a process of its own, which takes neither memory nor the interpreter's time from this
    one. A check that can resume goes on from `mark`, and returns the next.
    """
    order = pickle.dumps((services.places, services.home, services.clock(), check, mark))
    done = programs.run([sys.executable, "-P", "-m", __name__], timeout=check.limit + 1, stdin=order)
    if done.code:
        raise UserError(done.complaint or say("its process ended with {code}", code=done.code))
    result: tuple[Result, Mark] = pickle.loads(done.stdout)
    return result


def _main() -> None:
    os.nice(10)
    places, home, now, check, mark = pickle.load(sys.stdin.buffer)
    # Whoever asked may have quit, and then nobody else would end this.
    signal.alarm(int(check.limit) + 2)
    services = Services(places, Store(home, read_only=True), lambda: now)
    pickle.dump(_examine_since(services, check, mark), sys.stdout.buffer)


if __name__ == "__main__":
    _main()
