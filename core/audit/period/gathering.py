"""Gathers what happened in one project over a period."""

from __future__ import annotations

import functools
import json
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from sofagent_tui.core.audit.chains.verify import Verification, verify
from sofagent_tui.core.audit.engine.accepted import key
from sofagent_tui.core.audit.reports import finding_waivers
from sofagent_tui.core.audit.reports.report import Report, Verdict
from sofagent_tui.core.audit.trail.makers import Maker, Makers
from sofagent_tui.core.audit.trail.work import Judged, work_since
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import Problem, UserError
from sofagent_tui.core.base.times import iso, parse_since, parse_time
from sofagent_tui.core.calls import waivers
from sofagent_tui.core.calls.periods import GraveCall, grave_calls
from sofagent_tui.core.env.git import Git
from sofagent_tui.core.env.projects import project_of
from sofagent_tui.core.sessions.usage import UsageReport, usage_of_project
from sofagent_tui.core.store import Store
from sofagent_tui.core.store.services import Services

Standing = Verdict | Literal["unaudited", "empty"]
"""An `empty` commit changes nothing itself, as a clean merge does, and so needs no audit."""


class Made(NamedTuple):
    judged: Judged
    maker: Maker | None

    @property
    def standing(self) -> Standing:
        commit, _folder, report = self.judged
        if not commit.paths and (report is None or self.judged.in_range):
            return "empty"
        return (report and report.verdict) or "unaudited"

    def as_json(self) -> dict[str, object]:
        commit, _folder, report = self.judged
        return {
            "commit": commit.sha,
            "time": iso(commit.time),
            "author": commit.author,
            "title": commit.title,
            "verdict": self.standing,
            "report": report and report.id,
            "in_range": self.judged.in_range,
            "made_by": self.maker and self.maker.as_json(),
        }


class Excuse(NamedTuple):
    """A waiver of a finding, as the ledger has it."""

    at: float
    rule: str
    path: str
    reason: str
    who: str
    ends_at: float
    """When it runs out, or when it was revoked or replaced."""

    def as_json(self) -> dict[str, object]:
        return {**self._asdict(), "at": iso(self.at), "ends_at": iso(self.ends_at)}


class Period(NamedTuple):
    project: str
    since: float
    until: float
    """The first moment that is outside it."""
    made_at: float
    commits: list[Made]
    loose: list[Report]
    """The audits with findings whose change is on no branch."""
    excuses: list[Excuse]
    waivers: list[waivers.Waiver]
    calls: list[GraveCall]
    days: UsageReport
    models: UsageReport
    chains: Verification
    problems: list[Problem]

    @property
    def reports(self) -> list[Report]:
        """Each audit once, although a range's stands for several commits."""
        of_commits = (made.judged.report for made in self.commits)
        return list({report.id: report for report in (*of_commits, *self.loose) if report}.values())

    def as_json(self) -> dict[str, object]:
        return {
            "project": self.project,
            "since": iso(self.since),
            "until": iso(self.until),
            "commits": [made.as_json() for made in self.commits],
            "reports": [report.as_json() for report in self.reports],
            "finding_waivers": [excuse.as_json() for excuse in self.excuses],
            "waivers": [waiver.as_json() for waiver in self.waivers],
            "grave_calls": [call.as_json() for call in self.calls],
            "usage": {
                **self.days.total.as_json(),
                "days": [group.as_json() for group in self.days.groups],
                "models": [group.as_json() for group in self.models.groups],
            },
            "chains": self.chains.as_json(),
            "problems": [problem.text for problem in self.problems],
        }


def bounds(since: str, until: str | None, now: float) -> tuple[float, float]:
    """The period that was typed. A last day counts whole, and a duration counts back from the end."""
    end = float(int(now) + 1)
    if until is not None:
        if (last := parse_time(until)) is None:
            raise UserError(say("'{text}' is not a date; write it like 2026-12-25", text=until))
        if not re.search(r"[:：时点]|\dT\d", until):
            last = (datetime.fromtimestamp(min(last, now)) + timedelta(days=1)).timestamp()
        end = min(end, last)
    start = max(0.0, parse_since(since, end))
    if start >= end:
        raise UserError(say("the period is empty: it must start before it ends, and before now"))
    return start, end


def gather(services: Services, since: float, until: float) -> Period:
    """Reads the period of the project that `services` is in. What cannot be read is among its problems."""
    store, project = services.store, project_of(str(services.places.repo))
    work, makers = work_since(services, project, since), Makers(store, project)
    project_at = functools.cache(project_of)
    calls = [c for c in grave_calls(store, since, until) if (c.project or project_at(c.workspace)) == project]
    # A waiver's worktree may be gone, but the call that it was made from knows its project.
    sources = {call.id for call in calls}
    granted = [
        waiver
        for waiver in waivers.granted_between(store, since, until)
        if waiver.call_id in sources or (waiver.project or project_at(waiver.workspace)) == project
    ]
    excuses = (excuse for git in work.repositories for excuse in _excuses(store, git))
    days, models = usage_of_project(services, project, since, until)
    return Period(
        project,
        since,
        until,
        services.clock(),
        [Made(each, makers.of_commit(each.commit)) for each in work.commits if each.commit.time < until],
        [report for report in work.loose if report.findings and (report.date or 0) < until],
        sorted(excuse for excuse in excuses if excuse.at < until and excuse.ends_at > since),
        granted,
        calls,
        days,
        models,
        verify(services),
        [*work.problems, *days.problems],
    )


def _excuses(store: Store, git: Git) -> Iterator[Excuse]:
    """Every waiver of a finding that a repository has ever had."""
    latest: dict[tuple[str, str], Excuse] = {}
    for at, kind, text in finding_waivers.entries(store, key(git)):
        body = json.loads(text)
        # An entry that lacks its fields was tampered with, which the check of the chains reports.
        fields = body if isinstance(body, dict) else {}
        rule, path, reason, who = (str(fields.get(name, "?")) for name in ("rule", "path", "reason", "who"))
        if before := latest.pop((rule, path), None):
            yield before._replace(ends_at=min(before.ends_at, at))
        if kind == "finding.waived":
            latest[rule, path] = Excuse(
                at, rule, path, reason, who, parse_time(fields.get("expires_at")) or at
            )
    yield from latest.values()
