"""The operator's rules, held against the parts of one call."""

import os
from collections.abc import Callable, Collection

from sofagent_tui.core.base.effects import ORDINARY, Effect
from sofagent_tui.core.policy.parts import Part, Touch
from sofagent_tui.core.policy.rules import Action, Rule
from sofagent_tui.core.policy.workspace import Workspace
from sofagent_tui.core.vendors.call import Call


class CallRules:
    """The rules for one call's vendor and tool."""

    def __init__(self, rules: tuple[Rule, ...], call: Call, workspace: Workspace) -> None:
        self._workspace = workspace
        self._rules = [rule for rule in rules if rule.applies(call)]
        self._passing = [r for r in self._rules if r.action == "pass" and r.holds_in(workspace.folder)]
        self._matchers: dict[tuple[int, str], Callable[[str], bool]] = {}

    def path_stops(self) -> list[Callable[[str], bool]]:
        """For each rule that stops paths in this workspace, whether a path is one of them."""
        here = self._workspace.folder
        stopping = (rule for rule in self._rules if rule.paths and rule.action != "pass")
        return [self._matcher(rule, here) for rule in stopping if rule.holds_in(here)]

    def stopping(self, action: Action, part: Part, effects: Collection[Effect]) -> Rule | None:
        """The rule that parks or refuses a part, or anything that the part runs in turn."""
        for rule in self._rules:
            if rule.action != action or rule.effects and set(rule.effects).isdisjoint(effects):
                continue
            if any(self._stops(rule, each) for each in part.with_inner()):
                return rule
        return None

    def passing(self, part: Part, effects: Collection[Effect]) -> Rule | None:
        """The rule that passes a part as a whole."""
        for rule in self._passing:
            if rule.effects and not _only(effects, rule.effects):
                continue
            if rule.domains and not _reaches_only(rule, part, effects):
                continue
            if rule.commands and not rule.leads(part.words):
                continue
            if not rule.paths:
                return rule
            narrowed = rule.commands or rule.effects or rule.domains
            if narrowed and part.touches and all(self._holds(rule, touch) for touch in part.touches):
                return rule
        return None

    def taking_in(self, touch: Touch) -> Rule | None:
        """The rule about paths alone that takes one into the workspace.

        It says nothing of what runs on it.
        """
        plain = (r for r in self._passing if r.paths and not (r.commands or r.effects or r.domains))
        return next((rule for rule in plain if self._holds(rule, touch)), None)

    def _stops(self, rule: Rule, part: Part) -> bool:
        if rule.commands and not any(map(rule.catches, part.layers)):
            return False
        if rule.domains and not any(map(rule.names_domain, part.domains)):
            return False
        # A call that reaches into the rule's project from outside is stopped too.
        folders = [self._workspace.folder]
        if rule.workspaces or rule.projects:
            folders += filter(None, [part.folder, *(touch.path for touch in part.touches if rule.paths)])
        return any(
            rule.holds_in(folder)
            and (not rule.paths or any(self._reaches(rule, touch, folder) for touch in part.touches))
            for folder in dict.fromkeys(folders)
        )

    def _holds(self, rule: Rule, touch: Touch, folder: str | None = None) -> bool:
        matcher = self._matcher(rule, folder or self._workspace.folder)
        return matcher(touch.path + "/" if os.path.isdir(touch.path) else touch.path)

    def _reaches(self, rule: Rule, touch: Touch, folder: str) -> bool:
        """The wider match of a rule that stops: also by a link's own name, and from a folder above."""
        # Folders in the workspace have been looked through instead.
        unseen = touch.how in ("search", "remove") and not self._workspace.holds(touch.path)
        return (
            self._holds(rule, touch, folder)
            or touch.spelt != touch.path
            and self._holds(rule, touch._replace(path=touch.spelt), folder)
            or unseen
            and rule.lies_below(touch.path)
        )

    def _matcher(self, rule: Rule, folder: str) -> Callable[[str], bool]:
        if (id(rule), folder) not in self._matchers:
            self._matchers[id(rule), folder] = rule.matcher(folder)
        return self._matchers[id(rule), folder]


def _only(effects: Collection[Effect], named: list[Effect]) -> bool:
    """Whether a part has one of the `named` effects, and beside them only ordinary ones."""
    return not set(named).isdisjoint(effects) and set(effects) <= ORDINARY.union(named)


def _reaches_only(rule: Rule, part: Part, effects: Collection[Effect]) -> bool:
    """Whether a part reaches no host but the rule's. Unless the rule names more, it may only fetch there."""
    if not (rule.effects or rule.commands or set(effects) <= ORDINARY):
        return False
    return bool(part.domains) and all(map(rule.names_domain, part.domains))
