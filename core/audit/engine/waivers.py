"""Waivers of audit findings: one rule at one path in one repository, with a reason, until a time."""

from __future__ import annotations

import os
from typing import NamedTuple

from sofagent_tui.core.audit.engine.accepted import key
from sofagent_tui.core.audit.reports import finding_waivers
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.base.secrets import mask
from sofagent_tui.core.base.times import DAY, full_time, iso
from sofagent_tui.core.env.git import Git
from sofagent_tui.core.sofagent.config import EXTENDED, USUAL
from sofagent_tui.core.store import ledger, storable
from sofagent_tui.core.store.services import Services

NO_FILE = "."
"""The path of a finding that names no file, such as one about the commit message."""
LONGEST = 366 * DAY


class Waiver(NamedTuple):
    rule: str
    path: str
    reason: str
    who: str
    expires_at: float

    @property
    def text(self) -> str:
        until = full_time(self.expires_at)
        return say("{rule} is waived for {path} until {time}.", rule=self.rule, path=self.path, time=until)

    def as_json(self) -> dict[str, object]:
        return {**self._asdict(), "expires_at": iso(self.expires_at)}


def in_force(services: Services, git: Git) -> dict[tuple[str, str], Waiver]:
    """The repository's waivers by rule and path, those that end soonest first."""
    rows = finding_waivers.unexpired(services.store, key(git), services.clock())
    return {(row["rule"], row["path"]): Waiver(*row) for row in rows}


def waive(services: Services, rule: str, path: str, reason: str, seconds: float, who: str) -> Waiver:
    """Waives one rule at one path.

    `path` is from the repository's root, or absolute. A second waiver replaces the first.
    """
    git, now = Git(services.places.repo), services.clock()
    if not reason.strip():
        raise UserError(say("a waiver needs a reason"))
    if seconds > LONGEST:
        raise UserError(say("a finding can be waived for a year at most"))
    waiver = Waiver(*_finding(git, rule, path), storable(mask(reason.strip())), storable(who), now + seconds)
    with services.store.writing() as db:
        finding_waivers.save(db, key(git), waiver)
        ledger.append(services.store, now, "finding.waived", key(git), who, waiver.as_json())
    return waiver


def revoke(services: Services, rule: str, path: str, who: str) -> Waiver:
    git = Git(services.places.repo)
    with services.store.writing() as db:
        if not (waiver := in_force(services, git).get(_finding(git, rule, path))):
            raise UserError(say("{rule} is not waived for {path}", rule=rule, path=path))
        finding_waivers.delete(db, key(git), waiver.rule, waiver.path)
        ledger.append(services.store, services.clock(), "finding.revoked", key(git), who, waiver.as_json())
    return waiver


def known_rule(rule: str) -> str:
    if rule.upper() not in (*USUAL, *EXTENDED):
        raise UserError(say("'{rule}' cannot be waived; the rules are A1-A11, A14-A23 and E1-E4", rule=rule))
    return rule.upper()


def _finding(git: Git, rule: str, path: str) -> tuple[str, str]:
    inside = os.path.relpath(os.path.join(git.root, path), git.root)
    if not path or inside.split("/")[0] == "..":
        raise UserError(say("'{path}' is not a path in the repository", path=path))
    return known_rule(rule), storable(inside)
