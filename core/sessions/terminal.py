"""Jumps to the tmux pane in which an agent runs."""

from __future__ import annotations

import contextlib
import os
import shlex

import psutil

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.env.programs import run
from sofagent_tui.core.sessions.rows import Row
from sofagent_tui.core.vendors.steering import in_tmux

_SECONDS = 5


def jump(row: Row) -> str | None:
    """Shows a session's pane. If this process is not in the same tmux, returns the command that does."""
    if not (place := row.tmux):
        raise UserError(say("The tmux pane of {name} is not known.", name=row.name))
    socket, pane = place
    tmux = ["tmux", "-S", socket]
    # Variables are inherited, and a pane's id is used again by the next server. The processes must agree.
    shell = run([*tmux, "display-message", "-p", "-t", pane, "#{pane_pid}"], timeout=_SECONDS).text.strip()
    if shell not in map(str, _line_of(next(iter(row.windows), row.pid))):
        raise UserError(say("{name} is no longer in its tmux pane.", name=row.name))
    if in_tmux(dict(os.environ)).get("tmux", [None])[0] != socket:
        return shlex.join([*tmux, "attach-session", "-t", pane])
    if (done := run([*tmux, "switch-client", "-t", pane], timeout=_SECONDS)).code:
        raise UserError(f"tmux: {done.complaint}")
    return None


def _line_of(pid: int | None) -> list[int]:
    """A process and its ancestors."""
    with contextlib.suppress(psutil.Error, OSError):
        return [pid, *(each.pid for each in psutil.Process(pid).parents())] if pid else []
    return []
