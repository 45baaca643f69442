"""What is audited: a commit, a range or the staged changes, as files and messages."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sofagent_tui.core.audit.engine.contents import TOTAL_LIMIT, Contents, differing_from_all
from sofagent_tui.core.audit.engine.file import File
from sofagent_tui.core.audit.engine.selection import commit_named, is_range, require_parents, span_of
from sofagent_tui.core.audit.reports.report import ALONE
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.env.git import Commit, Git
from sofagent_tui.core.files import MB, AnyPath
from sofagent_tui.core.files.reading import read_text

AT_ONCE = 100
"""How many commits one question to git is about."""


class Change(NamedTuple):
    label: str
    """What was asked for, as git would take it."""
    base: Commit | None
    """None before the first commit."""
    head: Commit | None
    """None for the staged changes."""
    messages: list[str] | None
    """Of every commit, newest first. None where there is none yet."""
    merge: bool
    time: float
    files: list[File]
    commits: Sequence[Commit] = ()
    """Of a range or a merge, every commit that it brings, newest first."""


def committed(git: Git, target: str) -> Change:
    """One commit against its first parent, or what a range adds since its two ends parted."""
    if target.endswith(ALONE):
        ((_commit, change),) = one_by_one(git, [commit_named(git, target.removesuffix(ALONE))])
        if isinstance(change, UserError):
            raise change
        return change
    fork, head, commits = span_of(git, target)
    for commit in commits:
        require_parents(git, commit)
    base = git.commits("-1", fork)[0] if fork else None
    messages = [commit.message for commit in (commits if is_range(target) else [head])]
    merge = not is_range(target) and len(head.parents) > 1
    files = Contents(git).files(differing_from_all(git.changed_paths(fork, head.sha)))
    # Git cuts a commit's time down to the second.
    return Change(target, base, head, messages, merge, head.time + 1, files, commits)


def one_by_one(git: Git, commits: Sequence[Commit]) -> Iterator[tuple[Commit, Change | UserError]]:
    """What each commit itself adds, or why that cannot be read. A merge adds what no parent has."""
    for start in range(0, len(commits), AT_ONCE):
        some = commits[start : start + AT_ONCE]
        try:
            bases = {base.sha: base for base in git.commits_named({c.parents[0] for c in some if c.parents})}
            groups = [differing_from_all(*changes) for changes in git.changed_by(some)]
        except UserError as error:
            # One damaged commit must not take the others with it.
            for commit in some:
                yield from one_by_one(git, [commit]) if len(some) > 1 else [(commit, error)]
            continue
        contents = Contents(git, (group for own in groups for group in own))
        for commit, own in zip(some, groups, strict=True):
            try:
                require_parents(git, commit)
                files = contents.files(own)
            except UserError as error:
                yield commit, error
                continue
            base, merge = bases[commit.parents[0]] if commit.parents else None, len(commit.parents) > 1
            label = commit.sha + (ALONE if merge else "")
            yield commit, Change(label, base, commit, [commit.message], merge, commit.time + 1, files)


def staged(git: Git, now: float, message_file: AnyPath | None = None, amending: bool = False) -> Change:
    """What the next commit adds to its parents. One that is `amending` has those of the last commit."""
    head = git.resolve("HEAD")
    if head and amending:
        parents = list(git.commits("-1", head)[0].parents)
    else:
        parents = [head, *_being_merged(git)] if head else []
    base = git.commits("-1", parents[0])[0] if parents else None
    messages = None if message_file is None else [_draft(git, message_file)]
    changes = [git.changed_paths(parent, None) for parent in parents] or [git.changed_paths(None, None)]
    files = Contents(git).files(differing_from_all(*changes))
    return Change("--cached", base, None, messages, len(parents) > 1, now, files)


def between(git: Git, trees: tuple[str, str], times: tuple[float, float]) -> Change:
    """Work from one tree to another, with its start and end. It adds a commit, so `git` must be our own."""
    # It counts as written long ago, or its files would count as recent work.
    commit = f"tree {trees[0]}\nauthor - <> 1 +0000\ncommitter - <> {times[0]:.0f} +0000\n\n"
    sha = git.ask("hash-object", "-t", "commit", "-w", "--stdin", stdin=commit.encode()).decode().strip()
    base = git.commits("-1", sha)[0]._replace(time=times[0])
    files = Contents(git).files(differing_from_all(git.changed_paths(*trees)))
    return Change("..".join(trees), base, None, None, False, times[1], files)


def _being_merged(git: Git) -> list[str]:
    """The commits that are being merged into HEAD. Only the file itself names more than the first."""
    file = _git_file(git, "MERGE_HEAD")
    names = read_text(file, MB, "replace").split() if os.path.isfile(file) else []
    return [sha for name in names if (sha := git.resolve(name))]


def _draft(git: Git, file: AnyPath) -> str:
    """The message that git will make of the file that it hands to the commit-msg hook."""
    text = read_text(file or _newest_draft(git), TOTAL_LIMIT, "replace")
    # Git sets this when it opens no editor, and then it keeps lines such as "#12 Fix the cart".
    if os.environ.get("GIT_EDITOR") == ":":
        return text.strip()
    mark = git.answer("config", "core.commentChar") or "#"
    mark = "#" if mark == "auto" else mark
    text = text.partition(f"{mark} {'-' * 24} >8 {'-' * 24}")[0]
    return "\n".join(line for line in text.split("\n") if not line.startswith(mark)).strip()


def _newest_draft(git: Git) -> str:
    """The message file, for a hook that is not told it: pre-commit's `files` setting can filter it out."""
    paths = [_git_file(git, name) for name in ("COMMIT_EDITMSG", "MERGE_MSG")]
    return max(filter(os.path.isfile, paths), key=os.path.getmtime, default=paths[0])


def _git_file(git: Git, name: str) -> str:
    return os.path.join(git.root, git.answer("rev-parse", "--git-path", name) or "")
