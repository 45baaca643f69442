"""The order of judgement: refused, guards, passed, waived, else parked. A halt comes before, in the flow."""

from __future__ import annotations

from sofagent_tui.core.base.effects import gravity
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.policy.case import Case
from sofagent_tui.core.policy.choices import Policy
from sofagent_tui.core.policy.guards import tripped
from sofagent_tui.core.policy.parts import Part
from sofagent_tui.core.store import Store, storable
from sofagent_tui.core.vendors.call import Call, Effects, Verdict, checksum, fingerprint


def judge(call: Call, effects: Effects, policy: Policy, store: Store, now: float) -> Verdict:
    """What the policy makes of a call. It writes nothing."""
    try:
        case = Case(call, effects, policy, store.home)
    except ValueError:
        return Verdict(
            "passed" if policy.profile == "watch" else "parked",
            say("it names a path that cannot be resolved"),
            effects=("unknown",),
        )
    verdict = _verdict(case, call, effects, policy, store, now)
    return verdict._replace(
        reads=case.paths("read", "search", "find"),
        writes=case.paths("write", "remove"),
        effects=case.effects_of(*case.parts),
    )


def held_parts(case: Case, call: Call, effects: Effects) -> list[tuple[Part, str]]:
    """The parts that need a person or a waiver, and why."""
    held = [(part, reason) for part in case.parts if (reason := case.objection(part))]
    if held or not call.prompt or _grants(case, effects):
        return held
    # The vendor does not say which part it minds, so every command needs its own answer.
    reason = say("The agent's own rules ask about this.")
    return [(part, reason) for part in [part for part in case.parts if part.words] or case.parts]


def _verdict(case: Case, call: Call, effects: Effects, policy: Policy, store: Store, now: float) -> Verdict:
    if reason := case.refusal():
        return Verdict("refused", reason)
    watching = policy.profile == "watch"
    if call.escalation and not watching:
        return Verdict("parked", say("the agent asks to leave its sandbox, which always needs a person"))
    if policy.broken:
        return Verdict(
            "parked", say("nothing passes while the settings are broken: {cause}", cause=policy.broken)
        )
    workspace = storable(case.workspace.folder)
    if not watching and (reason := tripped(call, checksum(call, effects), workspace, policy, store, now)):
        return Verdict("parked", reason, guard=True)
    if not (held := held_parts(case, call, effects)):
        return Verdict("passed", _why_passed(case, effects), grants=_grants(case, effects))

    from sofagent_tui.core.policy.covering import covers, waivers_for

    waivers = waivers_for(call, case, store, now)
    same, used = fingerprint(call, effects), {}
    for part, reason in held:
        if not (waiver := next((each for each in waivers if covers(each, case, part, same)), None)):
            return Verdict("parked", reason)
        used[waiver.id] = waiver
    first = next(iter(used.values()))
    return Verdict("waived", say("a waiver covers {what}", what=first.label), tuple(used))


def _grants(case: Case, effects: Effects) -> bool:
    """Whether a call that passed may skip the vendor's prompt too."""
    return effects.kind == "files" and bool(effects.writes) or any(map(case.passing, case.parts))


def _why_passed(case: Case, effects: Effects) -> str:
    if rule := next(filter(None, map(case.passing, case.parts)), None):
        return say("your rule on line {line} passes it", line=rule.line)
    if effects.kind == "inert":
        return say("it has no effect of its own")
    findings = [finding for part in case.parts for finding in case.findings(part)]
    if findings and (case.policy.profile != "strict" or case.policy.actions):
        return say("it {does}", does=max(findings, key=lambda each: gravity(each[:1]))[1])
    return (
        say("it edits inside the workspace") if effects.writes else say("it only reads inside the workspace")
    )
