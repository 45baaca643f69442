"""Writes down how a session's turn goes: its prompt, its questions, its subagents and its end."""

import json
from typing import Any

from sofagent_tui.core.base.secrets import mask_start
from sofagent_tui.core.calls.headlines import parked_headlines
from sofagent_tui.core.env.parent import exists
from sofagent_tui.core.env.projects import project_of
from sofagent_tui.core.sessions import rows, seen
from sofagent_tui.core.sessions.rows import Row
from sofagent_tui.core.store import Store, storable
from sofagent_tui.core.vendors.call import Asks, Event, Question
from sofagent_tui.core.vendors.steering import steering_of
from sofagent_tui.core.vendors.table import adapter

_TASK, _MESSAGE, _LABEL = 500, 4000, 200
"""How many characters of each are kept. The vendor's transcript has the rest."""
_MOST_SUBAGENTS = 100

Changes = dict[str, Any]
"""New values for columns of the session's row."""


def note(store: Store, event: Event, pid: int | None, now: float) -> None:
    """Records an event that is no call and no outcome."""
    with store.writing(durable=False):
        before = rows.get(store, event.vendor, event.session) if event.session else None
        if before and before.event == "end" and event.kind not in ("start", "prompt"):
            return  # Hooks that run side by side may finish in any order.
        key = seen.see(store, event.vendor, event.session, event.cwd, event.kind, pid, now, event)
        if row := rows.get(store, event.vendor, key):
            afresh = before is None or before.event == "end" or before.pid != pid
            change(store, row, _changes(store, row, event, afresh, now))


def note_asking(store: Store, event: Event, asks: Asks, now: float) -> None:
    """Records that a call which the gate has let go puts a question to the user."""
    with store.writing(durable=False):
        if event.session and (row := rows.get(store, event.vendor, event.session)):
            change(store, row, _asking(row, event, asks, now))


def note_delegation(store: Store, event: Event) -> None:
    """Records a call that starts a subagent, or that call's outcome."""
    with store.writing(durable=False):
        if event.session and (row := rows.get(store, event.vendor, event.session)):
            change(store, row, _subagents(row, event))


def change(store: Store, row: Row, changes: Changes) -> None:
    if changes:
        values = [storable(value) if isinstance(value, str) else value for value in changes.values()]
        columns = ", ".join(f"{name} = ?" for name in changes)
        with store.writing(durable=False) as db:
            sql = f"UPDATE sessions SET {columns} WHERE vendor = ? AND session = ?"
            db.execute(sql, (*values, row.vendor, row.session))


def asks_of(row: Row) -> Asks | None:
    """What a session asks, while it is asking."""
    if row.state != "asking" or not row.asks:
        return None
    kind, questions = json.loads(row.asks)
    found = (
        Question(text, tuple(labels), tuple(means), several) for text, labels, means, several in questions
    )
    return Asks(kind, tuple(found))


def subagents_of(row: Row) -> list[dict[str, str]]:
    """The running subagents, each with its `description`, and its `agent` once the vendor has named it."""
    running: list[dict[str, str]] = json.loads(row.subagents or "[]")
    return running


def _changes(store: Store, row: Row, event: Event, afresh: bool, now: float) -> Changes:
    """`afresh` says that the session is new, or goes on in another process."""
    changes: Changes = {}
    if event.kind in ("start", "prompt"):
        changes |= _whereabouts(store, row, event, now)
    # A start also comes in the middle of a turn, when the agent has compacted its context.
    if event.kind == "start" and afresh:
        changes |= {"state": "done", "ending": None, "changed_at": now, "subagents": None}
    if event.kind == "prompt" or event.prompt:
        task = row.task or " ".join(mask_start(event.prompt.strip(), _TASK).split()) or None
        changes |= {"state": "working", "changed_at": now, "task": task}
    elif event.kind == "stop":
        message = mask_start(event.last_message.strip(), _MESSAGE) or None
        changes |= {"state": "done", "ending": event.ending, "changed_at": now, "last_message": message}
    elif event.kind == "idle" and row.state != "done":
        changes |= {"state": "done", "ending": "interrupted", "changed_at": now, "last_message": None}
    elif event.asks and not (event.asks.kind == "dialog" and _has_parked_call(store, row, now)):
        changes |= _asking(row, event, event.asks, now)
    return changes | _subagents(row, event)


def _whereabouts(store: Store, row: Row, event: Event, now: float) -> Changes:
    """The session's project and terminal. A window that is known stays the session's while it is open."""
    try:
        changes = {"project": project_of(row.workspace) if row.workspace else None}
    except ValueError:
        changes = {"project": row.workspace}
    if event.kind == "start" or not any(map(exists, row.windows)):
        others = (each.windows for each in rows.latest(store, now - rows.RECENT) if each.id != row.id)
        taken = {windows[0] for windows in others if len(windows) == 1}
        if found := steering_of(row.vendor).surroundings(event, row.pid, taken):
            changes["surroundings"] = json.dumps(found)
        elif event.kind == "start":
            changes["surroundings"] = None
    return changes


def _has_parked_call(store: Store, row: Row, now: float) -> bool:
    parked = parked_headlines(store, now)
    return any((call.vendor, call.session) == (row.vendor, row.session) for call in parked)


def _asking(row: Row, event: Event, asks: Asks, now: float) -> Changes:
    """A question reaches us more than once, and last as a mere dialog. The first word of it stands."""
    questions = [
        (
            mask_start(each.text, _MESSAGE),
            [mask_start(choice, _LABEL) for choice in each.choices],
            [mask_start(description, _TASK) for description in each.descriptions],
            each.several,
        )
        for each in asks.questions
    ]
    stored = json.dumps([asks.kind, questions])
    if row.state == "asking" and (asks.kind == "dialog" or event.kind == "ask" and row.asks == stored):
        return {}
    return {"state": "asking", "changed_at": now, "asks": stored, "asker": event.subagent or ""}


def _subagents(row: Row, event: Event) -> Changes:
    """The call that starts a subagent has its description, and the event of its start has its id."""
    running, description = subagents_of(row), mask_start(event.delegates, _LABEL)
    unnamed = [each for each in running if "agent" not in each]
    if event.call and description:
        running.append({"description": description})
    elif event.outcome and description:
        # Where the vendor reports a subagent's end, its call may return long before that.
        over = event.outcome.ok is False or "substop" not in adapter(event.vendor).KINDS.values()
        for each in [each for each in unnamed if over and each["description"] == description][:1]:
            running.remove(each)
    elif event.kind == "substart" and event.subagent:
        if unnamed:
            unnamed[0]["agent"] = event.subagent
        elif all(each["agent"] != event.subagent for each in running):
            running.append({"description": event.subagent.split()[0], "agent": event.subagent})
    elif event.kind == "substop" and event.subagent:
        running = [each for each in running if each.get("agent") != event.subagent]
    elif event.kind in ("stop", "idle", "prompt"):
        running = [each for each in running if "agent" in each]
        if event.background is not None:
            running = [each for each in running if each["agent"].endswith(event.background)]
    else:
        return {}
    return {"subagents": json.dumps(running[-_MOST_SUBAGENTS:]) if running else None}
