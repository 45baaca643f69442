"""Reads the policy's part of the settings. Slow to import, so the hook comes here only after a change."""

from __future__ import annotations

import os
import re
import shlex
from typing import get_args

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from sofagent_tui.core.base.effects import EFFECTS, Effect
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.env.settings import Section
from sofagent_tui.core.policy.choices import PROFILES, Policy, Unattended
from sofagent_tui.core.policy.rules import ACTIONS, Rule
from sofagent_tui.core.usage.prices import read_prices

_CONDITIONS = ("vendor", "tool", "command", "path", "workspace", "project", "effect", "domain")


def read_policy(settings: Section) -> Policy:
    usual = Policy()
    guards = settings.section("guards").only(("repeats", "budget", "period", "session_cost", "day_cost"))
    session_cost, day_cost = guards.number("session_cost", 0), guards.number("day_cost", 0)
    actions = settings.section("effects").only(EFFECTS)
    checkpoints = settings.section("checkpoints").only(
        ("enabled", "keep_days", "max_total_mb", "max_file_mb")
    )
    return Policy(
        tuple(map(read_rule, settings.sections("rules"))),
        _count(guards, "repeats", usual.repeats),
        _count(guards, "budget", usual.budget),
        guards.duration("period", usual.period),
        settings.choice("unattended", get_args(Unattended), usual.unattended),
        settings.number("keep_passed_days", usual.keep_passed_days, 1, 36500),
        profile=settings.choice("profile", PROFILES, usual.profile),
        actions={
            effect: actions.choice(effect, ACTIONS, "park")
            for effect in EFFECTS
            if actions.data.get(effect) is not None
        },
        checkpoints=checkpoints.flag("enabled", usual.checkpoints),
        checkpoint_days=checkpoints.number("keep_days", usual.checkpoint_days, 0, 36500),
        checkpoints_mb=checkpoints.number("max_total_mb", usual.checkpoints_mb),
        largest_file_mb=checkpoints.number("max_file_mb", usual.largest_file_mb, 0, 1024),
        session_cost=session_cost,
        day_cost=day_cost,
        prices=read_prices(settings) if session_cost or day_cost else {},
        programs=_taught(settings.section("programs")),
        tools=_taught(settings.section("tools")),
        answer_edit_prompts=settings.flag("answer_edit_prompts", usual.answer_edit_prompts),
    )


def _taught(section: Section) -> dict[str, list[Effect]]:
    taught = {}
    for name in section.data:
        if not (isinstance(name, str) and name.strip() and section.texts(name)):
            section.fail(
                str(name), say("each line needs a name and its effects, such as 'deployctl: publish'")
            )
        taught[" ".join(name.split())] = _effects(section, name)
    return taught


def _effects(section: Section, key: str) -> list[Effect]:
    for name in set(given := section.texts(key)) - set(EFFECTS):
        section.fail(
            key, say("'{name}' is no effect; use one of {choices}", name=name, choices=", ".join(EFFECTS))
        )
    return [effect for effect in EFFECTS if effect in given]


def _count(guards: Section, key: str, default: int) -> int:
    if (number := guards.number(key, default, 0, 100_000)) % 1:
        guards.fail(key, say("'{key}' must be a whole number", key=key))
    return int(number)


def read_rule(item: Section) -> Rule:
    item.only(("action", *_CONDITIONS, "exact", "reason"))
    if item.data.get("action") in (None, ""):
        item.fail(None, say("a rule needs an 'action': pass, park or refuse"))
    given = {key: item.texts(key) for key in _CONDITIONS}
    for key, texts in given.items():
        # An empty condition would quietly widen the rule to everything.
        if key in item.data and not (texts and all(text.strip() and "\0" not in text for text in texts)):
            item.fail(key, say("'{key}' is empty; give it a value or remove it", key=key))
    if not any(given.values()):
        item.fail(
            None, say("a rule needs a vendor, tool, command, path, workspace, project, effect or domain")
        )
    for key in "workspace", "project":
        if not all(os.path.isabs(os.path.expanduser(folder)) for folder in given[key]):
            item.fail(key, say("'{key}' must start with / or ~", key=key))
    for domain in given["domain"]:
        if not re.fullmatch(r"(\*\.)?[\w-]+(\.[\w-]+)*", domain):
            item.fail(
                "domain",
                say("'{domain}' is no host name; write it like example.com or *.example.com", domain=domain),
            )
    if (exact := item.flag("exact", False)) and not given["command"]:
        item.fail("exact", say("'exact' needs a 'command'"))
    return Rule(
        item.choice("action", ACTIONS, "park"),
        item.line() or 1,
        given["vendor"],
        given["tool"],
        [_words(item, command, exact) for command in given["command"]],
        exact,
        [_pattern(item, path) for path in given["path"]],
        given["workspace"],
        item.text("reason"),
        given["project"],
        _effects(item, "effect"),
        [domain.lower() for domain in given["domain"]],
    )


def _words(item: Section, command: str, exact: bool) -> list[str]:
    try:
        words = shlex.split(command)
    except ValueError:
        item.fail("command", say("'{command}' has a quote that is not closed", command=command))
    if not {"&&", "||", "|", ";", "&", ">", ">>", "<"}.isdisjoint(command.split()):
        item.fail("command", say("a rule names one command; give each part of a line a rule of its own"))
    # A rule that stops may end in the start of a word, as the vendors' own do: `git push*`.
    open_ended = item.choice("action", ACTIONS, "park") != "pass" and re.search(r"\w\*$", command)
    if not exact and any(word.endswith("*") for word in (words[:-1] if open_ended else words)):
        item.fail("command", say("a command takes no '*': any further arguments match already"))
    return words


def _pattern(item: Section, path: str) -> list[str]:
    """The pattern as written, the folder that it starts from, and a regex for what lies below that."""
    base, rest = "", "/" + path[2:] if path.startswith("./") else path
    if path.startswith(("/", "~")):
        # The fixed folders stand apart, so that a link among them can be followed when a call is judged.
        names = path.rstrip("/").split("/")
        fixed = next((n for n, name in enumerate(names) if set(name) & set("*?[\\")), len(names))
        base, rest = "/".join(names[:fixed]) or "/", "/" + "/".join(names[fixed:])
        if rest == "/":
            return [path, base, ""]
    try:
        regex, included = GitIgnoreSpecPattern.pattern_to_regex(rest)
        re.compile(regex or "")
    except (ValueError, re.error):
        regex, included = None, None
    if not (isinstance(regex, str) and included) or ".." in rest.split("/"):
        item.fail("path", say("'{path}' is not a path pattern", path=path))
    return [path, base, regex]
