"""Lets one process at a time change a deployment, or a source's cached copy."""

from __future__ import annotations

import contextlib
import fcntl
import os
import time
from collections.abc import Iterator

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError

PATIENCE = 20


@contextlib.contextmanager
def locked(folder: str) -> Iterator[None]:
    """Holds the lock of `folder`.

    The system lets go of the lock when its process ends, however that happens.
    """
    deadline = time.monotonic() + PATIENCE
    with open(os.open(os.path.join(folder, "lock"), os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
        while True:
            with contextlib.suppress(BlockingIOError):
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            if time.monotonic() > deadline:
                raise UserError(say("another sofagent-tui is still at work on this; try again"))
            time.sleep(0.05)
        yield
