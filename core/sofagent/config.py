"""sofagent's `config.yml`: which rules are on, and how strict they are."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError, Problem, problem_of
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.env.settings import Section, unknown_key

FIXED = ("A1", "A2", "A9", "A10", "A11", "A20", "A21", "A22", "A23")
"""The rules that cannot be switched off."""
USUAL = (*FIXED, "A3", "A4", "A5", "A6", "A7", "A8", "A18", "A19")
EXTENDED = ("A14", "A15", "A16", "A17", "E1", "E2", "E3", "E4")

_GROUPS = {
    "A16": ("enabled", "protected_dirs", "sensitive_types"),
    "A17": ("enabled", "bulk_threshold", "bulk_window_ms"),
}
_KEYS = (
    "lowRiskPatterns",
    "testPatterns",
    "carefulModifyThreshold",
    "extendedRulesEnabled",
    "rules",
    "strict",
    *_GROUPS,
    "loopCheckMaxRounds",
    "webhook",  # sofagent's alone
)
_OUTER_KEYS = ("audit", "signature")


class Settings(NamedTuple):
    enabled: tuple[str, ...] = USUAL
    strict: bool = False
    low_risk: tuple[str, ...] = ("package-lock.json", "yarn.lock", "*.log", "docs/**")
    test_patterns: tuple[str, ...] = ("npm test", "npm run test", "pytest", "go test")
    threshold: float = 0.2
    protected: tuple[str, ...] = ("config/", ".env", "secrets/", ".sofagent/config.yml")
    sensitive_types: tuple[str, ...] = (".xlsx", ".docx", ".pdf", ".db", ".sqlite", ".pem", ".key")
    bulk_threshold: float = 50
    bulk_window_ms: float = 300_000


class Config(NamedTuple):
    file: str | None = None
    """None where there is no file, and the defaults hold."""
    settings: Settings = Settings()
    switched_off: tuple[str, ...] = ()
    """The rules that the file switches off by name."""
    problems: tuple[Problem, ...] = ()
    """Keys that have no effect, here or in sofagent."""
    lines: tuple[tuple[str, int], ...] = ()
    """The line of each key, and of each rule that is named."""
    extended: bool = False
    """Whether sofagent runs the extended rules. Our audit also runs one that is switched on by name."""

    def line(self, *keys: str) -> int | None:
        """That of the first of these keys which the file has."""
        lines = dict(self.lines)
        return next((lines[key] for key in keys if key in lines), None)


def find_config(places: Places) -> Path | None:
    return next((path for path in places.sofagent_configs() if os.path.lexists(path)), None)


def read_config(path: Path | None) -> Config:
    """Reads sofagent's `config.yml`.

    Raises an error with the line for a file that is broken, or a value of the wrong kind.
    """
    if path is None:
        return Config()
    from sofagent_tui.core.files.yamlfile import read_yaml

    try:
        data, lines = read_yaml(path)
    except OSError as error:
        raise FileError(path, problem_of(path, error).message) from None
    if not isinstance(data, dict | None):
        raise FileError(path, say("the settings must be 'key: value' lines"), 1)
    top = Section(str(path), data or {}, lines)
    audit = top.section("audit") if top.data.get("audit") is not None else top
    # sofagent's own template puts these two beside `audit`.
    groups = {name: (audit if name in audit.data else top).section(name) for name in _GROUPS}
    rules = audit.section("rules")
    off = [rule for rule in (*USUAL, *EXTENDED) if rule not in FIXED and not rules.flag(rule.lower(), True)]
    off += [name for name, group in groups.items() if not group.flag("enabled", True) and name not in off]
    extended = audit.flag("extendedRulesEnabled", False)
    wanted = (*USUAL, *(rule for rule in EXTENDED if extended or rules.flag(rule.lower(), False)))
    usual, a16, a17 = Settings(), groups["A16"], groups["A17"]
    settings = Settings(
        tuple(rule for rule in wanted if rule not in off),
        audit.flag("strict", usual.strict),
        _patterns(audit, "lowRiskPatterns", usual.low_risk),
        _texts(audit, "testPatterns", usual.test_patterns),
        audit.number("carefulModifyThreshold", usual.threshold, 0, 1),
        _patterns(a16, "protected_dirs", usual.protected),
        tuple(suffix.lower() for suffix in _texts(a16, "sensitive_types", usual.sensitive_types)),
        a17.number("bulk_threshold", usual.bulk_threshold, 1),
        a17.number("bulk_window_ms", usual.bulk_window_ms, 0, 1e12),
    )
    places = ((str(key), part.line(key)) for part in (top, audit, rules, a16, a17) for key in part.data)
    problems = _without_effect(top, audit, groups)
    return Config(str(path), settings, tuple(off), problems, tuple((k, n) for k, n in places if n), extended)


def _texts(section: Section, key: str, default: tuple[str, ...]) -> tuple[str, ...]:
    if section.data.get(key) is None:
        return default
    return tuple(text.strip() for text in section.texts(key) if text.strip())


def _patterns(section: Section, key: str, default: tuple[str, ...]) -> tuple[str, ...]:
    patterns = _texts(section, key, default)
    for pattern in patterns:
        # An exception could undo the rest of a list while it seems only to add to it. Many stars are slow.
        if pattern.startswith("!") or "\\" in pattern or pattern.replace("**", "*").count("*") > 4:
            section.fail(
                key, say("'{pattern}' must have no '!' or '\\', and at most four '*'", pattern=pattern)
            )
    return patterns


def _without_effect(top: Section, audit: Section, groups: dict[str, Section]) -> tuple[Problem, ...]:
    found: list[Problem] = []

    def note(section: Section, key: object, message: str) -> None:
        found.append(Problem(section.file, message, section.line(str(key))))

    rules = audit.section("rules")
    ids = [rule.lower() for rule in (*USUAL, *EXTENDED)]
    for key in top.data if audit is not top else ():
        if key in _KEYS and (key not in _GROUPS or key in audit.data):
            note(
                top,
                key,
                say("'{key}' has no effect here; it belongs under '{parent}'", key=key, parent="audit"),
            )
        elif key in _GROUPS and audit.flag("extendedRulesEnabled", False):
            note(top, key, say("sofagent itself ignores '{key}' here; it belongs under 'audit'", key=key))
        elif key not in (*_OUTER_KEYS, *_GROUPS):
            note(top, key, unknown_key(str(key), (*_OUTER_KEYS, *_KEYS)))
    for key in audit.data:
        parent = (
            "rules" if key in ids else next((name for name, keys in _GROUPS.items() if key in keys), None)
        )
        if parent:
            note(
                audit,
                key,
                say("'{key}' has no effect here; it belongs under '{parent}'", key=key, parent=parent),
            )
        elif key not in (*_KEYS, *_OUTER_KEYS):
            note(audit, key, unknown_key(str(key), (*_KEYS, "audit")))
    for key, value in rules.data.items():
        rule = str(key).upper()
        if key not in ids and (likely := rule.lower()) in ids:
            note(rules, key, say("unknown key '{key}'; did you mean '{likely}'?", key=key, likely=likely))
        elif key not in ids:
            note(rules, key, unknown_key(str(key), ids))
        elif rule in FIXED and value is False:
            note(rules, key, say("{rule} cannot be switched off", rule=rule))
    for name, group in groups.items():
        for key in group.data:
            if key not in _GROUPS[name]:
                note(group, key, unknown_key(str(key), _GROUPS[name]))
    return tuple(sorted(found, key=lambda problem: problem.line or 0))
