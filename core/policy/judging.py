"""The order of judgement: refused, guards, passed, waived, else parked. A halt comes before, in the flow."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sofagent_tui.core.base.effects import gravity
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.calls.queries import has_waivers
from sofagent_tui.core.calls.summaries import without_contents
from sofagent_tui.core.policy.case import Case
from sofagent_tui.core.policy.choices import Policy
from sofagent_tui.core.policy.granting import at_prompt, grants
from sofagent_tui.core.policy.guards import tripped
from sofagent_tui.core.policy.parts import Part
from sofagent_tui.core.policy.reasons import masked_reason
from sofagent_tui.core.store import Store, storable
from sofagent_tui.core.vendors.call import Call, Effects, Verdict, checksum, fingerprint

if TYPE_CHECKING:
    from sofagent_tui.core.calls.waivers import Waiver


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
        reason=masked_reason(verdict.reason, without_contents(call, effects)),
        reads=case.paths("read", "search", "find"),
        writes=case.paths("write", "remove"),
        effects=case.effects_of(*case.parts),
    )


def held_parts(case: Case) -> list[tuple[Part, str]]:
    """The parts that need a person or a waiver, and why."""
    return [(part, reason) for part in case.parts if (reason := case.objection(part))]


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
    held = held_parts(case)
    # A call that passes needs a waiver only for the vendor's own prompt.
    waivers = _waivers(case, call, effects, store, now) if held or call.vendor_asks else {}
    if uncovered := [(part, reason) for part, reason in held if part not in waivers]:
        # The agent's own dialog shows this one reason, so it is that of the gravest part.
        return Verdict("parked", max(uncovered, key=lambda each: _weight(case, each[0]))[1])
    if call.prompt:
        return at_prompt(call, policy)
    granted = bool(held or call.vendor_asks) and grants(case, call, waivers.__contains__)
    if not held:
        return Verdict("passed", _why_passed(case, effects), grants=granted)
    used = {waivers[part].id: waivers[part] for part, _reason in held}
    first = next(iter(used.values()))
    return Verdict("waived", say("a waiver covers {what}", what=first.label), tuple(used), granted)


def _weight(case: Case, part: Part) -> tuple[int, bool]:
    """Of two parts that are as grave, the one whose effect is known says more."""
    effects = case.effects_of(part)
    return gravity(effects), "unknown" not in effects


def _waivers(case: Case, call: Call, effects: Effects, store: Store, now: float) -> dict[Part, Waiver]:
    """The first waiver that covers each part, where one does."""
    if not has_waivers(store, now):
        return {}
    from sofagent_tui.core.policy.covering import covers, waivers_for

    newest_first, same = waivers_for(call, case, store, now)[::-1], fingerprint(call, effects)
    return {part: each for each in newest_first for part in case.parts if covers(each, case, part, same)}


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
