"""Deployed workflows, and the active one."""

from __future__ import annotations

import shlex
from collections.abc import Iterator

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, problem_of
from sofagent_tui.core.doctor.result import Fault, Found, fault_of, unused
from sofagent_tui.core.doctor.stamps import stamps, walk
from sofagent_tui.core.hub import steps
from sofagent_tui.core.hub.status import State, deployment_states
from sofagent_tui.core.sofagent.active_workflow import active_files, read_active
from sofagent_tui.core.sofagent.misspelt_keys import misspelt_keys
from sofagent_tui.core.sofagent.workflow import FILE, Workflow
from sofagent_tui.core.store.ledger import HEAD_FILE
from sofagent_tui.core.store.services import Services


def check_workflows(services: Services) -> Found:
    states, active = deployment_states(services), active_files(services.places)
    if not (states or active):
        return unused(say("none is deployed"))
    faults = [fault for state in states for fault in _faults(state)]
    for file in active:
        try:
            faults += _misspelt(read_active(file), file)
        except EXPECTED as error:
            fix = say("Mend the file. Until then the gate lets no agent read a knowledge page.")
            faults.append(fault_of(problem_of(file, error), fix, "fail"))
    notes = [say("{name} has a newer template.", name=state.name) for state in states if state.out_of_date]
    notes += [
        say(
            "{name} has your edits in {files}. An upgrade merges them.",
            name=s.name,
            files=", ".join(s.drifted),
        )
        for s in states
        if s.drifted
    ]
    names = ", ".join(state.name for state in states) or ", ".join(map(services.places.short, active))
    return Found(say("{name} is valid and active", name=names), faults, notes)


def _misspelt(workflow: Workflow, file: str) -> list[Fault]:
    fix = say("Correct the key, move it, or remove it.")
    return [fault_of(problem._replace(file=file), fix) for problem in misspelt_keys(workflow)]


def _faults(state: State) -> Iterator[Fault]:
    name, folder = shlex.quote(state.name), str(state.folder)
    verb = f"activate {name}" if state.origin else f"deploy {name} --activate"
    activate = say("Run: {command}", command=f"sofagent-tui hub {verb}")
    mend = say(
        "Mend the file, or take the template's: {command}",
        command=f"sofagent-tui hub deploy {name} --replace {FILE}",
    )
    for problem in state.invalid:
        yield fault_of(problem, mend, "fail")
    if state.workflow:
        yield from _misspelt(state.workflow, str(state.folder / FILE))
    if state.invalid:
        return
    if not state.active:
        yield Fault("warn", folder, say("deployed, but not active"), activate)
    elif state.active_is_older:
        yield Fault(
            "warn", str(state.active), say("an earlier version of {name} is active", name=name), activate
        )
    if state.unenforced:
        message = say("active, but not enforced: {why}", why=state.unenforced.why)
        yield Fault("warn", str(state.active), message, state.unenforced.fix)


def workflows_stamp(services: Services) -> object:
    files = [
        *active_files(services.places),
        *map(str, services.places.sofagent_configs()),
        services.home.path(HEAD_FILE),
    ]
    return stamps([*files, *walk([steps.folder_of(services, "")])])
