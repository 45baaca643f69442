"""Finds the commits that a report is about. A hook audits a commit before it exists, and cannot name it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from sofagent_tui.core.audit.reports.report import Report
from sofagent_tui.core.env.git import Git

_FORMAT = "--format=%x01%H%x02%P%x02%T%x02%ct%x02%at%x02%an%x02%B%x02"
_MASKED = re.compile(r"\S*\*\*\*\S*")


class Commit(NamedTuple):
    sha: str
    parents: tuple[str, ...]
    tree: str
    time: float
    authored: float
    author: str
    message: str
    paths: tuple[str, ...]
    """Of a merge, only those that differ from every parent."""

    @property
    def title(self) -> str:
        return self.message.partition("\n")[0]

    @property
    def parent(self) -> str | None:
        return self.parents[0] if self.parents else None


def log(git: Git, *selection: str) -> list[Commit]:
    """The commits that `git log` selects, with their paths, newest first."""
    plain = (
        "--no-color",
        "--no-show-signature",
        "--no-notes",
        "--encoding=UTF-8",
        "--no-relative",
        "--no-textconv",
    )
    listing = git.ask("log", *plain, _FORMAT, "--root", "--cc", "-M", "--name-only", "-z", *selection, "--")
    commits = []
    # A message may hold the marks too, so a commit is known by the SHA after its mark.
    for entry in re.split("\x01(?=[0-9a-f]{40,64}\x02)", listing.decode(errors="backslashreplace"))[1:]:
        head, _mark, names = entry.rpartition("\x02")
        fields = head.split("\x02", 6)
        if len(fields) == 7 and fields[3].isdecimal() and fields[4].isdecimal():
            sha, parents, tree, time, authored, author, message = fields
            paths = tuple(filter(None, names.lstrip("\0\n").split("\0")))
            times = float(time), float(authored)
            commits.append(Commit(sha, tuple(parents.split()), tree, *times, author, message.strip(), paths))
    return commits


def resolve(git: Git, name: str) -> str | None:
    """The commit that `name` stands for here. A record's text is looked up only if it is a plain name."""
    return git.resolve(name) if re.fullmatch(r"\w[\w./@{}~^-]{0,200}", name) else None


class Ends(NamedTuple):
    base: str | None
    commit: str
    pinned: bool = True
    """False where a name had to be looked up today, and may have moved since the audit."""


def ends_of(git: Git, report: Report) -> Ends | None:
    """The two ends of an audit of commits. None if it was none, or they are not in this repository."""
    if report.commit:
        return Ends(report.base, report.commit) if resolve(git, report.commit) else None
    if not (report.range and report.head and ".." in report.range and resolve(git, report.head)):
        return None
    start, _dots, end = report.range.replace("...", "..").partition("..")
    names = [re.sub(r"^(?:HEAD|@|)(?=$|[~^])", report.head, name) for name in (start, end)]
    base, commit = (resolve(git, name) for name in names)
    if not (base and commit):
        return None
    if "..." in report.range:
        base = git.answer("merge-base", base, commit) or base
    return Ends(base, commit, all(re.match(r"[0-9a-f]{7}", name) for name in names))


def could_be(report: Report, commit: Commit, base: Commit | None) -> bool:
    """Whether `commit` could have been made of the staged changes that `report` is about."""
    if commit.parent != report.base and not amends(commit, base):
        return False
    if report.tree:
        return report.tree == commit.tree
    if (
        report.paths
        and commit.paths
        and len(commit.parents) < 2
        and set(report.paths).isdisjoint(commit.paths)
    ):
        return False
    if report.trigger != "hook":
        return report.files == len(commit.paths) and commit.time >= int(report.time or 0)
    return _same_title(report.message or report.task or "", commit.title)


def amends(commit: Commit, base: Commit | None) -> bool:
    """An amended commit takes the place of HEAD, and keeps its author's time."""
    if base is None or base.sha == commit.sha or commit.time < base.time:
        return False
    return (commit.parents, commit.authored) == (base.parents, base.authored)


def likeliest(report: Report, commits: Iterable[Commit]) -> Commit | None:
    def distance(commit: Commit) -> tuple[bool, bool, float]:
        amended = commit.parent != report.base
        return amended, report.files != len(commit.paths), abs(commit.time - int(report.time or 0))

    return min(commits, key=distance, default=None)


def _same_title(message: str, title: str) -> bool:
    """Whatever was masked in the report stands for anything."""
    lines = [line.strip() for line in message.split("\n") if line.strip()]
    # The file that a hook is given may still hold the editor's comments.
    firsts = {*lines[:1], next((line for line in lines if not line.startswith("#")), "")}
    return any(_fits(first, title.strip()) for first in firsts)


def _fits(pattern: str, title: str) -> bool:
    first, *pieces = _MASKED.split(pattern[:1000])
    if not pieces:
        return first == title[:1000]
    at = len(first)
    return title.startswith(first) and all((at := title.find(piece, at)) >= 0 for piece in pieces)
