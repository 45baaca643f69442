"""The agents on this machine, from the gate's record and from sofagent's `subagents/runtime.json`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, Problem, problem_of
from sofagent_tui.core.base.times import MINUTE, iso, time_of
from sofagent_tui.core.calls.counting import AgentCalls, calls_per_step
from sofagent_tui.core.env.programs import lives
from sofagent_tui.core.files.jsonfile import read_object
from sofagent_tui.core.files.unreachable import blocked
from sofagent_tui.core.sessions import rows
from sofagent_tui.core.sessions.names import id_of
from sofagent_tui.core.sessions.standing import Parked, parked_by_session, standing
from sofagent_tui.core.store import Store
from sofagent_tui.core.store.services import Services

AgentState = Literal["waiting", "working", "idle", "gone"]
STATES: tuple[AgentState, ...] = get_args(AgentState)
QUIET_AFTER = 5 * MINUTE
HEARTBEAT_LOST_AFTER = 2 * MINUTE
"""sofagent's launcher writes one every 30 s."""
ACTIVITY_STEP, ACTIVITY_STEPS = 5 * MINUTE, 12
MOST = 200


class Agent(NamedTuple):
    name: str
    vendor: str
    state: AgentState
    last_seen: float | None
    session: str | None = None
    workspace: str | None = None
    pid: int | None = None
    last_call: str | None = None
    parked: str | None = None
    """The id of its oldest parked call."""
    activity: tuple[int, ...] | None = None
    """Its calls in each five minutes of the last hour. None where its calls do not come through the gate."""
    host: str | None = None
    """None on this machine."""

    @property
    def session_id(self) -> str | None:
        """Our id for its session. None where its calls do not come through the gate."""
        return None if self.activity is None else id_of(self.vendor, self.session or self.workspace or "")

    def as_json(self) -> dict[str, object]:
        fields = {name: value for name, value in self._asdict().items() if name != "host"}
        return {**fields, "last_seen": iso(self.last_seen)}


def state_word(state: AgentState) -> str:
    words = {"waiting": say("waiting for you"), "working": say("working"), "idle": say("idle")}
    return words.get(state) or say("gone")


def read_agents(services: Services) -> tuple[list[Agent], list[Problem]]:
    """Oldest first, by when each was last seen."""
    store, now = services.store, services.clock()
    problems: list[Problem] = []
    parked = parked_by_session(store, now)
    activity = calls_per_step(
        store, (now // ACTIVITY_STEP + 1 - ACTIVITY_STEPS) * ACTIVITY_STEP, ACTIVITY_STEP
    )
    agents = [
        _of_the_gate(store, row, parked, activity.get((row.vendor, row.session), {}), now)
        for row in rows.latest(store, limit=MOST)
    ]
    for folder in services.places.data():
        agents += _of_sofagent(folder.path / "subagents" / "runtime.json", now, problems)
    return sorted(agents, key=lambda agent: agent.last_seen or 0), problems


def _of_the_gate(store: Store, row: rows.Row, parked: Parked, activity: dict[int, int], now: float) -> Agent:
    last_call, decided_at = AgentCalls(store, row.vendor, row.vendor_id, row.workspace).last() or (None, None)
    # An agent that has just had its answer is at work, however long it waited for it.
    busy_at = max(row.last_seen, decided_at or 0)
    found = standing(row._replace(last_seen=busy_at), parked, lives, now).state
    state: AgentState = "waiting" if found == "waiting" else "gone" if found == "gone" else "idle"
    if found == "working" and now - busy_at < QUIET_AFTER:
        state = "working"
    return Agent(
        row.name,
        row.vendor,
        state,
        row.last_seen,
        row.vendor_id,
        row.workspace or None,
        row.pid,
        last_call,
        next(iter(parked.get((row.vendor, row.session), ())), None),
        tuple(activity.get(step, 0) for step in range(ACTIVITY_STEPS)),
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
    active = time_of(entry, "lastActive", file, problems) or time_of(entry, "startedAt", file, problems)
    beating = active is not None and abs(now - active) <= HEARTBEAT_LOST_AFTER
    status = entry.get("status")
    state: AgentState
    if status == "stopped" or not lives(pid, active) or not (beating or (status == "idle" and pid)):
        state = "gone"
    else:
        state = "working" if status == "active" else "idle"
    return Agent(entry["name"], "sofagent", state, active, pid=pid)
