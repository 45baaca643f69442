"""The hooks that wait for a word from the operator: to wake an idle agent, or to answer its question.

Each holds a named pipe, as a parked call does, so whether one is there is always known.
"""

import contextlib
import fcntl
import json
import os
import time
from collections.abc import Callable

from sofagent_tui.core.calls import waiting
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.files.reading import read_bytes
from sofagent_tui.core.files.writing import descriptor_of
from sofagent_tui.core.sessions import messages, rows, seen, turns
from sofagent_tui.core.sessions.names import id_of
from sofagent_tui.core.sessions.rows import Row
from sofagent_tui.core.store import Store, storable

_LOOK_EVERY = 1.0


def question_pipe(row: Row) -> str:
    """The name of the pipe for the question that a session asks now."""
    return f"{row.id}-{int((row.changed_at or 0) * 1e6)}"


def answer_file(home: Home, row: Row) -> str:
    """Where an answer travels whole to its hook. The ledger has it with its secrets masked."""
    return home.path(waiting.SESSIONS, f"{question_pipe(row)}.answer")


def wait_for_message(store: Store, vendor: str, session: str, gone: Callable[[], bool]) -> str | None:
    """Waits until an idle session has a message. Returns nothing once it has ended, or if another waits."""
    home, name = store.home, id_of(vendor, storable(session))
    with descriptor_of(home.make(waiting.SESSIONS)) as folder:
        fcntl.flock(folder, fcntl.LOCK_EX)
        if waiting.listening(home, waiting.SESSIONS, name):
            return None
        listener = waiting.Listener(home, waiting.SESSIONS, name)
    began = time.time()
    with contextlib.closing(listener):
        while not gone() and os.path.exists(home.path(waiting.SESSIONS, name)):
            if row := rows.get(store, vendor, session):
                if row.event == "end" and row.last_seen > began:
                    break
                if row.state == "done" and (taken := begin_turn(store, row, time.time())):
                    return messages.worded(taken)
            listener.wait(_LOOK_EVERY)
    return None


def begin_turn(store: Store, row: Row, now: float) -> dict[int, str]:
    """Takes the messages with which a session that was done goes on, if it has any."""
    if not seen.has_message(store, row.vendor, row.session):
        return {}
    with store.writing():
        if taken := messages.take(store, row.vendor, row.session, now):
            turns.change(store, row, {"state": "working", "changed_at": now})
    return taken


def wait_for_answers(store: Store, asked: Row, seconds: float, gone: Callable[[], bool]) -> list[str] | None:
    """Waits until a question is over, and returns the operator's answers if they ended it."""
    end = time.monotonic() + seconds
    with contextlib.closing(waiting.Listener(store.home, waiting.SESSIONS, question_pipe(asked))) as listener:
        while _still_asks(store, asked) and not gone() and (left := end - time.monotonic()) > 0:
            listener.wait(min(left, _LOOK_EVERY))
    # With the pipe closed no answer is begun, and the lock lets one that is under way be finished.
    with store.writing(durable=False), contextlib.suppress(FileNotFoundError):
        answers: list[str] = json.loads(read_bytes(file := answer_file(store.home, asked)))
        os.unlink(file)
        return None if _still_asks(store, asked) else answers
    return None


def _still_asks(store: Store, asked: Row) -> bool:
    row = rows.get(store, asked.vendor, asked.session)
    return row is not None and (row.state, row.changed_at) == ("asking", asked.changed_at)
