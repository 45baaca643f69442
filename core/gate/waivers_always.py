"""The choice "always, in this workspace": a pass rule in the place of a waiver."""

from __future__ import annotations

import contextlib
import re
import shlex
from collections.abc import Sequence

from sofagent_tui.core.base.effects import ORDINARY
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.masked_json import masked_json
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.base.secrets import MASK
from sofagent_tui.core.calls.records import Record
from sofagent_tui.core.calls.waivers import Reach, Scope, whom
from sofagent_tui.core.gate import queue
from sofagent_tui.core.gate.waivers_grant import clear, draft, require_open, require_waivable, waiting_parts
from sofagent_tui.core.policy import Policy, judge, load_policy
from sofagent_tui.core.policy.describing import subject
from sofagent_tui.core.policy.saving import add_rules, as_rule
from sofagent_tui.core.store import Store
from sofagent_tui.core.vendors.offers import Written
from sofagent_tui.core.vendors.table import effects_of


def rule_for(store: Store, record: Record, scope: Scope, now: float) -> Written:
    """Raises an error that says why no rule can do what a waiver of this scope would."""
    # A rule speaks before the vendor's prompt.
    call, effects = record.call._replace(prompt=False), effects_of(record.call)
    if call.tool.endswith("*") or not (call.tool + record.workspace).isprintable():
        raise UserError(say("no rule can name this tool or workspace"))
    rule: Written = {"action": "pass", "vendor": call.vendor, "tool": call.tool}
    if scope == "command":
        rule["command"] = _one_or_more(draft(store, record, scope, 1, "", now).commands)
    elif scope == "call":
        rule |= _exactly(store, record, effects.kind)
    elif scope == "branch":
        raise UserError(say("a branch can be waived for a day at most"))
    given = draft(store, record, scope, 1, "", now).effects or ()
    if scope == "effect":
        del rule["tool"]
    # Like a waiver, the rule is to cover nothing graver than this call.
    if scope != "call":
        rule["effect"] = _one_or_more(sorted({*given, *ORDINARY}) if scope == "tool" else given)
    rule["workspace"] = record.workspace
    trial = _policy_with(store, rule)._replace(repeats=0, budget=0)
    if (verdict := judge(call, effects, trial, store, now)).state == "parked":
        raise UserError(say("with such a rule this call would still park: {reason}", reason=verdict.reason))
    return rule


def widened(rule: Written, reach: Reach, project: str) -> Written:
    """A rule for one vendor and workspace, made to reach further."""
    wider = dict(rule)
    if reach.any_agent:
        del wider["vendor"]
        # Each vendor has names of its own for its tools.
        if "command" in wider:
            del wider["tool"]
    if reach.project:
        del wider["workspace"]
        wider["project"] = project
    return wider


def sentence(written: Written) -> str:
    return say(
        "Saves a rule that never expires. For {tool} from {who}, it passes {what}.",
        tool=written.get("tool") or say("any tool"),
        who=whom(written.get("vendor"), written.get("workspace", ""), written.get("project")),
        what=subject(as_rule(written)),
    )


def pass_always(store: Store, record: Record, rule: Written, who: str, now: float) -> None:
    """Saves the rule, and approves this call and the other parked ones that it passes."""
    note = say("A rule was saved for it.")
    store.require_writable()
    require_waivable(store, record, now)
    with store.writing():
        require_open(store, record)
        add_rules(store, [rule], who, now)
        with contextlib.suppress(queue.TooLate):
            queue.settle(store, record.id, "approved", who, now, note, judged=True)
    clear(store, record, lambda verdict: verdict.state == "passed", "approved", who, now, note)


def _policy_with(store: Store, rule: Written) -> Policy:
    policy = load_policy(store)
    return policy._replace(rules=(*policy.rules, as_rule(rule)))


def _exactly(store: Store, record: Record, kind: str) -> Written:
    case, parts = waiting_parts(store, record)
    if kind == "files":
        short = (case.workspace.short(touch.path) for part in parts for touch in part.touches)
        paths = [re.sub(r"([*?[\\]| $)", r"\\\1", path if path[0] in "/~" else f"./{path}") for path in short]
        return {"path": _one_or_more(paths)}
    commands = [shlex.join(part.words) for part in parts if part.words]
    if not commands:
        raise UserError(say("a rule names commands or paths, and this call has neither"))
    mask = masked_json(record.call.input).mask
    if any(MASK in mask(text) for text in (*commands, *(word for part in parts for word in part.words))):
        raise UserError(say("it holds a secret"))
    return {"command": _one_or_more(commands), "exact": True}


def _one_or_more(texts: Sequence[str]) -> str | list[str]:
    distinct = list(dict.fromkeys(texts))
    return distinct[0] if len(distinct) == 1 else distinct
