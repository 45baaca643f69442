"""sofagent's daemon, in each of its two forms."""

from __future__ import annotations

import time

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.doctor.result import Fault, Found, Trouble, fault_of, unused
from sofagent_tui.core.sofagent.daemon import Daemon, daemons, state_word
from sofagent_tui.core.store.services import Services

_LEVELS: dict[str, Trouble] = {"dead": "fail", "stale": "warn", "degraded": "warn", "unknown": "unknown"}


def daemons_of(kind: str, services: Services) -> list[Daemon]:
    return [daemon for daemon in daemons(services.places, services.clock()) if daemon.kind == kind]


def check_daemon(kind: str, services: Services) -> Found:
    if not (found := daemons_of(kind, services)):
        return unused(say("never started"))
    if any(daemon.problem for daemon in found):
        # It overwrites its file in place, which can be caught half written.
        time.sleep(0.1)
        found = daemons_of(kind, services) or found
    foremost = min(found, key=lambda daemon: daemon.state != "up")
    return Found(_words(foremost), [_fault(daemon) for daemon in found if daemon.state in _LEVELS])


def _words(daemon: Daemon) -> str:
    return say("{state}: {reason}", state=state_word(daemon.state), reason=daemon.reason)


def _fault(daemon: Daemon) -> Fault:
    start = "sofagent-daemon start" if daemon.kind == "node" else "daemon.sh"
    if daemon.state == "dead":
        trace = "daemon-health.json" if daemon.kind == "node" else "daemon.pid"
        fix = say(
            "Start it again ({start}). If you no longer use it, delete {trace}.", start=start, trace=trace
        )
    else:
        fix = say("Look at its output, then stop it and start it again ({start}).", start=start)
    if daemon.problem:
        return fault_of(daemon.problem, fix, "unknown")
    return Fault(_LEVELS[daemon.state], daemon.file, _words(daemon), fix)
