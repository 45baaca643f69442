"""Reads `watch.yml`, which tells sofagent's daemon what to watch and which agents to run on a schedule.

The keys and values that are known here are those of the file that `sofagent-audit --init` writes.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError, Problem
from sofagent_tui.core.base.secrets import mask_start
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.env.settings import Section, unknown_key

_SEEN_SCHEDULES = ("@5min", "@daily", "@weekly", "@monthly")
_WATCH = ("paths", "ignore", "debounce_ms", "mode")
_JOB = ("schedule", "agent", "mode", "task")


class Job(NamedTuple):
    schedule: str
    task: str


class WatchFile(NamedTuple):
    jobs: list[Job]
    problems: list[Problem]


def watch_file(places: Places) -> Path:
    return places.repo / ".sofagent" / "watch.yml"


def read_watch_file(places: Places) -> WatchFile:
    """The scheduled jobs, and every problem. Raises an error only if the file cannot be parsed at all."""
    from sofagent_tui.core.files.yamlfile import read_yaml  # Slow to load, and seldom needed.

    file, found = str(watch_file(places)), WatchFile([], [])
    data, lines = read_yaml(file)
    if not isinstance(data, dict | None):
        raise FileError(file, say("the settings must be 'key: value' lines"), 1)
    top = Section(file, data or {}, lines)

    def check(step: Callable[[], object]) -> None:
        try:
            step()
        except FileError as error:
            found.problems.append(error.problem._replace(level="fail"))

    def warn(section: Section, key: str, message: str) -> None:
        found.problems.append(Problem(file, message, section.line(key), "warn"))

    def check_keys(section: Section, known: Collection[str]) -> None:
        for key in (str(key) for key in section.data if key not in known):
            if section is top and key in _WATCH:
                message = say(
                    "'{key}' has no effect here; it belongs under '{parent}'", key=key, parent="watch"
                )
                warn(section, key, message)
            else:
                warn(section, key, unknown_key(key, known))

    def check_paths(watch: Section) -> None:
        for path in watch.texts("paths"):
            if not set(path) & set("*?[{") and not os.path.exists(places.repo / path):
                warn(watch, "paths", say("'{path}' is to be watched, but does not exist", path=path))
        if watch.data.get("paths") == []:
            warn(watch, "paths", say("'paths' is empty"))

    def check_watch() -> None:
        check_keys(watch := top.section("watch"), _WATCH)
        for key in "paths", "ignore":
            if isinstance(watch.data.get(key), str):
                warn(watch, key, say("'{key}' must be {wanted}", key=key, wanted=say("a list")))
        check(lambda: check_paths(watch))
        check(lambda: watch.texts("ignore"))
        check(lambda: watch.number("debounce_ms", 5000))
        check(lambda: watch.choice("mode", ("all", "changed_only"), "all"))

    def read_jobs() -> None:
        for job in top.sections("cron"):
            check_keys(job, _JOB)
            schedule, task = (mask_start(str(job.data.get(key) or ""), 200) for key in ("schedule", "task"))
            if schedule not in _SEEN_SCHEDULES:
                message = say(
                    "'{schedule}' is not a schedule that sofagent is known to run; these are: {known}",
                    schedule=schedule,
                    known=", ".join(_SEEN_SCHEDULES),
                )
                warn(job, "schedule", message if schedule else say("a job needs a 'schedule'"))
            found.jobs.append(Job(schedule, task or mask_start(str(job.data.get("agent") or ""), 200)))

    check_keys(top, ("watch", "cron"))
    check(check_watch)
    check(read_jobs)
    return found
