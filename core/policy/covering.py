"""Whether a waiver covers a part of a call. It never covers one that is graver than its own call."""

from sofagent_tui.core.base.effects import ORDINARY, Effect, gravity
from sofagent_tui.core.calls import records
from sofagent_tui.core.calls.waivers import Waiver, in_force
from sofagent_tui.core.policy.case import Case
from sofagent_tui.core.policy.parts import Part
from sofagent_tui.core.store import Store, storable
from sofagent_tui.core.vendors.call import Call
from sofagent_tui.core.vendors.table import effects_of


def waivers_for(call: Call, case: Case, store: Store, now: float) -> list[Waiver]:
    """The waivers in force for a call's vendor, tool and workspace, each with its effects."""
    wanted = call.vendor, storable(call.tool), storable(case.workspace.folder)
    found = (each for each in in_force(store, now) if (each.vendor, each.tool, each.workspace) == wanted)
    return [
        each if each.effects else each._replace(effects=_effects_then(each, case, store)) for each in found
    ]


def covers(waiver: Waiver, case: Case, part: Part, fingerprint: str) -> bool:
    """Whether a waiver covers one part of the call that has this fingerprint."""
    if part.unjudged or part.unwaivable and waiver.scope != "call":
        return False
    given, effects = set(waiver.effects or ()), case.effects_of(part)
    if waiver.scope == "tool":
        return gravity(effects) <= gravity((*given, *ORDINARY))
    # Even the very same call can have become graver, if it runs a script that has changed.
    if "destroy" in given:
        given.add("publish")
    same = waiver.covers == fingerprint if waiver.scope == "call" else list(part.name) in waiver.covers
    return same and set(effects) <= given | ORDINARY


def _effects_then(waiver: Waiver, case: Case, store: Store) -> tuple[Effect, ...]:
    """The effects of the call that an earlier release made a waiver from."""
    if (record := records.find(store, waiver.call_id)) is None:
        return ()
    then = Case(record.call, effects_of(record.call), case.policy, store.home)
    return then.effects_of(*then.parts)
