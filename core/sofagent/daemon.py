"""The true state of sofagent's two daemons, from their status, heartbeat and process together.

`dashboard/daemon-health.json` is not read: it still says "ok" after the daemon has stopped.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, FileError, Problem, problem_of
from sofagent_tui.core.base.secrets import mask_start
from sofagent_tui.core.base.times import MINUTE, full_time, parse_time
from sofagent_tui.core.env.locations import DataFolder, Places
from sofagent_tui.core.env.programs import alive
from sofagent_tui.core.files import MB
from sofagent_tui.core.files.jsonfile import read_object
from sofagent_tui.core.files.reading import read_text
from sofagent_tui.core.store.notices import NoticeLevel

STALE_AFTER = 10 * MINUTE
DaemonKind = Literal["node", "shell"]
DaemonState = Literal["dead", "stale", "degraded", "unknown", "up", "stopped"]
STATES: tuple[DaemonState, ...] = get_args(DaemonState)
"""What the operator most needs to hear of comes first."""


class Daemon(NamedTuple):
    kind: DaemonKind
    folder: DataFolder
    file: str
    state: DaemonState
    """`up`; `degraded`, by its own word; `stale`, with a process but no recent heartbeat; `stopped`, on
    purpose; `dead`, by a crash or a kill; or `unknown`."""
    reason: str
    """Why that is its state, as a clause. It does not change as time passes."""
    pid: int | None = None
    started: float | None = None
    heartbeat: float | None = None
    problem: Problem | None = None

    @property
    def name(self) -> str:
        return say("Node daemon") if self.kind == "node" else say("shell daemon")

    @property
    def level(self) -> NoticeLevel:
        if self.state in ("up", "stopped"):
            return "info"
        return "error" if self.state == "dead" else "warn"

    @property
    def text(self) -> str:
        return say(
            "{daemon} {state}: {reason}", daemon=self.name, state=state_word(self.state), reason=self.reason
        )


def state_word(state: DaemonState) -> str:
    words = {
        "up": say("running"),
        "degraded": say("degraded"),
        "stale": say("silent"),
        "stopped": say("stopped"),
        "dead": say("dead"),
    }
    return words.get(state) or say("unknown")


def daemons(places: Places, now: float) -> list[Daemon]:
    """Each daemon that has left a trace in a data folder. Empty if none was ever used."""
    found = (read(folder, now) for folder in places.data() for read in (_node, _shell))
    return [daemon for daemon in found if daemon]


def foremost(found: Iterable[Daemon]) -> Daemon | None:
    """The one that stands for all. One that died before another started is history."""
    found = list(found)
    newest = max((d.started or 0 for d in found if d.state in ("up", "degraded")), default=0)
    current = (d for d in found if d.state != "dead" or (d.heartbeat or newest) >= newest)
    return min(current, key=lambda daemon: STATES.index(daemon.state), default=None)


def _node(folder: DataFolder, now: float) -> Daemon | None:
    file = str(folder.path / "daemon-health.json")
    if not os.path.lexists(file):
        return None
    try:
        health = read_object(file, MB)
    except EXPECTED as error:
        return _unreadable("node", folder, problem_of(file, error))
    pid, status = _pid(health.get("pid")), _words(health.get("status")).strip().lower()
    started, heartbeat = parse_time(health.get("startTime")), parse_time(health.get("lastHeartbeat"))
    last_error = _words(health.get("lastError"))
    reason: str
    state: DaemonState
    if status == "stopped":
        why, code = _words(health.get("stoppedReason")), health.get("lastExitCode")
        crashed = why in ("uncaught-exception", "startup-failure")
        if crashed or (why not in ("sigint", "sigterm") and type(code) is int and code):
            cause = ": ".join(filter(None, (why, last_error))) or str(code)
            state, reason = "dead", say("it crashed ({cause})", cause=cause)
        else:
            state, reason = "stopped", say("it was ended ({cause})", cause=why or say("unknown"))
    elif status in ("running", "degraded"):
        state, reason = _vital_signs(pid, heartbeat, now)
        if state == "up" and status == "degraded":
            state, reason = "degraded", say("its last error is {error}", error=last_error or say("unknown"))
    else:
        state, reason = "unknown", say("its status is not running, degraded or stopped")
    return Daemon("node", folder, file, state, reason, pid, started, heartbeat)


def _shell(folder: DataFolder, now: float) -> Daemon | None:
    texts: list[str | None] = []
    state_file, pid_file = str(folder.path / "daemon.json"), str(folder.path / "daemon.pid")
    for file in state_file, pid_file:
        try:
            texts.append(read_text(file, MB) if os.path.lexists(file) else None)
        except FileNotFoundError:
            texts.append(None)
        except EXPECTED as error:
            return _unreadable("shell", folder, problem_of(file, error))
    if texts == [None, None]:
        return None
    # The daemon edits its JSON with sed, and can break it. Its fields are still there to be picked out.
    fields = dict(re.findall(r'"(pid|started_at|last_check)"\s*[:：]\s*"?([^",}\n]*)', texts[0] or ""))
    started = parse_time(fields.get("started_at"))
    heartbeat = parse_time(fields.get("last_check")) or started
    if texts[1] is None:
        reason = say("it removed its pid file")
        return Daemon(
            "shell", folder, state_file, "stopped", reason, _pid(fields.get("pid")), started, heartbeat
        )
    if (pid := _pid(texts[1])) is None:
        return _unreadable("shell", folder, FileError(pid_file, say("not a process id")).problem)
    return Daemon("shell", folder, state_file, *_vital_signs(pid, heartbeat, now), pid, started, heartbeat)


def _vital_signs(pid: int | None, heartbeat: float | None, now: float) -> tuple[DaemonState, str]:
    if pid is None:
        return "unknown", say("it names no process")
    if not alive(pid):
        return "dead", say("process {pid} is gone, and left no word of stopping", pid=pid)
    if heartbeat is None or heartbeat > now + STALE_AFTER:
        return "unknown", say("process {pid} exists, but there is no heartbeat to trust", pid=pid)
    if now - heartbeat > STALE_AFTER:
        return "stale", say(
            "no heartbeat since {time}; process {pid} hangs, or is now another program",
            time=full_time(heartbeat),
            pid=pid,
        )
    return "up", say("process {pid} runs, with a fresh heartbeat", pid=pid)


def _unreadable(kind: DaemonKind, folder: DataFolder, problem: Problem) -> Daemon:
    return Daemon(kind, folder, problem.file, "unknown", problem.text, problem=problem)


def _pid(value: object) -> int | None:
    text = str(value).strip()
    return int(text) if re.fullmatch(r"[1-9][0-9]{0,9}", text) else None


def _words(value: object) -> str:
    return "" if value is None else mask_start(str(value), 300)
