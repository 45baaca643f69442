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
    """The waivers in force for a call's vendor, tool and place, each with its effects."""
    found = (each for each in in_force(store, now) if _is_for(each, call, case))
    return [
        each if each.effects else each._replace(effects=_effects_then(each, case, store)) for each in found
    ]


def _is_for(waiver: Waiver, call: Call, case: Case) -> bool:
    place = case.workspace.project if waiver.project else case.workspace.folder
    if storable(place) != (waiver.project or waiver.workspace):
        return False
    if waiver.vendor != call.vendor and not waiver.any_agent:
        return False
    # Each vendor has a name of its own for the shell.
    same_kind = waiver.any_agent and waiver.shell and effects_of(call).kind == "shell"
    return waiver.scope == "effect" or same_kind or waiver.tool == storable(call.tool)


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
    if waiver.scope == "effect":
        same = not given.isdisjoint(effects)
    elif waiver.scope == "branch":
        from sofagent_tui.core.policy.pushes import pushed_branches

        pushed = pushed_branches(part, case.parts)
        same = bool(pushed) and all(push in waiver.covers for push in pushed)
    else:
        same = waiver.covers == fingerprint if waiver.scope == "call" else list(part.name) in waiver.covers
    return same and set(effects) <= given | ORDINARY


def _effects_then(waiver: Waiver, case: Case, store: Store) -> tuple[Effect, ...]:
    """The effects of the call that an earlier release made a waiver from."""
    if (record := records.find(store, waiver.call_id)) is None:
        return ()
    then = Case(record.call, effects_of(record.call), case.policy, store.home)
    return then.effects_of(*then.parts)
