"""Which commits are meant by a name, a range or a date."""

from __future__ import annotations

import os
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.env.git import Commit, Git
from sofagent_tui.core.files import MB
from sofagent_tui.core.files.reading import read_text


class Span(NamedTuple):
    fork: str | None
    """The commit that the span starts from. None before the first commit."""
    head: Commit
    commits: list[Commit]
    """All that `head` adds to it, newest first. For a merge, those that it brings in are among them."""


def is_range(target: str) -> bool:
    return ".." in target


def span_of(git: Git, target: str) -> Span:
    """One commit from its first parent on, or a range from where its two ends parted."""
    if not is_range(target):
        head = commit_named(git, target)
        if len(head.parents) < 2:
            return Span(next(iter(head.parents), None), head, [head])
        return Span(head.parents[0], head, git.commits("--topo-order", f"{head.parents[0]}..{head.sha}"))
    start, _dots, end = target.replace("...", "..").partition("..")
    head, first = commit_named(git, end or "HEAD"), commit_named(git, start or "HEAD")
    if head.sha == first.sha:
        return Span(head.sha, head, [])
    fork = git.answer("merge-base", first.sha, head.sha)
    if fork == head.sha:
        raise UserError(say("the range '{range}' holds no commit; is it the wrong way round?", range=target))
    return Span(fork, head, git.commits("--topo-order", f"{first.sha}..{head.sha}"))


def select_commits(git: Git, target: str | None, since: float | None = None) -> list[Commit]:
    """The commits of a range, or those that a commit reaches from a time on. Parents come first.

    With only a time, every local branch counts, since agents commit in worktrees of their own.
    """
    branches, target = [] if target else ["--branches"], target or "HEAD"
    if since is None or is_range(target):
        found = span_of(git, target).commits
        return [commit for commit in reversed(found) if since is None or commit.time >= since]
    # Git's own `--since` stops at an older commit, and so misses what lies behind one with a wrong date.
    head = commit_named(git, target).sha
    listing = git.ask("rev-list", "--timestamp", "--date-order", *branches, head, "--")
    rows = (line.split() for line in reversed(listing.decode().splitlines()))
    return git.commits_named(sha for time, sha in rows if int(time) >= since)


def commit_named(git: Git, name: str) -> Commit:
    if sha := git.resolve(name):
        return git.commits("-1", sha)[0]
    if name == "HEAD":
        raise UserError(say("there is no commit yet; --staged audits the staged changes"))
    raise UserError(say("'{name}' names no commit in this repository", name=name))


def is_cut_off(git: Git, commit: Commit) -> bool:
    """Whether a shallow clone lacks the commit's parents, so that it seems to add every file."""
    file = os.path.join(git.common, "shallow")
    if commit.parents or not os.path.isfile(file) or commit.sha not in read_text(file, 64 * MB, "replace"):
        return False
    return b"\nparent " in git.ask("cat-file", "commit", commit.sha).partition(b"\n\n")[0]


def require_parents(git: Git, commit: Commit) -> None:
    if is_cut_off(git, commit):
        raise UserError(
            say(
                "this shallow clone lacks the parent of {sha}; run 'git fetch --unshallow'",
                sha=commit.sha[:12],
            )
        )
