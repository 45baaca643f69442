"""The commits that no audit saw, as after `git commit --no-verify`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from sofagent_tui.core.audit.reports import commits
from sofagent_tui.core.audit.reports.commits import Commit
from sofagent_tui.core.audit.reports.latest import latest_reports
from sofagent_tui.core.audit.reports.report import ALONE, STAGED, Report
from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.base.secrets import mask
from sofagent_tui.core.base.times import HOUR
from sofagent_tui.core.env.git import Git
from sofagent_tui.core.env.repos import open_repo
from sofagent_tui.core.store.services import Services

WINDOW = 200
"""So many of the newest commits are looked at."""
FURTHEST = 5000
"""So many are looked at when all that is unaudited is to be audited."""


class Coverage(NamedTuple):
    commits: list[Commit]
    """Those that no audit saw, newest first. Secrets in their messages are masked."""
    looked: int
    """The commits that count: those from the first audit on. 0 if no audit is about any commit here."""
    earlier: Sequence[Commit] = ()
    """The recent commits from before the first audit, which do not count."""


def unaudited(services: Services, reports: Iterable[Report] | None = None, window: int = WINDOW) -> Coverage:
    """The recent commits that no report covers.

    Give `reports` if they are at hand. Raises UserError outside a git repository.
    """
    git = Git(services.places.repo)
    if not commits.resolve(git, "HEAD"):
        return Coverage([], 0)
    line = commits.log(git, f"-{window}", "--topo-order", "HEAD")
    # Commits that were amended or reset away still use up the audit that was theirs.
    known = {c.sha: c for c in commits.log(git, f"-{WINDOW}", "--reflog", "--not", "HEAD") + line}
    if reports is None:
        reports = latest_reports(services, None, min(commit.time for commit in line) - HOUR)[0]
    reports = sorted((r for r in reports if r.verdict), key=lambda report: report.time or 0)
    seen = audits_by_commit(git, reports, known)
    bases = {report.base for report in reports if report.range == STAGED and report.base}
    # A commit that was only reworded holds what was audited.
    contents = {(known[sha].parents, known[sha].tree) for sha in seen}
    audited = [(commit.parents, commit.tree) in contents for commit in line]
    oldest = max((n for n, c in enumerate(line) if audited[n] or c.parent in bases), default=-1)
    missed = (commit for n, commit in enumerate(line[: oldest + 1]) if commit.paths and not audited[n])
    earlier = [commit for commit in line[oldest + 1 : WINDOW] if commit.paths]
    return Coverage([commit._replace(message=mask(commit.message)) for commit in missed], oldest + 1, earlier)


def stand_in(commit: Commit) -> Report:
    """What takes the place of a report for a commit that no audit saw."""
    return Report(
        commit.time,
        None,
        trigger="unaudited",
        base=commit.parent,
        commit=commit.sha,
        message=commit.message,
        files=len(commit.paths),
        paths=commit.paths,
        actor=commit.author,
        id=commit.sha,
    )


def left_to_audit(services: Services) -> list[str]:
    """The unaudited commits, oldest first, or else the recent ones from before the first audit."""
    found = unaudited(services, window=FURTHEST)
    return [commit.sha for commit in reversed(found.commits or found.earlier)]


def head_of(services: Services) -> str | None:
    """What HEAD stands at, cheaply. None outside a repository, and before the first commit."""
    try:
        with open_repo(services.places.repo) as repo:
            # GitPython reads only SHA-1 references, and only from files.
            value = partial(repo.config_reader("repository").get_value, "extensions")
            if (value("objectformat", "sha1"), value("refstorage", "files")) != ("sha1", "files"):
                return Git(services.places.repo).resolve("HEAD")
            return repo.head.dereference_recursive(repo, "HEAD")
    except (*EXPECTED, ValueError):
        return None


def audits_by_commit(git: Git, reports: list[Report], known: dict[str, Commit]) -> dict[str, list[Report]]:
    """The audits that saw each of the `known` commits. `reports` run oldest first."""
    seen: dict[str, list[Report]] = {}
    for sha, report in _in_ranges(git, reports, known):
        seen.setdefault(sha, []).append(report)
    _add_staged(reports, known, seen)
    return seen


def _in_ranges(git: Git, reports: list[Report], known: dict[str, Commit]) -> Iterator[tuple[str, Report]]:
    # The last of the audits that asked for the same is enough.
    distinct = {(r.base, r.commit, r.head, r.range): r for r in reports if r.range != STAGED}
    for report in distinct.values():
        commit = known.get(report.commit or "")
        if commit and (commit.parents == (report.base,) or (report.range or "").endswith(ALONE)):
            yield commit.sha, report
        elif (report.commit or report.head) in known and (ends := commits.ends_of(git, report)):
            for sha in _ancestry(ends.commit, known) - _ancestry(ends.base, known):
                if ends.pinned or known[sha].time <= (report.time or 0):
                    yield sha, report


def _ancestry(sha: str | None, known: dict[str, Commit]) -> set[str]:
    found, waiting = set(), [sha]
    while waiting:
        if (commit := known.get(waiting.pop() or "")) and commit.sha not in found:
            found.add(commit.sha)
            waiting += commit.parents
    return found


def _add_staged(reports: list[Report], known: dict[str, Commit], seen: dict[str, list[Report]]) -> None:
    """Each audit by a hook that let a commit through accounts for one commit."""
    children: dict[str | None, list[Commit]] = defaultdict(list)
    for commit in reversed(known.values()):
        children[commit.parent].append(commit)
    taken: set[str] = set()
    for report in reports:
        let_through = report.trigger == "hook" and report.verdict != "fail"
        if report.range != STAGED or not (let_through or (report.tree and report.trigger != "hook")):
            continue
        base = known.get(report.base or "")
        near = children.get(report.base, []) + (children[base.parent] if base else [])
        free = (c for c in near if c.sha not in taken and commits.could_be(report, c, base))
        if made := commits.likeliest(report, free):
            taken.add(made.sha)
            # The audit of an amendment sees only what the amendment adds.
            if made.parent == report.base or report.base in seen:
                seen.setdefault(made.sha, []).append(report)
