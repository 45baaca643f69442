"""The one way to run another program: no shell, no terminal, and a time limit."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.env.parent import exists
from sofagent_tui.core.files import AnyPath


class Finished(NamedTuple):
    code: int
    stdout: bytes
    stderr: bytes

    @property
    def text(self) -> str:
        return self.stdout.decode(errors="replace")

    @property
    def complaint(self) -> str:
        """The last thing that the program said on stderr."""
        return self.stderr.decode(errors="replace").strip().rpartition("\n")[2]


def run(
    argv: Sequence[str],
    *,
    timeout: float,
    cwd: AnyPath | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
) -> Finished:
    """`env` adds to our own environment. At the time limit the program ends, with all that it started."""
    pipe = subprocess.PIPE
    try:
        # A session of its own has no terminal, so that no password prompt can hang the panel.
        process = subprocess.Popen(
            argv,
            cwd=cwd,
            env={**os.environ, **(env or {})},
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            start_new_session=True,
        )
    except OSError as error:
        raise UserError(say("cannot run {program}: {cause}", program=argv[0], cause=error.strerror)) from None
    with process:
        try:
            stdout, stderr = process.communicate(stdin, timeout)
        except subprocess.TimeoutExpired:
            message = say("{program} did not finish within {n} s", program=argv[0], n=f"{timeout:g}")
            raise UserError(message) from None
        finally:
            if process.returncode is None:
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
    return Finished(process.returncode, stdout, stderr)


def alive(pid: object) -> bool:
    """Whether a process with this id runs. One that has ended, but is not yet collected, does not."""
    if not isinstance(pid, int) or isinstance(pid, bool) or not 0 < pid < 1 << 31 or not exists(pid):
        return False
    import psutil

    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.ZombieProcess:
        return False
    except (psutil.Error, OSError):
        return exists(pid)


def started_at(pid: int) -> float | None:
    """When a process started, if the system tells."""
    import psutil

    try:
        return psutil.Process(pid).create_time()
    except (psutil.Error, OSError):
        return None


def lives(pid: int | None, last_seen: float | None) -> bool:
    """Whether a process that was seen at some time still runs. One that started later is another.

    With no id, nothing says that it has gone.
    """
    if pid is None:
        return True
    return alive(pid) and (last_seen is None or (started_at(pid) or 0) <= last_seen + 60)


def own_command() -> list[str]:
    """How another process starts this very installation, whatever its PATH and working folder."""
    script = os.path.join(os.path.dirname(sys.executable), "sofagent-tui")
    return [script] if os.access(script, os.X_OK) else [sys.executable, "-P", "-m", "sofagent_tui.tui.cli"]


def is_other_installation(program: str) -> bool:
    """Whether a hook's program is a copy of ours from elsewhere, which may be of another release."""
    return (
        os.path.isabs(program)
        and os.path.basename(program) == "sofagent-tui"
        and os.path.realpath(program) != os.path.realpath(own_command()[0])
    )
