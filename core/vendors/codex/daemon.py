"""The daemon in which interactive Codex runs its sessions, and the windows that show them.

The daemon runs the hooks, so their parent and environment say nothing of a session's own terminal. It ends
a session only a minute after its window has closed. So the window is looked for among the processes.
"""

import contextlib
import os

import psutil

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.env.programs import run
from sofagent_tui.core.vendors.call import Event
from sofagent_tui.core.vendors.steering import Known, Surroundings, in_tmux

_OPENS_WITHIN = 15
"""Seconds from a window's start to that of its first session."""
_UNREADABLE = (psutil.Error, OSError)


def is_daemon(pid: int | None) -> bool:
    with contextlib.suppress(*_UNREADABLE):
        return pid is not None and "--managed-daemon" in psutil.Process(pid).cmdline()
    return False


def surroundings(event: Event, taken: set[int]) -> Surroundings:
    """The windows that may show a session, and the terminal of the only one."""
    windows, created = _windows_in(os.path.realpath(event.cwd)), _created(event.session or "")
    if len(windows) == 1:
        with contextlib.suppress(*_UNREADABLE):
            return {"windows": [windows[0].pid], **in_tmux(windows[0].environ())}
    # A window may also go on to a new session, so only one that has just opened rules out the others.
    earlier = [each for each in windows if each.info["create_time"] <= created + 1]
    fresh = [each for each in earlier if created - each.info["create_time"] < _OPENS_WITHIN]
    likely = [each for each in fresh if each.pid not in taken] or windows
    return {"windows": [each.pid for each in likely]} if likely else {}


def _windows_in(folder: str) -> list[psutil.Process]:
    found = []
    for process in psutil.process_iter(["name", "create_time"]):
        with contextlib.suppress(*_UNREADABLE):
            if process.info["name"] == "codex" and process.terminal():
                words = process.cmdline()[1:]
                named = [
                    os.path.realpath(os.path.join(process.cwd(), w.removeprefix("--cd="))) for w in words
                ]
                if folder in (process.cwd(), *named) and not {"app-server", "exec", "--no-daemon"} & {*words}:
                    found.append(process)
    return found


def _created(session: str) -> float:
    """When a session was made. Its id starts with that time, in milliseconds."""
    try:
        return int(session.replace("-", "")[:12], 16) / 1000
    except ValueError:
        return 0


def queue(known: Known, message: str) -> None:
    """Hands the daemon a prompt, through the very program and folder that it runs with."""
    try:
        daemon = psutil.Process(known.pid)
        program, variables = daemon.exe(), daemon.environ()
    except _UNREADABLE:
        raise UserError(say("Codex's daemon has ended")) from None
    places = {name: value for name, value in variables.items() if name in ("HOME", "CODEX_HOME")}
    done = run(
        [program, "queue", f"--thread={known.session}", f"--message={message}"], timeout=20, env=places
    )
    if done.code:
        raise UserError(done.complaint or say("exit code {n}", n=done.code))
