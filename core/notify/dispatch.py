"""Starts the courier when there is something to say, and none is running."""

from __future__ import annotations

import fcntl
import os
import subprocess
import sys
import threading

from sofagent_tui.core.base.i18n import language, say
from sofagent_tui.core.base.problems import EXPECTED, cause
from sofagent_tui.core.notify import announcements
from sofagent_tui.core.notify.target import find_target
from sofagent_tui.core.store import Store
from sofagent_tui.core.store.notices import add_notice


def dispatch(store: Store, now: float) -> None:
    """It waits for no post. A webhook that is set up wrongly becomes a notice."""
    store.require_writable()
    if not (events := announcements.unannounced(store, now)):
        return
    try:
        target = find_target(store.home, os.environ)
        # An event is handed over before it is ripe, as the panel that saw it may be closed by then.
        if target and announcements.ripe(events, target.after, now, gather=0):
            _start_courier(store, "zh" if language() == "zh" else target.language)
    except EXPECTED as error:
        complain(store, error, now)


def complain(store: Store, error: Exception, now: float) -> None:
    """The same fault is noted once an hour."""
    text = say("Nothing can be posted to the webhook: {cause}", cause=cause(error))
    add_notice(store, now, "warn", "webhook", text, once=f"webhook:{int(now // 3600)}:{text}")


def _start_courier(store: Store, speech: str) -> None:
    lock = os.open(store.home.path("webhook.lock"), os.O_RDONLY | os.O_CREAT, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # It inherits the lock and no other descriptor: an agent waits until the hook's stdout is closed.
        courier = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.courier", *store.home, speech],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[lock],
            cwd="/",
            start_new_session=True,
        )
        threading.Thread(target=courier.wait, daemon=True).start()
    except BlockingIOError:
        pass
    finally:
        os.close(lock)
