"""The work behind the guided setup, for several agents at once. One agent's fault never stops the others."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from sofagent_tui.core import connect
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, cause
from sofagent_tui.core.connect.edits import Edit
from sofagent_tui.core.policy import importing
from sofagent_tui.core.policy.choices import Profile
from sofagent_tui.core.policy.profiles import save_profile
from sofagent_tui.core.store.services import Services


class Joining(NamedTuple):
    """What connecting one agent would do, or has done."""

    vendor: str
    edits: Sequence[Edit] = ()
    notes: Sequence[str] = ()
    """What the operator must still do, or know."""
    rules: Sequence[importing.Proposal] = ()
    """Its own rules, if any of them is new to the gate."""
    failure: str = ""
    """Why it is not connected, or why its hook does not work."""

    def with_note(self, note: str) -> Joining:
        return self._replace(notes=[*self.notes, note])


def plan(services: Services, vendors: Sequence[str]) -> list[Joining]:
    """Changes nothing."""
    return [_planned(services, vendor) for vendor in vendors]


def carry_out(services: Services, shown: Sequence[Joining], profile: Profile) -> list[Joining]:
    """Saves the profile, connects each agent just as was `shown`, tries its hook, and reads its own rules."""
    save_profile(services, profile)
    return [each if each.failure else _joined(services, each) for each in shown]


def next_step(services: Services, vendor: str) -> str:
    """What stands between an agent that has just been connected and its first call."""
    for fault in connect.inspect(services, vendor).faults:
        if fault.level == "fail":
            return say("Next: {fix} Then open the panel with 'sofagent-tui'.", fix=fault.fix)
    return say(
        "Next: open the panel with 'sofagent-tui', and give a newly started {agent} a task.",
        agent=connect.title(vendor),
    )


def _planned(services: Services, vendor: str) -> Joining:
    try:
        return Joining(vendor, connect.connect(services, vendor, dry_run=True).edits)
    except EXPECTED as error:
        return Joining(vendor, failure=cause(error))


def _joined(services: Services, shown: Joining) -> Joining:
    if _planned(services, shown.vendor) != shown:
        return shown._replace(failure=say("it has changed since it was checked; look at it once more"))
    try:
        joined = shown._replace(notes=connect.connect(services, shown.vendor).notes)
        connect.probe(services, connect.inspect(services, shown.vendor))
    except EXPECTED as error:
        return shown._replace(failure=cause(error))
    try:
        found = importing.proposals(services, shown.vendor) if shown.vendor in importing.IMPORTABLE else []
    except EXPECTED as error:
        return joined.with_note(say("Its own rules cannot be imported: {cause}", cause=cause(error)))
    return joined._replace(rules=found) if importing.new_rules(found) else joined
