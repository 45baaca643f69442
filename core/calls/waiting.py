"""How processes find and wake each other: each waiting call, and each open panel, holds a named pipe open.

The kernel closes a pipe when its holder dies, however it dies. So one `open` tells whether anybody still
waits, with no heartbeat and no process id that could have been used again.
"""

from __future__ import annotations

import contextlib
import errno
import os

from sofagent_tui.core.env.home import Home

CALLS = "waiting"
PANELS = "panels"
SESSIONS = "sessions"


class Listener:
    def __init__(self, home: Home, room: str, name: str) -> None:
        self._path = os.path.join(home.make(room), name)
        # Under its real name it must never be seen without a holder, or it would be swept away.
        draft = home.path(room, f".{name}")
        os.mkfifo(draft, 0o600)
        self._pipe = os.open(draft, os.O_RDWR | os.O_NONBLOCK)
        os.rename(draft, self._path)

    def wait(self, seconds: float) -> None:
        import select

        poll = select.poll()
        poll.register(self._pipe, select.POLLIN)
        if poll.poll(max(0, seconds) * 1000):
            os.read(self._pipe, 4096)

    def close(self) -> None:
        with contextlib.suppress(OSError):
            os.unlink(self._path)
        os.close(self._pipe)


def listening(home: Home, room: str, name: str, wake: bool = False) -> bool:
    try:
        pipe = os.open(home.path(room, name), os.O_WRONLY | os.O_NONBLOCK)
    except OSError as error:
        # Our own want of descriptors says nothing about the other side, and must not abandon its call.
        return error.errno in (errno.EMFILE, errno.ENFILE)
    with contextlib.suppress(OSError):
        if wake:
            os.write(pipe, b"!")
    os.close(pipe)
    return True


def panel_is_open(home: Home) -> bool:
    return any(listening(home, PANELS, name) for name in _names(home, PANELS))


def edit_file(home: Home, call_id: str) -> str:
    """Where an edit travels whole to its waiter, as the store keeps it only with secrets masked."""
    return home.path(CALLS, f"{call_id}.edit")


def sweep(home: Home, now: float) -> None:
    """Removes what killed processes left behind."""
    for room in CALLS, PANELS, SESSIONS:
        for name in _names(home, room):
            with contextlib.suppress(OSError):
                path = home.path(room, name)
                if os.stat(path).st_mtime < now - 60 if "." in name else not listening(home, room, name):
                    os.unlink(path)


def _names(home: Home, room: str) -> list[str]:
    try:
        return os.listdir(home.path(room))
    except OSError:
        return []
