"""The day's figures. Each says how many records it rests on, and currencies are never added together."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from sofagent_tui.core.base.problems import Problem
from sofagent_tui.core.calls.totals import Calls, calls_since
from sofagent_tui.core.logs.entries import Spot, Task, TaskOutcome
from sofagent_tui.core.logs.latest import placed_tasks
from sofagent_tui.core.store import Store
from sofagent_tui.core.store.services import Services

MOST_TASKS = 5000


class Sum(NamedTuple):
    total: float
    given: int
    """How many tasks gave a figure."""


class Tasks(NamedTuple):
    total: int
    outcomes: dict[TaskOutcome | None, int]
    tokens: Sum | None
    costs: dict[str | None, Sum]
    """By currency."""
    capped: bool
    """There may be more today than were read."""
    failed: list[tuple[Task, Spot]]
    problems: list[Problem]


def midnight(now: float) -> float:
    return datetime.fromtimestamp(now).replace(hour=0, minute=0, second=0, microsecond=0).timestamp()


def tasks_today(services: Services) -> Tasks:
    found, problems = placed_tasks(services, MOST_TASKS, midnight(services.clock()))
    # A checkpoint's figures are those so far, and are counted again when its task ends.
    tasks = [task for task, _spot in found if task.kind == "task"]
    failed = [(task, spot) for task, spot in found if task.kind == "task" and task.outcome == "failed"]
    currencies = dict.fromkeys(task.currency for task in tasks if task.cost is not None)
    costs = {each: _sum(task.cost for task in tasks if task.currency == each) for each in currencies}
    tokens = _sum(task.tokens for task in tasks)
    outcomes = dict(Counter(task.outcome for task in tasks))
    return Tasks(
        len(tasks),
        outcomes,
        tokens if tokens.given else None,
        costs,
        len(found) >= MOST_TASKS,
        failed,
        problems,
    )


def _sum(figures: Iterable[float | None]) -> Sum:
    given = [figure for figure in figures if figure is not None]
    return Sum(sum(given), len(given))


def calls_today(store: Store, now: float) -> Calls:
    return calls_since(store, midnight(now))
