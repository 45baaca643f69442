"""What Copilot CLI tells no hook, but writes into `session-state/<session>/events.jsonl`."""

from __future__ import annotations

import os
import time
from collections.abc import Callable

from sofagent_tui.core.base.fields import inner, text
from sofagent_tui.core.vendors.call import Event
from sofagent_tui.core.vendors.steering import entries_since

_LOOKS, _PAUSE = 20, 0.05
"""The file is written about a tenth of a second behind the events."""


def session_of(agent: str, sessions: str) -> str:
    """The session in which an agent works. Only a subagent's id differs from that, and it has no folder."""
    if os.path.isdir(os.path.join(sessions, agent)):
        return agent
    import glob

    from sofagent_tui.core.vendors.window import transcript_end

    mark = f'"agentId":"{agent}"'.encode(errors="replace")
    running = list(map(os.path.dirname, glob.iglob("*/inuse.*.lock", root_dir=sessions)))
    # A subagent may start its own before it has been written down itself.
    for _look in range(_LOOKS if running else 0):
        for session in running:
            if mark in transcript_end(f"{sessions}/{session}/events.jsonl"):
                return session
        time.sleep(_PAUSE)
    return agent


def with_last_words(stop: Event) -> Event:
    """The end of a turn, with the agent's last message or the error that ended it."""
    wait_until_written(stop.transcript, lambda: _tells_of(stop))
    for _at, entry in entries_since(stop.transcript, 0):
        kind, data = None if "agentId" in entry else entry.get("type"), inner(entry, "data")
        if kind == "session.error":
            return stop._replace(ending="failed", last_message=text(data, "message") or "")
        if kind == "session.task_complete" and (summary := text(data, "summary")):
            return stop._replace(last_message=summary)
        if kind == "assistant.message" and (words := text(data, "content")):
            return stop._replace(last_message=words)
        if kind == "user.message":
            break
    return stop


def _tells_of(event: Event) -> bool:
    recent = entries_since(event.transcript, int(event.sent_at or 0) / 1000 - _PAUSE)
    return any(inner(entry, "data").get("hookType") == event.name for _at, entry in recent)


def wait_until_written(transcript: str, is_there: Callable[[], bool]) -> None:
    """Waits for a record, for a second at most."""
    for _look in range(_LOOKS):
        if not os.path.exists(transcript) or is_there():
            return
        time.sleep(_PAUSE)
