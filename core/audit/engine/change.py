"""What is audited: a commit, a range or the staged changes, as files and messages."""

from __future__ import annotations

import os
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


def staged(git: Git, now: float, message_file: AnyPath | None = None) -> Change:
    parent = git.resolve("HEAD")
    base = git.commits("-1", parent)[0] if parent else None
    messages = None if message_file is None else [_draft(git, message_file)]
    merge = git.resolve("MERGE_HEAD") is not None
    return Change("--cached", base, None, messages, merge, now, _files(git, git.changed_paths(parent, None)))


def _commit(git: Git, name: str) -> Commit:
    if sha := git.resolve(name):
        return git.commits("-1", sha)[0]
    if name == "HEAD":
        raise UserError(say("there is no commit yet; --staged audits the staged changes"))
    raise UserError(say("'{name}' names no commit in this repository", name=name))


def _draft(git: Git, file: AnyPath) -> str:
    """The message that git will make of the file that it hands to the commit-msg hook."""
    text = read_text(file, TOTAL_LIMIT, "replace")
    # Git sets this when it opens no editor, and then it keeps lines such as "#12 Fix the cart".
    if os.environ.get("GIT_EDITOR") == ":":
        return text.strip()
    mark = git.answer("config", "core.commentChar") or "#"
    mark = "#" if mark == "auto" else mark
    text = text.partition(f"{mark} {'-' * 24} >8 {'-' * 24}")[0]
    return "\n".join(line for line in text.split("\n") if not line.startswith(mark)).strip()


def _files(git: Git, entries: list[ChangedPath]) -> list[File]:
    sizes = git.sizes({blob for entry in entries for blob in (entry.old_blob, entry.blob) if blob})
    new, wanted, room = {entry.blob for entry in entries}, [], TOTAL_LIMIT
    # New before old and small before large, so that ballast cannot crowd out what matters.
    for blob in sorted(sizes, key=lambda blob: (blob not in new, sizes[blob])):
        if sizes[blob] <= min(FILE_LIMIT, room):
            wanted.append(blob)
            room -= sizes[blob]
    contents = git.contents(wanted)
    return [
        File(entry, contents.get(entry.old_blob or "", b""), contents.get(entry.blob) if entry.blob else b"")
        for entry in entries
    ]
