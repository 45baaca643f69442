"""The `config.yml` that the operator last accepted. Whatever is looser than that has no effect."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.env.git import Git
from sofagent_tui.core.sofagent.config import Config, Settings, find_config, read_config
from sofagent_tui.core.store import ledger, storable
from sofagent_tui.core.store.services import Services

_INTO = "INTO accepted_configs (repository, settings, accepted_at) VALUES (?, ?, ?)"


class Loosening(NamedTuple):
    key: str
    line: int | None
    text: str


class Standing(NamedTuple):
    repository: str
    found: Config
    """What the file says now."""
    accepted: Settings | None
    """None before the repository's first audit."""

    @property
    def effective(self) -> Settings:
        """The settings that count: for each, the stricter of the two."""
        new, old = self.found.settings, self.accepted or self.found.settings
        return Settings(
            tuple(dict.fromkeys(new.enabled + old.enabled)),
            new.strict or old.strict,
            tuple(item for item in new.low_risk if item in old.low_risk),
            tuple(item for item in new.test_patterns if item in old.test_patterns),
            min(new.threshold, old.threshold),
            tuple(dict.fromkeys(new.protected + old.protected)),
            tuple(dict.fromkeys(new.sensitive_types + old.sensitive_types)),
            min(new.bulk_threshold, old.bulk_threshold),
            max(new.bulk_window_ms, old.bulk_window_ms),
        )

    @property
    def loosened(self) -> list[Loosening]:
        """What awaits the operator's acceptance."""
        return list(_loosenings(self.found, self.effective))


def standing(services: Services, git: Git | None = None) -> Standing:
    """Changes nothing. Raises an error for a broken file, or outside a git repository."""
    git = git or Git(services.places.repo)
    found = read_config(_config_of(services, git))
    stored = services.store.value("SELECT settings FROM accepted_configs WHERE repository = ?", (key(git),))
    if stored is None:
        return Standing(key(git), found, None)
    values: dict[str, Any] = {
        name: tuple(v) if isinstance(v, list) else v for name, v in json.loads(stored).items()
    }
    return Standing(key(git), found, Settings(**values))


def key(git: Git) -> str:
    """One for all the worktrees of a repository, so that a new one starts with the same rules."""
    return storable(git.common)


def _config_of(services: Services, git: Git) -> Path | None:
    # The file is usually ignored by git, so a linked worktree has none of its own.
    main = os.path.dirname(git.common) if os.path.basename(git.common) == ".git" else git.root
    owner = git.root if os.path.lexists(os.path.join(git.root, ".sofagent", "config.yml")) else main
    return find_config(replace(services.places, repo=Path(owner)))


def remember_first(services: Services, now: Standing) -> None:
    if now.accepted is None and not services.read_only:
        with services.store.writing() as db:
            db.execute(f"INSERT OR IGNORE {_INTO}", _row(services, now))


def accept(services: Services, shown: Standing, who: str) -> None:
    """Accepts what the operator was shown, and nothing that the file has gained since."""
    services.require_writable()
    if standing(services).found.settings != shown.found.settings:
        raise UserError(say("config.yml has changed again; look at it once more"))
    row = _row(services, shown)
    body = {"file": shown.found.file, "loosened": [loosening.text for loosening in shown.loosened]}
    with services.store.writing() as db:
        db.execute(f"INSERT OR REPLACE {_INTO}", row)
        ledger.append(services.store, row[2], "config.accepted", shown.repository, who, body)


def _row(services: Services, now: Standing) -> tuple[str, str, float]:
    return now.repository, json.dumps(now.found.settings._asdict()), services.clock()


def _loosenings(found: Config, held: Settings) -> Iterator[Loosening]:
    new = found.settings
    for rule in held.enabled:
        if rule not in new.enabled:
            line = found.line(rule.lower(), "extendedRulesEnabled")
            yield Loosening(rule.lower(), line, say("{rule} is switched off", rule=rule))
    for name, items, allowed in (
        ("lowRiskPatterns", new.low_risk, held.low_risk),
        ("testPatterns", new.test_patterns, held.test_patterns),
    ):
        for item in (item for item in items if item not in allowed):
            yield Loosening(name, found.line(name), say("{key} gains '{item}'", key=name, item=item))
    for name, items, needed in (
        ("protected_dirs", new.protected, held.protected),
        ("sensitive_types", new.sensitive_types, held.sensitive_types),
    ):
        for item in (item for item in needed if item not in items):
            yield Loosening(name, found.line(name), say("{key} loses '{item}'", key=name, item=item))
    for name, value, was in (
        ("strict", new.strict, held.strict),
        ("carefulModifyThreshold", new.threshold, held.threshold),
        ("bulk_threshold", new.bulk_threshold, held.bulk_threshold),
        ("bulk_window_ms", new.bulk_window_ms, held.bulk_window_ms),
    ):
        if value != was:
            old, now = (json.dumps(number).removesuffix(".0") for number in (was, value))
            yield Loosening(
                name, found.line(name), say("{key} goes from {old} to {new}", key=name, old=old, new=now)
            )
