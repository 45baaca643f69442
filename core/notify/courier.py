"""The process that posts. It runs apart, so that no post delays an answer, or anybody's exit."""

from __future__ import annotations

import os
import socket
import sys
import time

from sofagent_tui.core.base.i18n import say, set_language
from sofagent_tui.core.base.times import Clock, span
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.notify import announcements, formats
from sofagent_tui.core.notify.dispatch import complain
from sofagent_tui.core.notify.post import post
from sofagent_tui.core.notify.target import Target, find_target
from sofagent_tui.core.notify.wording import text_of
from sofagent_tui.core.store import Store
from sofagent_tui.core.store.notices import add_notice

GAP_SECONDS = 10.0
"""The least time between two posts. The strictest services allow 20 a minute."""


def deliver(store: Store, target: Target, clock: Clock) -> bool:
    """Posts one message if one is due, and says whether it tried. Only the holder of the lock may call it."""
    if announcements.any_posting(store):
        announcements.finish(store, "failed", 0, clock())
        add_notice(
            store, clock(), "warn", "webhook", say("A webhook post was cut short, and may not have arrived.")
        )
    if not (events := list(announcements.take(store, target.after, now := clock()).values())):
        return False
    host = socket.gethostname()
    failure = post(target, *formats.request(target, text_of(events, host, now), events, host, now), now)
    with store.writing():
        if failure is None:
            announcements.finish(store, "sent", GAP_SECONDS, clock())
            return True
        text = say("The webhook post failed: {cause}", cause=failure.cause)
        pause = min(max(GAP_SECONDS, failure.retry_in or 0), announcements.MAX_PAUSE)
        if (
            announcements.finish(store, "due" if failure.retry_in else "failed", pause, clock())
            and failure.retry_in
        ):
            text = say("{failure}; next try in {pause}", failure=text, pause=span(pause))
        add_notice(store, clock(), "warn", "webhook", text)
    return True


def main(folder: str, settings: str, language: str) -> None:
    """Stays until nothing is left to say. Whoever started it handed over the lock."""
    store = Store(Home(folder, settings))
    try:
        if (target := find_target(store.home, os.environ)) is None:
            return
        set_language(language)
        while announcements.ripe(announcements.unannounced(store, now := time.time()), target.after, now, 0):
            if announcements.paused(store, now) or not deliver(store, target, time.time):
                time.sleep(0.25)
    except Exception as error:
        complain(store, error, time.time())
    finally:
        store.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
