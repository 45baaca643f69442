"""One audit, from a git revision to a stored report."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import groupby

from sofagent_tui.core.audit.engine import accepted, waivers
from sofagent_tui.core.audit.engine.amending import is_amending
from sofagent_tui.core.audit.engine.change import committed
from sofagent_tui.core.audit.engine.change import staged as staged_change
from sofagent_tui.core.audit.engine.evidence import Evidence
from sofagent_tui.core.audit.reports.report import Finding, Report, Unchecked, Waived, verdict_of
from sofagent_tui.core.audit.reports.stored import save_report
from sofagent_tui.core.audit.rules.inputs import Flag, Lacking, RuleInput
from sofagent_tui.core.audit.rules.table import RULES, Rule
from sofagent_tui.core.base.i18n import pack, say, unpack
from sofagent_tui.core.base.problems import Problem
from sofagent_tui.core.base.secrets import mask
from sofagent_tui.core.env.git import Git
from sofagent_tui.core.env.home import operator
from sofagent_tui.core.files import AnyPath
from sofagent_tui.core.store.services import Services

CONFIG = "config"
"""The rule of the finding that `config.yml` was loosened."""
MOST_IN_A_FILE = 20
MOST_OF_A_RULE = 200


def audit(
    services: Services,
    target: str | None = None,
    staged: bool = False,
    task: str | None = None,
    strict: bool = False,
    message_file: AnyPath | None = None,
    problems: list[Problem] | None = None,
) -> Report:
    """Audits a commit or a range, by default the last commit, and stores the report unless read-only.

    `message_file` is what git hands to the commit-msg hook. `problems` gets what could not be read.
    """
    git, now = Git(services.places.repo), services.clock()
    standing = accepted.standing(services, git)
    settings, waived = standing.effective, waivers.in_force(services, git)
    amending = message_file is not None and is_amending()
    change = staged_change(git, now, message_file, amending) if staged else committed(git, target or "HEAD")
    given = RuleInput(git, change, settings, task and task.strip(), Evidence(services, git.root, change))
    report = report_on(services, given, standing, waived, strict)
    report = report._replace(time=now, trigger="manual" if message_file is None else "hook")
    if problems is not None:
        problems += [*standing.found.problems, *given.evidence.problems]
    if services.read_only:
        return report
    with services.store.writing():
        accepted.remember_first(services, standing)
        return save_report(services.store, report, operator())


def report_on(
    services: Services,
    given: RuleInput,
    standing: accepted.Standing,
    waived: dict[tuple[str, str], waivers.Waiver],
    strict: bool = False,
) -> Report:
    """Applies the rules to one change."""
    settings, change = given.settings, given.change
    findings = list(_loosened(services, standing))
    unchecked, rules = [], [rule for rule in RULES if rule.id in settings.enabled]
    for rule in rules:
        flags, lack = _apply(rule, given)
        findings += _capped([_finding(rule.id, flag, waived) for flag in flags])
        unchecked += [Unchecked(rule.id, lack)] if lack else []
    findings.sort(key=_gravity)
    return Report(
        services.clock(),
        verdict_of(findings, strict or settings.strict),
        given.task and mask(given.task),
        findings=tuple(findings),
        unchecked=tuple(unchecked),
        checked=tuple(rule.id for rule in rules if rule.id not in dict(unchecked)),
        repository=given.git.root,
        range=change.label,
        base=change.base.sha if change.base else None,
        commit=change.head.sha if change.head else None,
        message=mask(change.messages[0]) if change.messages else None,
        files=len(change.files),
        paths=tuple(file.path for file in change.files),
        actor=change.head.author if change.head else operator(),
    )


def _loosened(services: Services, standing: accepted.Standing) -> Iterable[Finding]:
    file = services.places.short(standing.found.file or services.places.sofagent_configs()[0])
    for loosening in standing.loosened:
        message = say(
            "{change}; that has no effect until 'sofagent-tui config accept'", change=loosening.text
        )
        yield Finding(CONFIG, "warn", file, loosening.line, unpack(pack(message, mask)))


def _apply(rule: Rule, given: RuleInput) -> tuple[list[Flag], str | None]:
    """What a rule flags, and why it could not finish if it could not."""
    flags: dict[Flag, None] = {}
    try:
        for flag in rule.check(given):
            flags[flag] = None
    except Lacking as lack:
        return list(flags), lack.why
    unread = [file.path for file in given.files if file.unread and rule.reads_content]
    return list(flags), say("{path} is too large to read", path=unread[0]) if unread else None


def _finding(rule: str, flag: Flag, waived: dict[tuple[str, str], waivers.Waiver]) -> Finding:
    waiver = waived.get((rule, flag.file or waivers.NO_FILE))
    excuse = Waived(waiver.reason, waiver.expires_at, waiver.who) if waiver else None
    return Finding(rule, flag.level, flag.file, flag.line, flag.message, excuse)


def _gravity(finding: Finding) -> tuple[bool, bool]:
    return bool(finding.waived), finding.level != "fail"


def _capped(findings: list[Finding]) -> list[Finding]:
    """One rule's findings, the gravest first and no more than can be read. The last counts the rest."""
    findings.sort(key=lambda finding: (*_gravity(finding), finding.file or "", finding.line or 0))
    by_file = (list(some) for _file, some in groupby(findings, lambda finding: finding.file))
    shown = [finding for some in by_file for finding in some[:MOST_IN_A_FILE]][:MOST_OF_A_RULE]
    if left := len(findings) - len(shown):
        more = say("{n} more of this rule's findings are not listed", n=left)
        shown.append(shown[-1]._replace(file=None, line=None, message=more))
    # Some messages name a host or an action, or quote the commit message.
    return [finding._replace(message=unpack(pack(finding.message, mask))) for finding in shown]
