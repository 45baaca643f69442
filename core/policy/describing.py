"""A rule in words, and as JSON."""

from __future__ import annotations

import shlex

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.policy.rules import Rule


def subject(rule: Rule) -> str:
    """The commands and paths that it matches."""
    commands = ", ".join(f"`{shlex.join(words)}`" for words in rule.commands)
    what: str = say("every call")
    if commands:
        exact, leading = (
            say("exactly {commands}", commands=commands),
            say("commands that start with {commands}", commands=commands),
        )
        what = exact if rule.exact else leading
    paths = ", ".join(written for written, _base, _regex in rule.paths)
    if not (commands or paths or rule.effects or rule.domains):
        return say("every call, with any arguments and on any path")
    if paths:
        what = say("{what} on {paths}", what=what, paths=paths)
    if rule.effects:
        what = say("{what} with the effect {effects}", what=what, effects=", ".join(rule.effects))
    return say("{what} to {domains}", what=what, domains=", ".join(rule.domains)) if rule.domains else what


def as_json(rule: Rule) -> dict[str, object]:
    return {
        "action": rule.action,
        "vendor": rule.vendors,
        "tool": rule.tools,
        "command": [shlex.join(words) for words in rule.commands],
        "exact": rule.exact,
        "path": [written for written, _base, _regex in rule.paths],
        "workspace": rule.workspaces,
        "project": rule.projects,
        "effect": rule.effects,
        "domain": rule.domains,
        "reason": rule.reason or None,
    }
