"""Audits, from a git revision to stored reports."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Sequence

from sofagent_tui.core.audit.engine import accepted, waivers
from sofagent_tui.core.audit.engine.amending import is_amending
from sofagent_tui.core.audit.engine.change import AT_ONCE, Change, committed, one_by_one
from sofagent_tui.core.audit.engine.change import staged as staged_change
from sofagent_tui.core.audit.engine.evidence import Evidence, Records, span_of_work
from sofagent_tui.core.audit.findings import Waivers, find, gravity
from sofagent_tui.core.audit.reports.report import Finding, Report, Trigger, verdict_of
from sofagent_tui.core.audit.reports.stored import save_report
from sofagent_tui.core.audit.rules.inputs import RuleInput
from sofagent_tui.core.base.i18n import pack, say, unpack
from sofagent_tui.core.base.problems import Problem, UserError
from sofagent_tui.core.base.secrets import mask
from sofagent_tui.core.base.times import DAY
from sofagent_tui.core.env.git import Commit, Git
from sofagent_tui.core.env.home import operator
from sofagent_tui.core.files import AnyPath
from sofagent_tui.core.store.services import Services

CONFIG = "config"
"""The rule of the finding that `config.yml` was loosened."""
_BATCH_SECONDS = 0.3


class Auditor:
    """Audits changes of one repository, under the settings and waivers that held when it was made."""

    def __init__(self, services: Services, task: str | None = None, strict: bool = False) -> None:
        self.services, self.git = services, Git(services.places.repo)
        self._task, self._strict = task and task.strip(), strict
        self._standing = accepted.standing(services, self.git)
        self._waived = waivers.in_force(services, self.git)
        self.problems = dict.fromkeys(self._standing.found.problems)
        """What could not be read, each once."""
        self.skipped = 0
        """How many commits `each` could not audit. `problems` says why."""

    def judge(self, change: Change, trigger: Trigger = "manual", records: Records | None = None) -> Report:
        """The report on a change. It is not stored."""
        settings, evidence = self._standing.effective, Evidence(self.services, self.git.root, change, records)
        given = RuleInput(self.git, change, settings, self._task, evidence)
        report = report_on(self.services, given, self._standing, self._waived, self._strict)
        self.problems |= dict.fromkeys(evidence.problems)
        return report._replace(trigger=trigger)

    def store(self, reports: list[Report]) -> list[Report]:
        """Stores reports in one transaction unless read-only, and returns them with their ids."""
        if self.services.read_only or not reports:
            return reports
        with self.services.store.writing():
            accepted.remember_first(self.services, self._standing)
            return [save_report(self.services.store, report, operator()) for report in reports]

    def each(self, commits: Sequence[Commit]) -> Iterator[list[Report]]:
        """Audits each commit by itself. It stores and yields a few reports at a time, and may be stopped."""
        for start in range(0, len(commits), AT_ONCE):
            some, reports, began = commits[start : start + AT_ONCE], [], time.monotonic()
            times = [commit.time for commit in some]
            span = span_of_work(min(times) - DAY, max(times) + 1)
            records = Records(self.services, self.git.root, *span)
            for commit, change in one_by_one(self.git, some):
                if isinstance(change, UserError):
                    why = say("{sha} was not audited: {cause}", sha=commit.sha[:12], cause=change.message)
                    self.problems[Problem(self.git.root, why, None, "fail")] = None
                    self.skipped += 1
                else:
                    reports.append(self.judge(change, records=records))
                if commit is some[-1] or time.monotonic() - began > _BATCH_SECONDS:
                    yield self.store(reports)
                    reports, began = [], time.monotonic()


def report_on(
    services: Services, given: RuleInput, standing: accepted.Standing, waived: Waivers, strict: bool = False
) -> Report:
    """Applies the rules to one change."""
    found, unchecked, checked = find(given, waived)
    findings, change = sorted([*_loosened(services, standing), *found], key=gravity), given.change
    return Report(
        services.clock(),
        verdict_of(findings, strict or given.settings.strict),
        given.task and mask(given.task),
        findings=tuple(findings),
        unchecked=tuple(unchecked),
        checked=tuple(checked),
        repository=given.git.root,
        range=change.label,
        base=change.base.sha if change.base else None,
        commit=change.head.sha if change.head else None,
        message=mask(change.messages[0]) if change.messages else None,
        files=len(change.files),
        paths=tuple(file.path for file in change.files),
        actor=change.head.author if change.head else operator(),
        committed_at=change.head.time if change.head else None,
    )


def _loosened(services: Services, standing: accepted.Standing) -> Iterable[Finding]:
    places = services.places
    for loosening in standing.loosened:
        file = places.short(standing.found.file or places.sofagent_configs()[0])
        message = say(
            "{change}; that has no effect until 'sofagent-tui config accept'", change=loosening.text
        )
        yield Finding(CONFIG, "warn", file, loosening.line, unpack(pack(message, mask)))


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
    auditor, hook = Auditor(services, task, strict), message_file is not None
    if staged:
        change = staged_change(auditor.git, services.clock(), message_file, hook and is_amending())
    else:
        change = committed(auditor.git, target or "HEAD")
    report = auditor.judge(change, "hook" if hook else "manual")
    if ".." in change.label and not change.commits:
        # An empty range vouches for no commit, not even for the one at both of its ends.
        report = report._replace(commit=None)
    if problems is not None:
        problems += auditor.problems
    return report if report.is_of_nothing else auditor.store([report])[0]
