"""Rules that would have saved prompts, drawn from what the operator approved and never denied."""

import json
import re
import shlex
import zlib
from collections import Counter
from typing import NamedTuple

from sofagent_tui.core.base.secrets import MASK, mask
from sofagent_tui.core.calls import queries, records
from sofagent_tui.core.calls.records import Record
from sofagent_tui.core.gate.halt import halt_reason
from sofagent_tui.core.policy import Policy
from sofagent_tui.core.policy.case import Case
from sofagent_tui.core.policy.parts import Part
from sofagent_tui.core.policy.replaying import described
from sofagent_tui.core.policy.saving import as_rule, is_among
from sofagent_tui.core.store import Store
from sofagent_tui.core.vendors.offers import Written

FEWEST = 2
"""One approval is no habit."""


class Suggestion(NamedTuple):
    id: str
    rule: Written
    prompts: int
    """How many approved calls this rule alone would have passed."""


class Habits:
    """Finds the operator's habits under one policy.

    A panel asks about every parked call that it shows, so each decided call is judged only once.
    """

    def __init__(self, store: Store, policy: Policy) -> None:
        self._store, self.policy = store, policy
        self._rules: dict[str, str | None] = {}
        """For each approved call, as JSON, the rule that would have passed it."""
        self._subjects: dict[str, set[str]] = {}
        """For each denied call, its commands, files and tools."""

    def suggestions(self, since: float, like: Record | None = None) -> list[Suggestion]:
        """The rules that would have saved the most prompts first.

        With `like`, only the one that passes that call.
        """
        wanted = like and self._rule_text(like)
        if like and not wanted:
            return []
        word = _telling_word(json.loads(wanted), like) if like and wanted else ""
        rules = map(self._rule_of_approved, queries.approved_as_asked(self._store, since, word))
        counts = Counter(rule for rule in rules if rule and wanted in (None, rule))
        found = [
            Suggestion(f"{zlib.crc32(text.encode()):08x}", json.loads(text), n)
            for text, n in counts.most_common()
            if n >= FEWEST
        ]
        found = [each for each in found if not is_among(each.rule, self.policy.rules)]
        denials = queries.denied_by_a_person(self._store) if found else []
        denied = {subject for call_id in denials for subject in self._subjects_of_denied(call_id)}
        return [each for each in found if _subject(each.rule) not in denied]

    def _rule_text(self, record: Record | None) -> str | None:
        rule = record and _rule_for(record, self.policy, self._store)
        return json.dumps(rule) if rule else None

    def _rule_of_approved(self, call_id: str) -> str | None:
        if call_id not in self._rules:
            self._rules[call_id] = self._rule_text(records.find(self._store, call_id))
        return self._rules[call_id]

    def _subjects_of_denied(self, call_id: str) -> set[str]:
        if call_id not in self._subjects:
            record, subjects = records.find(self._store, call_id), set()
            if record and record.note != halt_reason() and (case := _case(record, self.policy, self._store)):
                subjects = {_subject(_conditions(record, case, part)) for part in case.parts}
            self._subjects[call_id] = subjects
        return self._subjects[call_id]


def _rule_for(record: Record, policy: Policy, store: Store) -> Written | None:
    """The one narrow rule that would pass a call which parks today, if there is such a rule."""
    if record.call.escalation or "guard" in record.flags or not (case := _case(record, policy, store)):
        return None
    held = [part for part in case.parts if case.objection(part)]
    effects = case.effects_of(*held)
    subjects = [_conditions(record, case, part) for part in held]
    if not held or "destroy" in effects or not subjects[0] or any(each != subjects[0] for each in subjects):
        return None
    rule = {"action": "pass", **subjects[0], "project": case.workspace.project}
    # Without this, the rule for a push would pass a forced one too.
    rule["effect"] = effects[0] if len(effects) == 1 else list(effects)
    trial = _case(record, policy._replace(rules=(*policy.rules, as_rule(rule))), store)
    return rule if trial and not trial.refusal() and not any(map(trial.objection, trial.parts)) else None


def _conditions(record: Record, case: Case, part: Part) -> Written:
    """How a rule names a part: by its command, by its one file, or by its tool. Empty if it cannot."""
    kind, tool = described(record).kind, record.call.tool
    if kind == "shell":
        conditions = {"command": shlex.join(part.name)} if part.name else {}
    elif kind == "files":
        paths = {case.workspace.short(touch.path) for touch in part.touches}
        plain = [path for path in paths if re.fullmatch(r"[\w~/.@+-]+", path)] if len(paths) == 1 else []
        conditions = (
            {"tool": tool, "path": plain[0] if plain[0][0] in "/~" else f"./{plain[0]}"} if plain else {}
        )
    else:
        conditions = {"tool": tool}
    sound = all(
        text.isprintable() and "*" not in text and MASK not in mask(text) for text in conditions.values()
    )
    return conditions if sound else {}


def _telling_word(rule: Written, like: Record) -> str:
    """A word of the rule that its call spells out. Only calls with that word are worth judging."""
    words = re.findall(r"\w+", str(rule.get("command") or rule.get("path") or ""), re.ASCII)
    return words[-1] if words and words[-1] in json.dumps(like.call.input) else ""


def _subject(rule: Written) -> str:
    return str(rule.get("command") or rule.get("path") or rule.get("tool"))


def _case(record: Record, policy: Policy, store: Store) -> Case | None:
    try:
        return Case(record.call, described(record), policy, store.home)
    except ValueError:
        return None
