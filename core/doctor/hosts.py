"""A check for each host in the settings: whether it can be reached, and what it can be asked."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from functools import cache, partial

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.doctor.result import Check, Fault, Found
from sofagent_tui.core.env.hosts import CONNECT_SECONDS, Host, HostState, read_hosts
from sofagent_tui.core.store.services import Services


def host_checks(services: Services) -> list[Check]:
    """Checks that each log in to their host."""
    try:
        hosts = read_hosts(services.settings())
    except EXPECTED:
        return []  # The check of the settings reports it.
    return [check_of(host, cache(partial(_probe, services, host))) for host in hosts.values()]


def check_of(host: Host, state: Callable[[], HostState]) -> Check:
    return Check(
        f"host.{host.name}",
        say("Hosts"),
        host.name,
        lambda _services: _found(state()),
        lambda _services: state(),
        limit=5 * CONNECT_SECONDS,
    )


def _probe(services: Services, host: Host) -> HostState:
    from sofagent_tui.core.remote.node import Remote

    with contextlib.closing(Remote(services, host)) as remote:
        return remote.wait_for_first_attempt()


def _found(state: HostState) -> Found:
    if state.error:
        fix = say(
            "Until it is back, its gate works on by itself, and its calls cannot be answered from here."
        )
        return Found("", [Fault("fail", None, state.error, fix)])
    if not state.up:
        return Found(say("connecting…"))
    faults = (
        [Fault("warn", None, state.problem, say("Run the doctor on that host."))] if state.problem else []
    )
    notes = [say("It lets you look, but change nothing.")] if state.read_only else []
    return Found(say("up, with sofagent-tui {version}", version=state.version), faults, notes)
