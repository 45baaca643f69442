"""The agent on whose behalf this process waits, and whether it is still there.

Vendors start a hook through a shell, which can outlive them, so a hook looks behind the shells above it.
On Linux that is a read or two in `/proc`. Elsewhere it takes psutil, which is too slow to load each time.
"""

from __future__ import annotations

import os
from collections.abc import Callable

_SHELLS = ("sh", "dash", "bash", "zsh", "ash", "fish")
_PROC = "/proc"


class Parent:
    def __init__(self, reply_to: int | None = None, behind_shells: bool = False) -> None:
        """`reply_to` is the descriptor on which the agent listens."""
        self._reply_to = reply_to
        self._line = [os.getpid(), os.getppid()]
        """This process and its ancestors, up to the agent."""
        self._traced = not behind_shells
        self._has_proc = os.path.exists(f"{_PROC}/self/stat")
        if self._has_proc:
            self._trace()

    def pid(self, remembered: Callable[[], int | None] = lambda: None) -> int | None:
        """The agent's process, if it can be told. Without `/proc`, a `remembered` one that exists serves."""
        if not self._traced and (known := remembered()) and exists(known):
            return known
        return self._line[-1] if self._trace() else None

    def gone(self) -> bool:
        if os.getppid() != self._line[1]:
            return True
        self._trace()
        for child, parent in zip(self._line[1:], self._line[2:], strict=False):
            if (status := self._status(child)) is None or status[1] != parent:
                return True
        return self._reply_to is not None and _hung_up(self._reply_to)

    def _trace(self) -> bool:
        """Follows the line up to the first process that is no shell. False if processes cannot be seen."""
        while not self._traced:
            if (status := self._status(self._line[-1])) is None:
                return False
            name, parent = status
            if name in _SHELLS and parent > 1 and len(self._line) < 4:
                self._line.append(parent)
            else:
                self._traced = True
        return True

    def _status(self, pid: int) -> tuple[str, int] | None:
        """A process's name and parent."""
        return _status_in_proc(pid) if self._has_proc else _status_by_psutil(pid)


def exists(pid: int) -> bool:
    """Whether a process has this id. One that has ended still does, until its parent has heard of it."""
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    except PermissionError:
        pass
    return True


def _status_in_proc(pid: int) -> tuple[str, int] | None:
    try:
        with open(f"{_PROC}/{pid}/stat", "rb") as file:
            head, _bracket, tail = file.read().rpartition(b") ")
        return os.fsdecode(head.partition(b"(")[2]), int(tail.split()[1])
    except (OSError, IndexError, ValueError):
        return None


def _status_by_psutil(pid: int) -> tuple[str, int] | None:
    import psutil

    try:
        process = psutil.Process(pid)
        return process.name(), process.ppid()
    except (psutil.Error, OSError):
        return None


def _hung_up(descriptor: int) -> bool:
    import select

    poll = select.poll()
    # A Mac reports a hang-up only to one who asks for some event.
    poll.register(descriptor, select.POLLOUT)
    return any(events & (select.POLLERR | select.POLLHUP) for _descriptor, events in poll.poll(0))
