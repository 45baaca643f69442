"""`watch.yml`, and the runs that sofagent's daemon has missed."""

from __future__ import annotations

import os

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.base.times import HOUR
from sofagent_tui.core.doctor.daemon import daemons_of
from sofagent_tui.core.doctor.result import Fault, Found, fault_of, unused
from sofagent_tui.core.doctor.stamps import stamps
from sofagent_tui.core.logs.loop_report import schedule_state
from sofagent_tui.core.sofagent.schedules import read_schedules, schedule_files
from sofagent_tui.core.sofagent.watch_file import read_watch_file, watch_file
from sofagent_tui.core.store.services import Services


def check_watch_file(services: Services) -> Found:
    if not os.path.lexists(file := watch_file(services.places)):
        return unused(say("none"))
    fix = say("Mend the file, then start the daemon again: it reads the file only at its start.")
    try:
        problems = read_watch_file(services.places).problems
    except FileError as error:
        problems = [error.problem]
    well = say("{file} is sound", file=services.places.short(file))
    return Found(well, [fault_of(problem, fix) for problem in problems])


def check_schedules(services: Services) -> Found:
    schedules, problems = read_schedules(services.places, services.clock())
    problems = [problem for problem in problems if problem.file != str(watch_file(services.places))]
    if not (problems or any(schedule.missed is not None for schedule in schedules)):
        return unused(say("no file records a run"))
    fix = say("Look at its output, then stop it and start it again ({start}).", start="sofagent-daemon start")
    faults = [fault_of(problem, fix, "unknown") for problem in problems]
    missed = [
        Fault(
            "warn", each.file, say("{place}: {message}", place=each.name, message=schedule_state(each)), fix
        )
        for each in schedules
        if each.missed
    ]
    if missed and not any(daemon.state in ("up", "degraded") for daemon in daemons_of("node", services)):
        # The daemon's own check tells whether that is a fault.
        return Found(say("nothing runs while the daemon does not"), faults, [each.message for each in missed])
    return Found(say("no run was missed"), [*faults, *missed])


def watch_file_stamp(services: Services) -> object:
    # The repository's own folder changes when a watched path in it comes or goes.
    return stamps([watch_file(services.places), services.places.repo])


def schedules_stamp(services: Services) -> object:
    states = [daemon.state for daemon in daemons_of("node", services)]
    return stamps(schedule_files(services.places)), states, states and services.clock() // HOUR
