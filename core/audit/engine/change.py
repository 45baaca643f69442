"""What is audited: a commit, a range or the staged changes, as files and messages."""

from __future__ import annotations

import os
from itertools import chain
from typing import NamedTuple

from sofagent_tui.core.audit.engine.file import File
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.env.git import ChangedPath, Commit, Git
from sofagent_tui.core.files import MB, AnyPath
from sofagent_tui.core.files.reading import read_text

FILE_LIMIT = 32 * MB
TOTAL_LIMIT = 512 * MB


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


def committed(git: Git, target: str) -> Change:
    """One commit against its first parent, or what a range adds since its two ends parted."""
    start, dots, end = target.replace("...", "..").partition("..")
    head = _commit(git, end or "HEAD" if dots else target)
    if dots:
        first = _commit(git, start or "HEAD")
        fork = git.answer("merge-base", first.sha, head.sha)
        if fork == head.sha != first.sha:
            raise UserError(
                say("the range '{range}' holds no commit; is it the wrong way round?", range=target)
            )
        commits = git.commits(f"{first.sha}..{head.sha}")
    else:
        fork, commits = next(iter(head.parents), None), [head]
    base = git.commits("-1", fork)[0] if fork else None
    messages = [commit.message for commit in commits]
    merge = not dots and len(head.parents) > 1
    # Git cuts a commit's time down to the second.
    return Change(
        target, base, head, messages, merge, head.time + 1, _files(git, git.changed_paths(fork, head.sha))
    )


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
    return Change("--cached", base, None, messages, len(parents) > 1, now, _files(git, *changes))


def between(git: Git, trees: tuple[str, str], times: tuple[float, float]) -> Change:
    """Work from one tree to another, with its start and end. It adds a commit, so `git` must be our own."""
    # It counts as written long ago, or its files would count as recent work.
    commit = f"tree {trees[0]}\nauthor - <> 1 +0000\ncommitter - <> {times[0]:.0f} +0000\n\n"
    sha = git.ask("hash-object", "-t", "commit", "-w", "--stdin", stdin=commit.encode()).decode().strip()
    base = git.commits("-1", sha)[0]._replace(time=times[0])
    return Change("..".join(trees), base, None, None, False, times[1], _files(git, git.changed_paths(*trees)))


def _being_merged(git: Git) -> list[str]:
    """The commits that are being merged into HEAD. Only the file itself names more than the first."""
    file = _git_file(git, "MERGE_HEAD")
    names = read_text(file, MB, "replace").split() if os.path.isfile(file) else []
    return [sha for name in names if (sha := git.resolve(name))]


def _commit(git: Git, name: str) -> Commit:
    if sha := git.resolve(name):
        return git.commits("-1", sha)[0]
    if name == "HEAD":
        raise UserError(say("there is no commit yet; --staged audits the staged changes"))
    raise UserError(say("'{name}' names no commit in this repository", name=name))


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


def _files(git: Git, *changes: list[ChangedPath]) -> list[File]:
    """The files that differ from every parent. `changes` has the differences from each."""
    by_path: dict[str, list[ChangedPath]] = {}
    for entry in chain(*changes):
        by_path.setdefault(entry.path, []).append(entry)
    # A file that one parent has under this name is neither new nor renamed.
    groups = [
        sorted(group, key=lambda entry: entry.status != "M")
        for group in by_path.values()
        if len(group) >= len(changes)
    ]
    contents = _contents(git, list(chain(*groups)))
    files = []
    for entry, *others in groups:
        old, *other_olds = (contents.get(each.old_blob or "", b"") for each in (entry, *others))
        files.append(File(entry, old, contents.get(entry.blob) if entry.blob else b"", other_olds))
    return files


def _contents(git: Git, entries: list[ChangedPath]) -> dict[str, bytes]:
    """The blobs on both sides, as far as the limits allow."""
    sizes = git.sizes({blob for entry in entries for blob in (entry.old_blob, entry.blob) if blob})
    new, wanted, room = {entry.blob for entry in entries}, [], TOTAL_LIMIT
    # New before old and small before large, so that ballast cannot crowd out what matters.
    for blob in sorted(sizes, key=lambda blob: (blob not in new, sizes[blob])):
        if sizes[blob] <= min(FILE_LIMIT, room):
            wanted.append(blob)
            room -= sizes[blob]
    return git.contents(wanted)
