"""Making a waiver from a call: what can be offered for it, and what follows when one is given."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.masked_json import masked_json
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.base.secrets import MASK
from sofagent_tui.core.calls import journal, records, waivers
from sofagent_tui.core.calls.records import Record
from sofagent_tui.core.calls.waivers import HERE, MAX_SECONDS, SCOPES, Reach, Scope, Waiver, count_use
from sofagent_tui.core.gate import queue
from sofagent_tui.core.gate.halt import halted_by
from sofagent_tui.core.policy import judge, load_policy
from sofagent_tui.core.policy.case import Case
from sofagent_tui.core.policy.judging import held_parts
from sofagent_tui.core.policy.parts import Part
from sofagent_tui.core.policy.pushes import pushed_branches
from sofagent_tui.core.store import Store, ledger, storable
from sofagent_tui.core.vendors.call import Verdict
from sofagent_tui.core.vendors.table import effects_of


def require_open(store: Store, record: Record) -> None:
    """The quick part of `require_waivable`, which is repeated under the write lock."""
    if record.state == "refused":
        raise UserError(say("Refused, so it cannot be waived: {reason}", reason=record.reason))
    if record.state not in ("parked", "expired", "abandoned"):
        raise UserError(queue.too_late(record))
    if halted_by(store):
        raise UserError(say("The gate is halted: resume it first."))


def require_waivable(store: Store, record: Record, now: float) -> None:
    """Raises an error that says why no waiver can be made from this call."""
    require_open(store, record)
    if record.call.escalation:
        raise UserError(say("Leaving the sandbox always needs a person: approve this call instead."))
    if record.call.prompt and record.call.restricted:
        raise UserError(say("No waiver lifts one of the agent's own limits: approve this call instead."))
    if (policy := load_policy(store)).broken:
        raise UserError(say("Nothing is waived while the settings are broken: {cause}", cause=policy.broken))
    if (verdict := judge(record.call, effects_of(record.call), policy, store, now)).state == "refused":
        raise UserError(say("Refused, so it cannot be waived: {reason}", reason=verdict.reason))


def waiting_parts(store: Store, record: Record) -> tuple[Case, list[Part]]:
    """The parts of a call that do not pass, whatever waivers are in force."""
    effects = effects_of(record.call)
    try:
        case = Case(record.call, effects, load_policy(store), store.home)
    except ValueError:
        raise UserError(say("it names a path that cannot be resolved")) from None
    # Where the gate minds none of them, the vendor or a guard does, and neither says which.
    held = [part for part, _reason in held_parts(case)]
    return case, held or [part for part in case.parts if part.words] or case.parts


def draft(
    store: Store, record: Record, scope: Scope, seconds: float, who: str, now: float, reach: Reach = HERE
) -> Waiver:
    """The waiver that `grant` would store. Raises an error that says why a scope is not on offer."""
    if scope not in SCOPES:
        raise UserError(say("the scope must be call, command, tool, effect or branch"))
    if not 0 < seconds <= MAX_SECONDS:
        raise UserError(say("a waiver lasts 24 hours at most"))
    call, shell = record.call, effects_of(record.call).kind == "shell"
    if scope == "command" and not shell:
        raise UserError(say("{tool} runs no command: waive this call or the whole tool", tool=call.tool))
    if scope == "call" and reach != HERE:
        raise UserError(say("an exact call has one agent and one folder: choose a wider scope"))
    case, parts = waiting_parts(store, record)
    for part in parts:
        if part.unjudged:
            raise UserError(say("{reason}, so it can only be approved", reason=part.park_reason))
    effects = case.effects_of(*parts)
    if scope == "effect" and "unknown" in effects:
        raise UserError(say("its effect is unknown, which could mean anything: teach the gate first"))
    identity = (os.urandom(4).hex(), call.tool, scope, call.vendor, record.workspace)
    waiver = Waiver(
        *identity, _covers(store, record, scope), record.summary, shell, record.id, who, now, now + seconds
    )
    return waiver._replace(effects=effects).widened(reach, storable(case.workspace.project))


def _covers(store: Store, record: Record, scope: Scope) -> object:
    """What a waiver of this scope keeps, to know the calls that it covers."""
    if scope == "branch":
        case, parts = waiting_parts(store, record)
        if pushes := [push for part in parts for push in pushed_branches(part, case.parts)]:
            mask = masked_json(record.call.input).mask
            if any(MASK in mask(word) for push in pushes for word in push):
                raise UserError(say("it holds a secret"))
            return pushes
        raise UserError(say("it is no plain push of a branch that the gate can name"))
    return (
        commands_of(store, record) if scope == "command" else record.fingerprint if scope == "call" else None
    )


def grant(
    store: Store,
    call_id: str,
    scope: Scope,
    seconds: float,
    who: str,
    now: float,
    reach: Reach = HERE,
    shown: Waiver | None = None,
) -> Waiver:
    """Approves a call that is still parked, and covers calls like it for `seconds`.

    It refuses if that would cover something other than the draft `shown`. All judging is done outside the
    write lock, as it can walk a whole tree.
    """
    store.require_writable()
    record = records.get(store, call_id)
    require_waivable(store, record, now)
    waiver = draft(store, record, scope, seconds, who, now, reach)
    if shown and (waiver.covers, waiver.effects) != (shown.covers, shown.effects):
        raise UserError(say("What this would cover has just changed: read it again."))
    with store.writing():
        require_open(store, records.get(store, call_id))
        waivers.add(store, waiver)
        body = {
            key: getattr(waiver, key)
            for key in ("vendor", "tool", "scope", "workspace", "covers", "effects", "project", "any_agent")
        }
        ledger.append(
            store, now, "waiver.granted", waiver.id, who, {**body, "call": call_id, "seconds": seconds}
        )
        note = say("Waiver {id}", id=waiver.id)
        # If the agent has stopped waiting meanwhile, the waiver is there for its retry.
        with contextlib.suppress(queue.TooLate):
            queue.settle(store, call_id, "waived", who, now, note, judged=True)
    return waiver._replace(
        uses=clear(store, record, lambda v: waiver.id in v.waivers, "waived", who, now, note)
    )


def commands_of(store: Store, record: Record) -> list[list[str]]:
    _case, parts = waiting_parts(store, record)
    mask = masked_json(record.call.input).mask
    for part in parts:
        if part.words and not part.name:
            raise UserError(
                say(
                    "with any arguments, {program} could run anything: waive this call or the whole tool",
                    program=mask(" ".join(part.words[: 2 if len(" ".join(part.words[:2])) < 30 else 1])),
                )
            )
    names = [list(name) for name in dict.fromkeys(part.name for part in parts) if name]
    if not names:
        raise UserError(say("no command of this line is what parks it: waive this call or the whole tool"))
    if any(MASK in mask(word) for name in names for word in name):
        raise UserError(say("the command starts with a secret: waive this call or the whole tool"))
    return names


def clear(
    store: Store,
    like: Record,
    covered: Callable[[Verdict], bool],
    state: queue.Settlement,
    who: str,
    now: float,
    note: str,
) -> int:
    """Lets those parked calls go whose verdict is now `covered`, and returns their number."""
    # A call that waits has had its turn with the guards.
    policy, cleared = load_policy(store)._replace(repeats=0, budget=0), 0
    for other in queue.parked(store, now):
        call = other.call
        if other.project != like.project:
            continue
        if not {"guard", "prompt"} & other.flags and covered(
            verdict := judge(call, effects_of(call), policy, store, now)
        ):
            with store.writing(), contextlib.suppress(queue.TooLate):
                if not {*verdict.waivers} <= {each.id for each in waivers.in_force(store, now)}:
                    continue  # One was revoked meanwhile.
                queue.settle(store, other.id, state, who, now, note, judged=True)
                journal.note_covered(store, other.id, verdict)
                count_use(store, verdict.waivers)
                cleared += 1
    return cleared
