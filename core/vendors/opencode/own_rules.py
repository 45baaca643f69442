"""OpenCode's `permission` rules, offered as rules of ours.

Among its rules the last that matches wins, and among ours the strictest. So a rule that a later one overrides
is left out, and a deny to which a later one makes an exception only parks.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from sofagent_tui.core.base.fields import inner
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.vendors.installing.document import Document
from sofagent_tui.core.vendors.offers import Offer, Reach, Source, is_open_ended, literal, one_or_all
from sofagent_tui.core.vendors.opencode.adapter import common_name
from sofagent_tui.core.vendors.opencode.installer import OpenCode
from sofagent_tui.core.vendors.opencode.settings import settings_files

_ACTIONS = {"allow": "pass", "ask": "park", "deny": "refuse"}
_EDITS = ["edit", "write", "apply_patch"]
_OUTSIDE = "external_directory"
_LEFT_TO_THE_GATE = ("bash", "edit", "read", "grep", "glob", "lsp", _OUTSIDE)
"""OpenCode allows nearly all by default. Imported, such a rule would leave nobody to ask."""
_GUARDED = (".git", ".opencode")


class _Rule(NamedTuple):
    source: Source
    permission: str
    pattern: str
    decision: str

    @property
    def original(self) -> str:
        return f"{self.decision}: {self.permission} {self.pattern}".removesuffix(" *")

    def covers(self, other: _Rule) -> bool:
        """Whether it matches every call that the other does."""
        return _matches(other.permission, self.permission) and _matches(other.pattern, self.pattern)

    def meets(self, other: _Rule) -> bool:
        """Whether one call might match both."""
        return _may_meet(self.permission, other.permission) and _may_meet(self.pattern, other.pattern)


def offers(places: Places) -> Iterator[Offer]:
    rules: list[_Rule] = []
    of_agents: list[_Rule] = []
    servers: list[str] = []
    for file in settings_files(OpenCode(places)):
        local = file.parent in (places.repo, places.repo / ".opencode") and places.repo != places.user_home
        source, settings = Source("opencode", file, places.repo if local else None), Document(file).get()
        rules += _rules(source, settings)
        agents = inner(settings, "agent")
        of_agents += (rule for name in agents for rule in _rules(source, inner(agents, name)))
        servers += inner(settings, "mcp")
    editable = all(rule.decision == "allow" for rule in rules if _matches("edit", rule.permission))
    for number, rule in enumerate(rules):
        # A repository's file may tighten the user's own rules, but never loosen them.
        later = [
            each
            for each in rules[number + 1 :]
            if rule.decision == "allow" or rule.source.repo or not each.source.repo
        ]
        excepted = any(each.decision == "allow" and each.meets(rule) for each in (*later, *of_agents))
        if any(each.covers(rule) for each in later):
            why_not = say("{agent} does not follow this rule", agent="OpenCode")
            yield rule.source.skip(rule.original, why_not)
        elif rule.pattern == "*" and rule.decision != "allow" and excepted:
            why_not = say("other rules make exceptions to it, so it is left to {agent}", agent="OpenCode")
            yield rule.source.skip(rule.original, why_not)
        else:
            action = "park" if excepted and rule.decision == "deny" else _ACTIONS[rule.decision]
            yield from _translated(rule, action, servers, editable)


def _rules(source: Source, settings: dict[str, Any]) -> Iterator[_Rule]:
    """In OpenCode's order: the older `tools`, and then `permission`."""
    for tool, allowed in inner(settings, "tools").items():
        if allowed is False:
            yield _Rule(source, "edit" if tool in ("write", "patch") else tool, "*", "deny")
    for permission, patterns in _by_pattern(settings.get("permission", {})).items():
        for pattern, decision in _by_pattern(patterns).items():
            if not isinstance(decision, str) or decision not in _ACTIONS:
                message = say("'{key}' must be allow, ask or deny", key=f"permission.{permission}")
                raise FileError(source.file, message)
            yield _Rule(source, permission, re.sub(r"^\$HOME\b", "~", pattern), decision)


