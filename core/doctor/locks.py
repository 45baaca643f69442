"""Locks that sofagent has left behind. Each holds `<pid> <epoch ms> <epoch ms>`."""

from __future__ import annotations

import glob
import os
import re
from functools import partial
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, FileError
from sofagent_tui.core.doctor.result import Fault, Found, Repair, unused
from sofagent_tui.core.env.programs import alive
from sofagent_tui.core.files.reading import read_bytes, stamp
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.think.locks import ABANDONED

_BRIEF = ("*.lock", "*/*.lock")
_LASTING = "checkpoint/locks/*.lock"
"""How long these may rightly be held is not known, so only a holder that is gone counts."""


class _Stale(NamedTuple):
    path: str
    stamp: object
    pid: int | None
    gone: bool


def stale_locks(services: Services) -> list[_Stale]:
    found = []
    for folder in services.places.data():
        for pattern in (*_BRIEF, _LASTING):
            for name in sorted(glob.iglob(pattern, root_dir=folder.path)):
                lock = _stale(str(folder.path / name), services.clock())
                found += [lock] if lock and (lock.gone or pattern != _LASTING) else []
    return found


def _stale(path: str, now: float) -> _Stale | None:
    if not (before := stamp(path)) or now - before[2] / 1e9 <= ABANDONED:
        return None
    try:
        match = re.fullmatch(rb"([1-9]\d{0,8})( \d+)*\s*", read_bytes(path))
    except EXPECTED:
        match = None
    pid = int(match[1]) if match else None
    return _Stale(path, before, pid, pid is not None and not alive(pid))


def check_locks(services: Services) -> Found:
    if not services.places.data():
        return unused(say("no data folder"))
    return Found(say("none left behind"), [_fault(services, lock) for lock in stale_locks(services)])


def _fault(services: Services, lock: _Stale) -> Fault:
    if lock.gone:
        text = say("Remove the lock {file}.", file=services.places.short(lock.path))
        message = say("left behind by process {pid}, which is gone", pid=lock.pid)
        return Fault(
            "warn", lock.path, message, say("Remove it."), repair=Repair(text, partial(_remove, lock))
        )
    if lock.pid:
        message = say(
            "held for over {n} s by process {pid}, which still runs", n=int(ABANDONED), pid=lock.pid
        )
    else:
        message = say("over {n} s old, and names no process", n=int(ABANDONED))
    return Fault("warn", lock.path, message, say("Remove it once you are sure that sofagent is not at work."))


def _remove(lock: _Stale, services: Services) -> None:
    if not os.path.lexists(lock.path):
        return
    # sofagent clears an old lock by itself, and then puts a live one under the same name.
    if _stale(lock.path, services.clock()) != lock or stamp(lock.path) != lock.stamp:
        raise FileError(lock.path, say("it has changed since it was checked; look at it once more"))
    os.unlink(lock.path)


def locks_stamp(services: Services) -> object:
    return services.places.data(), stale_locks(services)
