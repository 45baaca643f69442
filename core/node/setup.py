"""Finds out whether the gate is really in the agents' way, and under which profile."""

from __future__ import annotations

import time

from sofagent_tui.core import connect
from sofagent_tui.core.base.times import HOUR
from sofagent_tui.core.files import AnyPath
from sofagent_tui.core.files.reading import stamp
from sofagent_tui.core.files.watch import Poll, when_changed
from sofagent_tui.core.node.values import GateStatus
from sofagent_tui.core.policy import load_policy
from sofagent_tui.core.sessions import seen
from sofagent_tui.core.store.services import Services


def follow_status(services: Services) -> Poll[GateStatus]:
    """Follows the gate's status. It is on only with a connected agent, or lately a script or a proxy."""
    files: list[AnyPath] = [services.home.settings, *connect.watched(services.places)]

    def in_use() -> bool:
        return seen.any_since(services.store, services.clock() - HOUR)

    def status() -> GateStatus:
        if load_policy(services.store).broken:
            return "settings_broken"
        connected = connect.connected(services.places)
        if any(not connect.inspect(services, vendor).in_force for vendor in connected):
            return "agent_not_gated"
        return "on" if connected or in_use() else "unused"

    # What makes a hook count lies in more files than these, such as the vendor's trust in it.
    return when_changed(lambda: ([*map(stamp, files)], in_use(), time.monotonic() // 15), status)


def profile_name(services: Services) -> str:
    """Empty while the settings are broken, as no profile holds then."""
    policy = load_policy(services.store)
    return "" if policy.broken else policy.profile
