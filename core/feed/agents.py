"""The agents on this machine, from the gate's record and from sofagent's `subagents/runtime.json`."""

from __future__ import annotations

import os
import sqlite3
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from sofagent_tui.core.absence import blocked
from sofagent_tui.core.gate import waiting
from sofagent_tui.core.i18n import say
from sofagent_tui.core.jsonfile import read_object
from sofagent_tui.core.problems import EXPECTED, Problem, problem_of
from sofagent_tui.core.programs import alive, started_at
from sofagent_tui.core.services import Services
from sofagent_tui.core.store import Store
from sofagent_tui.core.times import MINUTE, iso, time_of

STATES = ("waiting", "working", "idle", "gone")
QUIET_AFTER = 5 * MINUTE
HEARTBEAT_LOST_AFTER = 2 * MINUTE
"""sofagent's launcher writes one every 30 s."""
ACTIVITY_STEP, ACTIVITY_STEPS = 5 * MINUTE, 12
MOST = 200
_PARKED = "SELECT id, deadline FROM calls INDEXED BY calls_parked WHERE state = 'parked'"


class Agent(NamedTuple):
    name: str
    vendor: str
    state: str
    last_seen: float | None
    session: str | None = None
    workspace: str | None = None
    pid: int | None = None
    last_call: str | None = None
    parked: str | None = None
    """The id of its oldest parked call."""
    activity: tuple[int, ...] | None = None
    """Its calls in each five minutes of the last hour. None where its calls do not come through the gate."""

    def as_json(self) -> dict[str, object]:
        return {**self._asdict(), "last_seen": iso(self.last_seen)}


def state_word(state: str) -> str:
    words = {"waiting": say("waiting for you"), "working": say("working"), "idle": say("idle")}
    return words.get(state) or say("gone")


def read_agents(services: Services) -> tuple[list[Agent], list[Problem]]:
    """Oldest first, by when each was last seen."""
    store, now = services.store, services.clock()
    problems: list[Problem] = []
    sessions = store.rows("SELECT * FROM sessions ORDER BY last_seen DESC LIMIT ?", (MOST,))
    agents = [_of_the_gate(store, session, now) for session in sessions]
    for folder in services.places.data():
        agents += _of_sofagent(folder.path / "subagents" / "runtime.json", now, problems)
    return sorted(agents, key=lambda agent: agent.last_seen or 0), problems


def _lives(pid: int | None, last_seen: float | None) -> bool:
    """With no process id, nothing says that it has gone. A process younger than the last sign is another."""
    if pid is None:
        return True
    return alive(pid) and (last_seen is None or (started_at(pid) or 0) <= last_seen + MINUTE)


def _of_the_gate(store: Store, row: sqlite3.Row, now: float) -> Agent:
    vendor, workspace = row["vendor"], row["workspace"]
    session = None if row["session"] == workspace else row["session"]
    own = "vendor = ? AND session IS ?" + " AND workspace = ?" * (session is None)
    who = (vendor, session) if session else (vendor, None, workspace)
    parked = [
        call["id"]
        for call in store.rows(f"{_PARKED} AND {own}", who)
        if call["deadline"] > now and waiting.listening(store.home, waiting.CALLS, call["id"])
    ]
    last = store.rows(
        f"SELECT tool, summary, decided_at FROM calls WHERE {own} ORDER BY seq DESC LIMIT 1", who
    )
    # An agent that has just had its answer is at work, however long it waited for it.
    busy_at = max(row["last_seen"], (last[0]["decided_at"] or 0) if last else 0)
    if parked:
        state = "waiting"
    elif row["event"] == "end" or not _lives(row["pid"], row["last_seen"]):
        state = "gone"
    else:
        state = "working" if row["event"] in ("call", "outcome") and now - busy_at < QUIET_AFTER else "idle"
    start = (now // ACTIVITY_STEP + 1 - ACTIVITY_STEPS) * ACTIVITY_STEP
    recent = f"SELECT asked_at FROM calls INDEXED BY calls_by_time WHERE asked_at >= ? AND {own}"
    times = store.rows(recent, (start, *who)) if row["last_seen"] >= start else []
    counts = Counter((call[0] - start) // ACTIVITY_STEP for call in times)
    return Agent(
        f"{vendor} {session[:8]}" if session else vendor,
        vendor,
        state,
        row["last_seen"],
        session,
        workspace or None,
        row["pid"],
        f"{last[0]['tool']} {last[0]['summary']}".strip() if last else None,
        next(iter(parked), None),
        tuple(counts[step] for step in range(ACTIVITY_STEPS)),
    )


def _of_sofagent(file: Path, now: float, problems: list[Problem]) -> list[Agent]:
    if not os.path.lexists(file):
        problems += blocked(file)
        return []
    try:
        entries = read_object(file).get("agents")
    except EXPECTED as error:
        problems.append(problem_of(file, error))
        return []
    listed = entries if isinstance(entries, list) else [entries]
    named = [entry for entry in listed if isinstance(entry, dict) and isinstance(entry.get("name"), str)]
    if len(named) < len(listed):
        problems.append(Problem(str(file), say("'agents' must be a list of objects that each have a name")))
    return [_launched(entry, now, file, problems) for entry in named]


def _launched(entry: dict[str, Any], now: float, file: Path, problems: list[Problem]) -> Agent:
    """A crash leaves `active` behind, so the file's own word counts only with a process and a heartbeat."""
    pid = int(text) if (text := str(entry.get("pid"))[:12]).isascii() and text.isdecimal() else None
    seen = time_of(entry, "lastActive", file, problems) or time_of(entry, "startedAt", file, problems)
    beating = seen is not None and abs(now - seen) <= HEARTBEAT_LOST_AFTER
    status = entry.get("status")
    if status == "stopped" or not _lives(pid, seen) or not (beating or (status == "idle" and pid)):
        state = "gone"
    else:
        state = "working" if status == "active" else "idle"
    return Agent(entry["name"], "sofagent", state, seen, pid=pid)
