"""Lets a waiting process announce its call, and a hook its session, so that no panel need be open."""

from __future__ import annotations

import contextlib
import os
import threading
import time

from sofagent_tui.core.calls.records import Record
from sofagent_tui.core.notify import URL_VARIABLE
from sofagent_tui.core.store import Store

_LOOK_EVERY = 1.0
_looking = threading.Lock()
_looked_at = 0.0


def remind(store: Store, record: Record) -> None:
    """Announces the parked calls that are due, if a webhook is set. Call it often while `record` waits.

    It never blocks or raises: even the imports happen on another thread, which exit does not wait for.
    """
    global _looked_at
    if not os.environ.get(URL_VARIABLE):
        return
    now = time.time()
    if min(now - record.asked_at, abs(now - _looked_at)) < _LOOK_EVERY or not _looking.acquire(
        blocking=False
    ):
        return
    _looked_at = now
    try:
        threading.Thread(target=_look, args=(Store(store.home), now), daemon=True).start()
    except RuntimeError:
        _looking.release()


def _look(store: Store, now: float) -> None:
    try:
        with contextlib.closing(store):
            _dispatch_or_note(store, now)
    finally:
        _looking.release()


def announce_session(store: Store) -> None:
    """Sees to it that a session which now asks, or is done, is announced in time. It never raises."""
    if os.environ.get(URL_VARIABLE):
        _dispatch_or_note(store, time.time())


def _dispatch_or_note(store: Store, now: float) -> None:
    """Hands over what is due. Any error becomes a notice, since the hook's stderr belongs to the agent."""
    # Only an error that the store cannot take either is lost. It must not change the call's answer.
    with contextlib.suppress(Exception):
        from sofagent_tui.core.notify.dispatch import complain, dispatch

        try:
            dispatch(store, now)
        except Exception as error:
            complain(store, error, now)
