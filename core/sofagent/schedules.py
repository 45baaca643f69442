"""What sofagent's daemon runs on a schedule, and which runs it has missed.

Only the three layers of inspection record their last success. Of a job in `watch.yml`, no file tells.
"""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, FileError, Problem, problem_of
from sofagent_tui.core.base.times import DAY, HOUR, time_of
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.files import MB
from sofagent_tui.core.files.jsonfile import read_object
from sofagent_tui.core.sofagent.watch_file import read_watch_file, watch_file

GRACE = HOUR
_LAYERS = {"L1": ("@daily", DAY), "L2": ("@weekly", 7 * DAY), "L3": ("@monthly", 31 * DAY)}
"""As the daemon announces them when it starts. A month is the longest one, so that no alarm is false."""


class Schedule(NamedTuple):
    name: str
    every: str
    file: str
    last_success: float | None = None
    due: float | None = None
    """When the run after that one was, or is, due."""
    missed: int | None = None
    """How many runs have come due since. None if no file tells."""


def schedule_files(places: Places) -> list[Path]:
    inspections = (folder.path / "dashboard" / "inspector-schedule.json" for folder in places.candidates())
    return [*inspections, watch_file(places)]


def read_schedules(places: Places, now: float) -> tuple[list[Schedule], list[Problem]]:
    schedules: list[Schedule] = []
    problems: list[Problem] = []
    for file in filter(os.path.lexists, schedule_files(places)):
        try:
            if file == watch_file(places):
                schedules += (
                    Schedule(job.task, job.schedule, str(file)) for job in read_watch_file(places).jobs
                )
            else:
                schedules += _inspections(str(file), now, problems)
        except EXPECTED as error:
            problems.append(problem_of(file, error))
    return schedules, problems


def _inspections(file: str, now: float, problems: list[Problem]) -> list[Schedule]:
    if not isinstance(times := read_object(file, MB).get("lastSuccessAt"), dict):
        raise FileError(file, say("it has no '{key}'", key="lastSuccessAt"))
    found = []
    for layer, (every, period) in _LAYERS.items():
        last = time_of(times, layer, file, problems)
        schedule = Schedule(say("Inspection {layer}", layer=layer), every, file, last)
        # A success in the future comes from a wrong clock, and proves nothing.
        if last is not None and last <= now + GRACE:
            schedule = schedule._replace(
                due=last + period, missed=max(0, int((now - GRACE - last) // period))
            )
        found.append(schedule)
    return found
