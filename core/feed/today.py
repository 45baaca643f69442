"""The day's figures. Each says how many records it rests on, and currencies are never added together."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from sofagent_tui.core.feed.latest import latest_tasks
from sofagent_tui.core.problems import Problem
from sofagent_tui.core.services import Services
from sofagent_tui.core.store import Store

MOST_TASKS = 5000


class Sum(NamedTuple):
    total: float
    given: int
    """How many tasks gave a figure."""


class Tasks(NamedTuple):
    total: int
    outcomes: dict[str | None, int]
    tokens: Sum | None
    costs: dict[str | None, Sum]
    """By currency."""
    capped: bool
    """There may be more today than were read."""
    problems: list[Problem]


class Calls(NamedTuple):
    total: int
    passed: int
    waived: int
    """By a waiver that was already in force."""
    needed_person: int
    stopped: int
    """Refused, or denied by the gate itself."""
    waits: list[float]
    """In seconds, shortest first, for the calls that were answered or expired."""


def midnight(now: float) -> float:
    return datetime.fromtimestamp(now).replace(hour=0, minute=0, second=0, microsecond=0).timestamp()


def tasks_today(services: Services) -> Tasks:
    found, problems = latest_tasks(services, MOST_TASKS, midnight(services.clock()))
    # A checkpoint's figures are those so far, and are counted again when its task ends.
    tasks = [task for task in found if task.kind == "task"]
    currencies = dict.fromkeys(task.currency for task in tasks if task.cost is not None)
    costs = {each: _sum(task.cost for task in tasks if task.currency == each) for each in currencies}
    tokens = _sum(task.tokens for task in tasks)
    outcomes = dict(Counter(task.outcome for task in tasks))
    return Tasks(
        len(tasks), outcomes, tokens if tokens.given else None, costs, len(found) >= MOST_TASKS, problems
    )


def _sum(figures: Iterable[float | None]) -> Sum:
    given = [figure for figure in figures if figure is not None]
    return Sum(sum(given), len(given))


def calls_today(store: Store, now: float) -> Calls:
    since = (midnight(now),)
    kinds = (
        "SELECT IIF(deadline IS NULL, state, 'person'), COUNT(*) FROM calls WHERE asked_at >= ? GROUP BY 1"
    )
    counts = Counter({row[0]: row[1] for row in store.rows(kinds, since)})
    # When an agent gave up is not known: only when that was noticed.
    waits = store.rows(
        "SELECT MAX(0, MIN(decided_at, deadline) - asked_at) FROM calls WHERE asked_at >= ?"
        " AND deadline IS NOT NULL AND state NOT IN ('parked', 'abandoned') ORDER BY 1",
        since,
    )
    stopped = counts["refused"] + counts["denied"]
    return Calls(
        counts.total(), counts["passed"], counts["waived"], counts["person"], stopped, [w[0] for w in waits]
    )
