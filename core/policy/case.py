"""One call under the policy: its parts, their effects, and what stands against each.

Waivers and guards come after.
"""

import os

from sofagent_tui.core.base.effects import ORDINARY, Effect, effect_phrase, gravity, in_order
from sofagent_tui.core.base.i18n import Phrase, say
from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.policy.choices import Policy
from sofagent_tui.core.policy.knowledge import closed_pages
from sofagent_tui.core.policy.matching import CallRules
from sofagent_tui.core.policy.parts import Access, Part, Touch
from sofagent_tui.core.policy.places import Finding, Places
from sofagent_tui.core.policy.protected import Protected
from sofagent_tui.core.policy.reasons import excerpt, unproven
from sofagent_tui.core.policy.rules import Rule
from sofagent_tui.core.policy.taking_apart import parts_of_call, with_searched
from sofagent_tui.core.policy.workspace import Workspace
from sofagent_tui.core.vendors.call import Call, Effects

_MAX_PATHS = 200
_KEEP_CONTENT = (("chmod",), ("chown",), ("chgrp",), ("touch",), ("mkdir",), ("rmdir",))


class Case:
    def __init__(self, call: Call, effects: Effects, policy: Policy, own: Home) -> None:
        """Takes the call apart. Raises `ValueError` for a path that no file can have."""
        self.policy, self.workspace = policy, Workspace(call.cwd)
        self._protected = Protected(own, self.workspace)
        self._places = Places(self.workspace, self._protected, call.vendor)
        self._rules = CallRules(policy.rules, call, self.workspace)
        whole, stops = (
            parts_of_call(call, effects, policy, self.workspace, self._protected),
            self._rules.path_stops(),
        )
        self.parts = [more for part in whole for more in with_searched(part, self.workspace, stops)]
        self._closed = closed_pages(
            self.workspace.folder, [touch for part in self.parts for touch in part.touches]
        )
        self._findings: dict[Part, list[Finding]] = {}

    def findings(self, part: Part) -> list[Finding]:
        """Each effect of a part and of what it runs in turn, with what it does in words.

        The gravest is first.
        """
        if part not in self._findings:
            found = [finding for each in part.with_inner() for finding in self._own_findings(each)]
            self._findings[part] = sorted(dict.fromkeys(found), key=lambda each: -gravity(each[:1]))
        return self._findings[part]

    def effects_of(self, *parts: Part) -> tuple[Effect, ...]:
        return in_order(effect for part in parts for effect, _words in self.findings(part))

    def refusal(self) -> str | None:
        """Why no approval can let this call run, if that is so."""
        built_in = next(filter(None, map(self._built_in_refusal, self.parts)), None)
        return built_in or next(filter(None, map(self.refusal_of, self.parts)), None)

    def refusal_of(self, part: Part) -> str | None:
        if reason := self._built_in_refusal(part):
            return reason
        if rule := self._rules.stopping("refuse", part, self.effects_of(part)):
            return _because(say("your rule on line {line} refuses it", line=rule.line), rule)
        for effect, words in self.findings(part):
            if self.policy.actions.get(effect) == "refuse":
                return say("your settings refuse the effect {effect}: it {does}", effect=effect, does=words)
        return None

    def objection(self, part: Part) -> str | None:
        """Why a part does not pass."""
        if rule := self._rules.stopping("park", part, self.effects_of(part)):
            return _because(say("your rule on line {line} parks it", line=rule.line), rule)
        if self.policy.profile != "watch" and (part.unwaivable or part.unjudged):
            return part.park_reason
        if self._rules.passing(part, self.effects_of(part)):
            return None
        for effect, words in self.findings(part):
            chosen = effect in self.policy.actions or self.policy.profile != "strict"
            if chosen and self.policy.action_for(effect) != "pass":
                return _sentence(part, effect, words)
        return self._strict_objection(part) if self.policy.profile == "strict" else None

    def passing(self, part: Part) -> Rule | None:
        """The operator's rule by which a part passes."""
        if rule := self._rules.passing(part, self.effects_of(part)):
            return rule
        if part.park_reason or any(map(self._against, part.touches)):
            return None
        return next(filter(None, map(self._rules.taking_in, part.touches)), None)

    def paths(self, *hows: Access) -> tuple[str, ...]:
        """The real paths that the call touches in these ways."""
        found = (touch for part in self.parts for touch in part.touches if touch.how in hows)
        # Some of what a command might read is no file at all, such as a branch.
        real = (
            touch.path for touch in found if touch.how in ("write", "remove") or os.path.lexists(touch.path)
        )
        return tuple(dict.fromkeys(real))[:_MAX_PATHS]

    def _built_in_refusal(self, part: Part) -> str | None:
        own = (each.refusal for each in part.with_inner())
        return next(filter(None, (*own, *map(self._protected.refusal, part.touches))), None)

    def _strict_objection(self, part: Part) -> str | None:
        """Under `strict`, a part passes if it provably stays in the workspace, or the operator passes its
        effects."""
        findings = self.findings(part)
        if all(self.policy.actions.get(effect) == "pass" for effect in self.effects_of(part)):
            return None
        is_grave = findings and findings[0][0] not in ORDINARY | {"unknown"}
        if part.park_reason and is_grave and (part.words or part.does):
            return _sentence(part, *findings[0])
        if part.park_reason and findings and part.words:
            return _in_plain_words(part.park_reason, *findings[0])
        return part.park_reason or next(filter(None, map(self._against, part.touches)), None)

    def _against(self, touch: Touch) -> str | None:
        """Why a path is not inside the workspace, as `strict` sees it."""
        reason = self.workspace.objection(touch) or self._closed.get(touch.path)
        if reason and (self._rules.taking_in(touch) or self._places.is_housekeeping(touch)):
            return None
        return reason

    def _own_findings(self, part: Part) -> list[Finding]:
        effects: tuple[Effect, ...] = part.effects or (("unknown",) if part.park_reason else ("read",))
        if not part.effects and part.park_reason:
            found: list[Finding] = [("unknown", effect_phrase("unknown"))]
        else:
            found = [(effect, part.does or effect_phrase(effect)) for effect in effects]
        for touch in part.touches:
            if finding := self._touch_finding(part, touch):
                found.insert(0 if finding[0] == "edit" and not part.does else len(found), finding)
        # A command that edits, and names no file, edits its own folder.
        names_files = any(touch.how in ("write", "remove") for touch in part.touches)
        if "edit" in effects and part.folder and not names_files and not self._places.is_near(part.folder):
            found.append(
                (
                    "machine",
                    say("changes {path}, outside the project", path=self.workspace.short(part.folder)),
                )
            )
        return [finding for finding in found if finding[0] != "read"] or found

    def _touch_finding(self, part: Part, touch: Touch) -> Finding | None:
        finding = self._places.finding(touch)
        path = self.workspace.short(touch.path)
        if touch.path in self._closed:
            finding = (
                "secret",
                say("reads {path}, which the active workflow keeps from its agents", path=path),
            )
        elif touch.how == "find" and any(each.file_filter.only for each in part.touches):
            # A search that picks its files by name means to read this one.
            finding = self._places.finding(touch._replace(how="read"))
        elif finding and finding[0] == "edit" and (lost := self._lost_by(part, touch)):
            finding = (
                "discard",
                say(
                    "removes or overwrites {path}, which no checkpoint holds", path=self.workspace.short(lost)
                ),
            )
        if finding and self._rules.taking_in(touch):
            return ("edit", say("changes {path}", path=path)) if touch.how in ("write", "remove") else None
        return finding

    def _lost_by(self, part: Part, touch: Touch) -> str | None:
        """A file of the project that a change would lose for good. `strict` does not lean on checkpoints."""
        keeps_content = (
            part.invoked[:1] in _KEEP_CONTENT or part.invoked[:1] == ("mv",) and touch.how == "remove"
        )
        # Removing a link leaves the file to which it leads.
        if (
            self.policy.profile == "strict"
            or keeps_content
            or touch.how == "remove"
            and os.path.islink(touch.spelt)
        ):
            return None
        # A formatter that is given a folder only tidies the sources in it.
        if touch.how == "write" and {"--write", "--in-place"} & set(part.words) and os.path.isdir(touch.path):
            return None
        if not (os.path.lexists(touch.path) and (root := self._places.checkout_of(touch.path))):
            return None
        from sofagent_tui.core.policy.unsaved import first_unsaved

        try:
            return first_unsaved(touch.path, root, touch.how == "remove", self.policy)
        except EXPECTED:
            return touch.path


def _sentence(part: Part, effect: Effect, words: str) -> str:
    """Why a part with this effect parks."""
    if effect == "unknown" and part.park_reason and not (part.words or part.does):
        return part.park_reason
    if not part.words:
        return say("it {does}", does=words)
    if effect == "unknown" and part.words[0].startswith("…"):
        return say("it runs a command that is known only once the line runs")
    return say("{command} {does}", command=excerpt(" ".join(part.name or part.words[:1])), does=words)


def _in_plain_words(reason: str, effect: Effect, words: str) -> str:
    """Puts what a command does in the place of "is not known to be read-only", where that is known."""
    command = reason.values.get("command") if isinstance(reason, Phrase) else None
    if effect == "read" or reason != unproven(command):
        return reason
    if effect == "edit":
        return say("{command} {does}, and under strict a command may only read", command=command, does=words)
    return say("{command} {does}", command=command, does=words)


def _because(reason: str, rule: Rule) -> str:
    return say("{reason}: {why}", reason=reason, why=rule.reason) if rule.reason else reason
