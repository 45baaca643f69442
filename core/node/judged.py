"""What the policy makes of a stored call, in the words that the panel shows."""

import shlex

from sofagent_tui.core.base.effects import ORDINARY, effect_phrase, gravity
from sofagent_tui.core.base.secrets import MASK, mask
from sofagent_tui.core.node.values import Consequence, Record, Teachable
from sofagent_tui.core.policy import load_policy
from sofagent_tui.core.policy.case import Case
from sofagent_tui.core.policy.pushes import push_in_words
from sofagent_tui.core.policy.replaying import described
from sofagent_tui.core.store import Store

_MOST = 8


def consequences(store: Store, record: Record) -> tuple[list[Consequence], Teachable | None]:
    """What a call would do, the gravest first, and what the operator could teach the gate about it."""
    effects = described(record)
    try:
        case = Case(record.call, effects, load_policy(store), store.home)
    except ValueError:
        return [], None
    found = []
    for part in case.parts:
        # The repository has moved on since a call that is over, so its commits are not counted again.
        counted = record.state == "parked" and push_in_words(part)
        findings = case.findings(part)
        detailed = {effect for effect, words in findings if words != effect_phrase(effect)}
        for effect, words in findings:
            if effect in detailed and words == effect_phrase(effect):
                continue
            found.append(Consequence(effect, counted if counted and effect in part.effects else words))
    found = sorted(dict.fromkeys(found), key=lambda each: -gravity([each.effect]))
    grave = [each for each in found if each.effect not in ORDINARY]
    return (grave or [each for each in found if each.effect != "read"] or found)[:_MOST], _teachable(
        record, case, effects.kind
    )


def _teachable(record: Record, case: Case, kind: str) -> Teachable | None:
    if kind == "other":
        return None if record.call.tool.endswith("*") else Teachable("tools", record.call.tool)
    held = [part for part in case.parts if part.invoked and case.objection(part)]
    for part in sorted(held, key=lambda part: "unknown" not in part.effects):
        name = " ".join(part.invoked)
        if shlex.join(part.invoked) == name and MASK not in mask(name):
            return Teachable("programs", name)
    return None
