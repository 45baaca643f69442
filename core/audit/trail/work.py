"""A project's commits since a time, each with the audit that judged it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import NamedTuple

from sofagent_tui.core.audit.reports import commits
from sofagent_tui.core.audit.reports.commits import Commit
from sofagent_tui.core.audit.reports.coverage import WINDOW, audits_by_commit
from sofagent_tui.core.audit.reports.diffs import find_ends
from sofagent_tui.core.audit.reports.latest import latest_reports
from sofagent_tui.core.audit.reports.report import ALONE, STAGED, Report
from sofagent_tui.core.base.problems import Problem
from sofagent_tui.core.base.secrets import mask
from sofagent_tui.core.base.times import DAY
from sofagent_tui.core.env.git import Git
from sofagent_tui.core.env.home import git_root
from sofagent_tui.core.env.projects import linked_worktrees
from sofagent_tui.core.store.services import Services

_MOST_OF_A_RANGE = 10


class Judged(NamedTuple):
    commit: Commit
    """Secrets in its message are masked."""
    folder: str
    """A checkout that has it."""
    report: Report | None
    """The latest audit of it alone, or else of a range that holds it."""

    @property
    def in_range(self) -> bool:
        """Whether its verdict is that of several commits together."""
        return self.report is not None and not _is_alone(self.report, self.commit)


class Work(NamedTuple):
    commits: list[Judged]
    """Those on a local branch or in a checkout, oldest first."""
    loose: list[Report]
    """The project's audits of what is on no branch, such as a commit that the hook stopped."""
    repositories: list[Git]
    problems: list[Problem]


def work_since(services: Services, project: str, since: float) -> Work:
    """Reads the project's repository, and those of its submodules that have an audit."""
    earliest = max(0, since - DAY)
    found, problems = latest_reports(services, None, earliest)
    reports = [report for report in found if report.verdict and report.project in (None, project)]
    audited = {report.repository for report in reports if report.project and report.repository}
    judged: list[Judged] = []
    used: set[str] = set()
    shas: set[str] = set()
    repositories = list(_repositories([project, *linked_worktrees(project), *sorted(audited)]))
    for git, heads in repositories:
        line = commits.log(git, f"--max-age={int(earliest)}", "--date-order", "--branches", *heads)
        # Commits that were amended or reset away still use up the audit that was theirs.
        away = commits.log(git, f"-{WINDOW}", "--reflog", "--not", "--branches", *heads)
        seen = audits_by_commit(git, reports, {commit.sha: commit for commit in away + line})
        shas.update(sha for commit in away + line for sha in (commit.sha, *commit.parents))
        for commit in reversed(line):
            audits = seen.get(commit.sha, [])
            used.update(report.id for report in audits)
            if commit.time >= since:
                best = max(audits, key=lambda r: (_is_alone(r, commit), r.time or 0), default=None)
                judged.append(Judged(commit._replace(message=mask(commit.message)), git.root, best))
    # sofagent keeps one history for all repositories, so its audit is ours only if it names our commit.
    ours = (r for r in reports if r.project or r.repository == project or {r.base, r.head} & shas)
    on_branches = {each.commit.sha for each in judged}
    latest = {
        (report.base, report.commit) if report.commit else report.id: report
        for report in ours
        if report.id not in used and report.commit not in on_branches and (report.date or 0) >= since
    }
    judged.sort(key=lambda each: each.commit.time)
    return Work(judged, list(latest.values()), [git for git, _heads in repositories], problems)


def commits_of(folder: str, report: Report) -> list[Commit]:
    """The commit that a report is about, or the newest few of its range."""
    stopped = report.trigger == "hook" and report.verdict == "fail"
    if stopped or report.trigger in ("event", "daemon", "loop") or not git_root(folder):
        return []
    if not (ends := find_ends(git := Git(folder), report)[0]):
        return []
    if ends.base and ".." in (report.range or ""):
        return commits.log(git, f"-{_MOST_OF_A_RANGE}", ends.commit, "--not", ends.base)
    return commits.log(git, "-1", ends.commit)


def _repositories(folders: list[str]) -> Iterator[tuple[Git, list[str]]]:
    """Each repository among these checkouts once, with the commits at which its checkouts stand."""
    checkouts: dict[str, list[Git]] = {}
    for folder in dict.fromkeys(folders):
        if os.path.isdir(folder) and git_root(folder) == folder:
            git = Git(folder)
            checkouts.setdefault(git.common, []).append(git)
    for gits in checkouts.values():
        yield gits[0], [head for git in gits if (head := git.resolve("HEAD"))]


def _is_alone(report: Report, commit: Commit) -> bool:
    if report.range == STAGED or (report.range or "").endswith(ALONE):
        return True
    if report.commit:
        return (report.base, report.commit) == (commit.parent, commit.sha)
    return report.head == commit.sha and report.range in ("HEAD~1..HEAD", "HEAD^..HEAD", "HEAD~..HEAD")
