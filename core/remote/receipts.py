"""What became of each change that a panel elsewhere asked for, kept for a panel whose link has dropped.

A change has a file, which is locked while it is made and then holds the reply. Asking about a change that has
not arrived writes its file too, so that it is refused if it still does.
"""

from __future__ import annotations

import contextlib
import fcntl
import json
import os
import re
import time
from collections.abc import Callable

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.times import DAY
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.mcp.messages import Message
from sofagent_tui.core.remote.protocol import FAILED, failure
from sofagent_tui.core.remote.wire import Malformed

FOLDER = "receipts"


def once(home: Home, receipt: object, change: Callable[[], Message]) -> Message:
    """Makes a change and returns its reply, unless there already is a reply under this name."""
    if not isinstance(receipt, str) or not re.fullmatch("[0-9a-f]{16,64}", receipt):
        raise Malformed("a change needs a receipt of 16 to 64 hexadecimal digits")
    path = os.path.join(home.make(FOLDER), receipt)
    with open(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+", encoding="ascii") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        if lines := file.readlines():
            return json.loads(lines[-1]) if lines[1:] and lines[-1].endswith("\n") else _cut_short()
        print("begun", file=file, flush=True)
        reply = change()
        with contextlib.suppress(OSError):  # The change stands, and its reply must go out.
            os.write(file.fileno(), json.dumps(reply).encode() + b"\n")
        return reply


def outcome(home: Home, receipt: object) -> Message:
    """The reply to a change. It waits for one that is under way, and rules out one that is not."""
    never = say("The link dropped before the host heard of this, so nothing was done.")
    return once(home, receipt, lambda: failure(FAILED, never))


def prune(home: Home) -> None:
    with contextlib.suppress(OSError), os.scandir(home.path(FOLDER)) as entries:
        for entry in entries:
            if entry.stat().st_mtime < time.time() - 7 * DAY:
                os.unlink(entry)


def _cut_short() -> Message:
    return failure(FAILED, say("The host's program ended while it was doing this. Look at what it left."))
