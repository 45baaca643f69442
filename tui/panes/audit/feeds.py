"""What the pane works out away from the keys: the list, its filtered view, and the unaudited commits."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from datetime import date
from functools import cache
from pathlib import Path
from typing import Final, NamedTuple

from sofagent_tui.core.audit.reports import coverage
from sofagent_tui.core.audit.reports.catalog import rule_name
from sofagent_tui.core.audit.reports.latest import Listing, Loader, reports_stamp
from sofagent_tui.core.audit.reports.repeats import repeated
from sofagent_tui.core.audit.reports.report import Report, trigger_word, verdict_word
from sofagent_tui.core.audit.reports.trend import Day, Rate, by_day, top_rules
from sofagent_tui.core.base.i18n import language, local
from sofagent_tui.core.base.problems import EXPECTED, cause
from sofagent_tui.core.env.home import git_root
from sofagent_tui.core.env.projects import project_of
from sofagent_tui.core.node.projects import distinct_names
from sofagent_tui.core.store.services import Services

UNAUDITED: Final = "unaudited"
"""The trigger of a row that stands for a commit without a report."""
_TREND_DAYS = 120


class Wish(NamedTuple):
    text: str = ""
    verdict: str | None = None
    rule: str | None = None
    everywhere: bool = False
    """Whether the reports of other projects are listed too."""


class Sifted(NamedTuple):
    wish: Wish
    reports: list[Report]
    days: list[Day]
    rates: list[Rate]
    """The trend and the rates are of all the project's reports, whatever the filter."""
    elsewhere: int = 0
    """How many reports are left out as those of other projects."""
    names: Mapping[str, str] = {}
    """The name of each project that has a report."""
    repeats: Mapping[str, str] = {}
    """The id of each report that is left out as a later one says the same, with that one's id."""
    project: str | None = None
    """The panel's own project."""


class Missed(NamedTuple):
    rows: list[Report]
    looked: int
    trouble: str | None = None
    head: str | None = None


class Feeds:
    """Three polls, each for a thread of its own. They hand on whole values, and so need no lock."""

    def __init__(self, services: Services) -> None:
        self._services, self._loader = services, Loader(services)
        self.wish = Wish()
        self.flawed = self._sifted_flawed = frozenset[str | None]()
        """The reports in which the check of the chains found a flaw. Each keeps its own row."""
        self._loaded: tuple[object, Listing | None] = None, None
        self._sifted: tuple[Listing, date, Sifted] | None = None
        self._covered: object = None

    def load(self) -> Listing | None:
        stamp, listing = reports_stamp(self._services), self._loader()
        self._loaded = stamp, listing or self._loaded[1]
        return listing

    def sift(self) -> Sifted | None:
        listing, wish, now = self._loaded[1], self.wish, self._services.clock()
        today = date.fromtimestamp(now)
        if listing is None:
            return None
        fresh = self._sifted and self._sifted[0] is listing and self._sifted[1] == today
        flawed = self.flawed
        last = self._sifted[2] if self._sifted and fresh and flawed == self._sifted_flawed else None
        self._sifted_flawed = flawed
        if last and last.wish == wish:
            return None
        reports = (
            listing.reports if wish.everywhere else of_project(listing.reports, self._services.places.repo)
        )
        names = distinct_names([*{report.project for report in reports if report.project}])
        if last and last.wish.everywhere == wish.everywhere:
            days, rates, repeats = last.days, last.rates, last.repeats
        else:
            days, rates = by_day(reports, now, _TREND_DAYS), top_rules(reports)
            repeats = repeated(report for report in reports if report.id not in flawed)
        listed = matching((report for report in reports if report.id not in repeats), wish)
        elsewhere = len(listing.reports) - len(reports)
        project = project_of(str(self._services.places.repo))
        self._sifted = listing, today, Sifted(wish, listed, days, rates, elsewhere, names, repeats, project)
        return self._sifted[2]

    def cover(self) -> Missed | None:
        stamp, listing = self._loaded
        if listing is None or listing.progress is not None:
            return None
        if (basis := (stamp, head := coverage.head_of(self._services))) == self._covered:
            return None
        try:
            found = coverage.unaudited(self._services, listing.reports)
        except EXPECTED as error:
            missed = Missed([], 0, cause(error))
        else:
            missed = Missed([coverage.stand_in(commit) for commit in found.commits], found.looked, None, head)
        # A commit comes just after its report. Seen before it, it would be a false alarm.
        if reports_stamp(self._services) != stamp:
            return None
        self._covered = basis
        return missed


def of_project(reports: list[Report], checkout: Path) -> list[Report]:
    """The reports without those of other projects. Outside a repository, all of them.

    One whose project is unknown or gone stays, as this may be where it was moved to.
    """
    if not git_root(str(checkout)):
        return reports
    others = {report.project for report in reports} - {project_of(str(checkout))}
    others = {project for project in others if project and os.path.isdir(project)}
    return [report for report in reports if report.project not in others]


def matching(reports: Iterable[Report], wish: Wish) -> list[Report]:
    if wish.verdict:
        reports = (report for report in reports if report.verdict == wish.verdict)
    if wish.rule:
        reports = (report for report in reports if any(f.rule == wish.rule for f in report.findings))
    if words := wish.text.casefold().split():
        reports = (report for report in reports if all(map(_searched(report).__contains__, words)))
    return list(reports)


@cache
def _kind(verdict: str | None, trigger: str, _language: str) -> str:
    return f"{verdict or ''} {trigger} {local(verdict_word(verdict))} {local(trigger_word(trigger))}"


def _searched(r: Report) -> str:
    parts = [r.task and local(r.task), r.message, _kind(r.verdict, r.trigger, language()), r.source, r.actor]
    parts += (r.range, r.repository, r.commit, r.base, r.head, r.id, *r.paths)
    for finding in r.findings:
        parts += finding.rule, local(rule_name(finding.rule)), finding.file, local(finding.message)
    return "\n".join(filter(None, parts)).casefold()
