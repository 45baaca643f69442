"""What the gate would do with a call, and with each of its parts.

It writes nothing, and leaves the guards out.
"""

import shlex
from typing import NamedTuple

from sofagent_tui.core.base.effects import Effect
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.masked_json import Masked
from sofagent_tui.core.calls.summaries import without_contents
from sofagent_tui.core.policy.case import Case
from sofagent_tui.core.policy.choices import Policy
from sofagent_tui.core.policy.covering import covers, waivers_for
from sofagent_tui.core.policy.judging import judge
from sofagent_tui.core.policy.parts import Part
from sofagent_tui.core.policy.reasons import masked_reason
from sofagent_tui.core.store import Store
from sofagent_tui.core.vendors.call import Call, CallState, fingerprint
from sofagent_tui.core.vendors.table import effects_of


class Explained(NamedTuple):
    """The verdict on a call, or on one of its parts."""

    text: str
    effects: tuple[Effect, ...]
    state: CallState
    reason: str
    parts: "tuple[Explained, ...]" = ()


def explain(call: Call, policy: Policy, store: Store, now: float) -> Explained:
    described, policy = effects_of(call), policy._replace(repeats=0, budget=0)
    verdict = judge(call, described, policy, store, now)
    shown = without_contents(call, described)
    whole = Explained(
        shown.mask(described.command or call.tool), verdict.effects, verdict.state, verdict.reason
    )
    try:
        case = Case(call, described, policy, store.home)
    except ValueError:
        return whole
    waivers, same = waivers_for(call, case, store, now), fingerprint(call, described)

    def explained(part: Part) -> Explained:
        state: CallState = "refused"
        if not (reason := case.refusal_of(part)):
            state, reason = "parked", case.objection(part)
            if policy.broken:
                reason = say("nothing passes while the settings are broken: {cause}", cause=policy.broken)
            elif reason is None and (rule := case.passing(part)):
                state, reason = "passed", say("your rule on line {line} passes it", line=rule.line)
            elif reason is None:
                state, reason = "passed", say("it {does}", does=case.findings(part)[0][1])
            elif waiver := next((each for each in waivers if covers(each, case, part, same)), None):
                state, reason = "waived", say("a waiver covers {what}", what=waiver.label)
        text = _text(part, case, shown) or whole.text
        return Explained(text, case.effects_of(part), state, masked_reason(reason, shown))

    # A note of ours about the line is no part to its reader, unless it is what stops the line.
    parts = ((part, explained(part)) for part in case.parts)
    return whole._replace(
        parts=tuple(each for part, each in parts if _text(part, case, shown) or each.state != "passed")
    )


def _text(part: Part, case: Case, shown: Masked) -> str:
    """A part as its reader knows it: its command, or else its paths."""
    if words := part.words or next(iter(part.layers), ()):
        # Word by word first, as quoting would change how a secret is spelt.
        return shown.mask(shlex.join(map(shown.mask, words)))
    return shown.mask(
        " ".join(case.workspace.short(touch.path) for touch in part.touches if touch.how != "find")
    )
