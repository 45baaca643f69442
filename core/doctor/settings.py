"""Our own settings, read by each part that will need them, and the webhook."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, FileError, UserError, problem_of
from sofagent_tui.core.doctor.result import Fault, Found, fault_of, unused
from sofagent_tui.core.doctor.sofagent_doctor import audit_command
from sofagent_tui.core.doctor.stamps import stamps
from sofagent_tui.core.hub.sources import read_settings
from sofagent_tui.core.notify import URL_VARIABLE
from sofagent_tui.core.notify.target import find_target
from sofagent_tui.core.sofagent.loops import resume_command
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.think.confidence import read_scale
from sofagent_tui.core.usage.prices import read_prices

Reader = Callable[[Services], object]
"""Reads a part of the settings, and raises an error if that is wrong."""


def _policy(services: Services) -> object:
    from sofagent_tui.core.policy.reading import read_policy

    return read_policy(services.settings())


def _hosts(services: Services) -> object:
    if "hosts" not in (settings := services.settings()).data:
        return None
    from sofagent_tui.core.env.hosts import read_hosts

    return read_hosts(settings)


_READERS: tuple[Reader, ...] = (
    _policy,
    lambda services: services.settings().language("en"),
    # The section is read only where there is a URL. Nothing is sent to this one.
    lambda services: find_target(services.home, {URL_VARIABLE: "http://localhost"}),
    lambda services: read_scale(services.settings()),
    lambda services: read_prices(services.settings()),
    read_settings,
    _hosts,
    lambda services: services.settings().section("sofagent").only(("audit_command", "resume_command")),
    audit_command,
    resume_command,
)


def check_settings(more: Sequence[Reader], services: Services) -> Found:
    file = services.home.settings
    if not os.path.lexists(file):
        return unused(say("none, so the defaults hold"))
    faults: dict[object, Fault] = {}
    for read in (*_READERS, *more):
        try:
            read(services)
        except EXPECTED as error:
            fix = (
                say("Mend the file. Until then every call parks.")
                if read is _policy
                else say("Mend the file.")
            )
            problem = problem_of(file, error)
            faults.setdefault(problem, fault_of(problem, fix))
    well = say("{file} is sound", file=services.places.short(file))
    return Found(well, sorted(faults.values(), key=lambda fault: fault.line or 0))


def check_webhook(services: Services) -> Found:
    try:
        target = find_target(services.home, os.environ)
    except FileError:
        raise
    except UserError as error:
        return Found("", [Fault("fail", None, error.message, say("Correct the variable, or unset it."))])
    if target is None:
        return unused(say("none is set"))
    note = say("Nothing was posted, so whether the address answers is not known.")
    return Found(say("set, in the format {format}", format=target.format), notes=[note])


def settings_stamp(services: Services) -> object:
    return stamps([services.home.settings])
