"""The agent on whose behalf this process waits, and whether it is still there."""

from __future__ import annotations

import os

_SHELLS = (b"sh", b"dash", b"bash", b"zsh", b"ash", b"fish")


class Parent:
    def __init__(self, reply_to: int | None = None, behind_shells: bool = False) -> None:
        """`reply_to` is the descriptor on which the agent listens. Vendors start a hook through a shell,
        which can outlive them, so a hook looks `behind_shells`."""
        self._reply_to = reply_to
        self._line = [os.getpid(), os.getppid()]
        while behind_shells and len(self._line) < 4 and (status := _status(self._line[-1])):
            if status[0] not in _SHELLS or status[1] <= 1:
                break
            self._line.append(status[1])
        self.pid = self._line[-1]

    def gone(self) -> bool:
        if os.getppid() != self._line[1]:
            return True
        for child, parent in zip(self._line[1:], self._line[2:], strict=False):
            if (status := _status(child)) is None or status[1] != parent:
                return True
        return self._reply_to is not None and _hung_up(self._reply_to)


def _status(pid: int) -> tuple[bytes, int] | None:
    """A process's name and parent. Without `/proc`, a closed pipe is the only sign of a dead agent."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as file:
            head, _bracket, tail = file.read().rpartition(b") ")
        return head.partition(b"(")[2], int(tail.split()[1])
    except (OSError, IndexError, ValueError):
        return None


def _hung_up(descriptor: int) -> bool:
    import select

    poll = select.poll()
    poll.register(descriptor, 0)
    return any(events & (select.POLLERR | select.POLLHUP) for _descriptor, events in poll.poll(0))