def _by_pattern(value: object) -> dict[str, object]:
    return value if isinstance(value, dict) else {"*": value}


def _translated(rule: _Rule, action: str, servers: list[str], editable: bool) -> Iterator[Offer]:
    source, permission, pattern, _decision = rule
    tools = _EDITS if permission == "edit" else [common_name(permission, servers)]
    cannot = say("our rules cannot spell its conditions")
    is_whole = pattern == "*"
    if is_whole and action == "pass" and any(_matches(each, permission) for each in _LEFT_TO_THE_GATE):
        why_not = say("it leaves a whole tool to the gate, which must then go on asking")
        yield source.skip(rule.original, why_not)
    elif permission == _OUTSIDE:
        yield from _outside(rule, action, editable)
    elif permission in ("doom_loop", "list", "plan_enter"):
        yield source.skip(rule.original, cannot)
    elif re.search(r"\*.|\?", tools[0]):
        yield source.inexact(rule.original, action, cannot, Reach([f"{_start(tools[0])}*"]))
    elif is_whole:
        yield source.offer(rule.original, action, tool=one_or_all(tools))
    elif permission == "bash":
        yield _command(rule, action)
    elif permission in ("read", "edit") and (path := _path(pattern)):
        yield source.offer(rule.original, action, tool=one_or_all(tools), path=path)
    else:
        yield source.inexact(rule.original, action, cannot, Reach(tools))


def _command(rule: _Rule, action: str) -> Offer:
    if action != "pass" and is_open_ended(rule.pattern):
        return rule.source.offer(rule.original, action, tool="bash", command=rule.pattern)
    # `git status*` matches more than these words, which matters only where matching less is not safe.
    command = re.sub(r" ?\*$" if action == "pass" else r" \*$", "", rule.pattern)
    if command and not re.search(r"[*?$`<>|;&'\"\\]", command):
        return rule.source.offer(
            rule.original, action, tool="bash", command=command, exact=command == rule.pattern
        )
    why_not = say("it has a wildcard inside, or is more than one plain command")
    return rule.source.inexact(rule.original, action, why_not, Reach(["bash"], _start(rule.pattern)))


def _path(pattern: str) -> str | None:
    """A pattern for paths in the repository, in which `*` also matches slashes, as one of ours."""
    found = re.fullmatch(r"(?![/~]|\.\.?/)((?:[^*?/]+/)*)(\**)([^/?]*)", pattern)
    if not found or "*" in found[3].removesuffix("*"):
        return None
    folder, stars, name = found.groups()
    name = literal(name.removesuffix("*")) + "*" * name.endswith("*")
    return f"./{literal(folder)}{'**/*' if stars else ''}{name}"


def _outside(rule: _Rule, action: str, editable: bool) -> Iterator[Offer]:
    source, found = rule.source, re.fullmatch(r"([/~][^*?]*)/\*+", rule.pattern)
    if not found:
        yield source.skip(rule.original, say("our rules cannot spell its conditions"))
    elif action == "pass":
        yield from source.folder(rule.original, found[1], editable, _GUARDED)
    else:
        yield source.offer(rule.original, action, path=literal(found[1]))


def _matches(text: str, pattern: str) -> bool:
    """As OpenCode matches: only `*` and `?` are special, and a final ` *` may match nothing."""
    plain = pattern.replace("[", "[[]")
    return fnmatchcase(text, plain) or plain.endswith(" *") and fnmatchcase(text, plain[:-2])


def _may_meet(one: str, other: str) -> bool:
    """Whether some text might match both patterns, as far as their starts and ends tell."""
    if _matches(one, other) or _matches(other, one):
        return True
    starts, ends = sorted(map(_start, (one, other))), sorted(_start(each[::-1]) for each in (one, other))
    wild = one != _start(one) and other != _start(other)
    return wild and starts[1].startswith(starts[0]) and ends[1].startswith(ends[0])


def _start(pattern: str) -> str:
    return re.split(r"[*?]", pattern)[0]
