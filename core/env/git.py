"""The one way to run git, hardened so that a repository cannot steer it.

Git is told to ignore replaced objects and grafts, to take no optional lock, to start no file monitor and to
reach no remote. Callers use plumbing where they can, so that attributes, text converters, external diff
programs and display settings have no part in an answer.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Literal, NamedTuple, cast

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError, UserError
from sofagent_tui.core.env import programs
from sofagent_tui.core.env.home import git_root
from sofagent_tui.core.files import AnyPath

TIMEOUT = 300
SYMLINK, SUBMODULE = "120000", "160000"

ENVIRONMENT = {
    "LC_ALL": "C",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    # A replacement or a graft would show us other objects than those that get pushed.
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_GRAFT_FILE": os.path.join(os.devnull, "none"),
    # A partial clone would fetch what it lacks, through a program that its settings name.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
}
NO_MONITOR = "core.fsmonitor=false"
_COMPARE = ("-r", "--find-renames", "-l2000", "--ignore-submodules=none")
_RAW = (*_COMPARE, "-z", "--raw", "--no-abbrev")

Status = Literal["A", "M", "D", "R", "T"]
"""Added, modified, deleted, renamed, or changed in type."""


def git_command(*words: str) -> list[str]:
    """The command line of a hardened git. Whoever starts it gives it `ENVIRONMENT` too."""
    return ["git", "-c", NO_MONITOR, *words]


def run_git(
    folder: AnyPath,
    *words: str,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    timeout: float = TIMEOUT,
) -> programs.Finished:
    """Runs git in `folder`, which need not be a repository yet. `env` adds to the hardened environment."""
    environment = {**ENVIRONMENT, **(env or {})}
    return programs.run(git_command(*words), timeout=timeout, cwd=folder, env=environment, stdin=stdin)


class Commit(NamedTuple):
    sha: str
    parents: tuple[str, ...]
    time: float
    authored: float
    author: str
    message: str


class ChangedPath(NamedTuple):
    """One changed path. A blob that does not exist is None."""

    status: Status
    path: str
    old_path: str
    mode: str
    old_blob: str | None
    blob: str | None


class Git:
    """One repository. `env` may give it a `GIT_DIR` or a `GIT_INDEX_FILE` other than its own."""

    def __init__(self, folder: AnyPath, env: Mapping[str, str] | None = None) -> None:
        self._env = env
        self.root = git_root(os.fspath(folder)) or os.fspath(folder)
        found = self._run("rev-parse", "--git-common-dir")
        if found.code:
            said = found.stderr.decode(errors="replace").partition("\n")[0].removeprefix("fatal: ")
            raise FileError(folder, say("not a git repository") if "not a git repo" in said else said)
        self.common = os.path.realpath(os.path.join(self.root, os.fsdecode(found.stdout[:-1])))
        """The folder that all worktrees of the repository share. It stands for the repository."""

    def _run(self, *words: str, stdin: bytes = b"") -> programs.Finished:
        return run_git(self.root, *words, env=self._env, stdin=stdin)

    def ask(self, *words: str, stdin: bytes = b"") -> bytes:
        """What git prints. A failure is a UserError."""
        done = self._run(*words, stdin=stdin)
        if done.code:
            raise UserError(say("git {command} failed: {cause}", command=words[0], cause=done.complaint))
        return done.stdout

    def answer(self, *words: str) -> str | None:
        """Git's one line of answer to a question, or None if it fails."""
        done = self._run(*words)
        return None if done.code else os.fsdecode(done.stdout).removesuffix("\n")

    def resolve(self, name: str) -> str | None:
        """The commit that `name` stands for, if any."""
        if name.startswith(("-", "^")) or "\0" in name:
            return None
        # In two steps, because a suffix would become part of a search such as `:/text`.
        found = self.answer("rev-parse", "--verify", "--quiet", name) if name.startswith(":") else name
        return found and self.answer("rev-parse", "--verify", "--quiet", found + "^{commit}")

    def commits(self, *selection: str, stdin: bytes = b"") -> list[Commit]:
        """The commits that `git rev-list` selects, newest first."""
        form = "--format=%x00%H%x00%P%x00%ct%x00%at%x00%an%x00%B%x00"
        listing = self.ask("rev-list", "--encoding=UTF-8", form, *selection, "--", stdin=stdin)
        fields = listing.decode(errors="replace").split("\0")
        rows = (fields[at : at + 6] for at in range(1, len(fields), 7))
        return [
            Commit(sha, tuple(parents.split()), float(time or 0), float(authored or 0), author, text.strip())
            for sha, parents, time, authored, author, text in rows
        ]

    def commits_named(self, shas: Iterable[str]) -> list[Commit]:
        """These commits, in this order."""
        names = "".join(f"{sha}\n" for sha in shas).encode()
        return self.commits("--no-walk=unsorted", "--stdin", stdin=names) if names else []

    def changed_by(self, commits: Sequence[Commit]) -> list[list[list[ChangedPath]]]:
        """For each commit, what it changes against each of its parents, or against nothing."""
        pairs = (f"{commit.sha} {parent}".strip() for commit in commits for parent in commit.parents or [""])
        asked = "".join(f"{pair}\n" for pair in pairs).encode()
        changes = iter(
            _changes(self.ask("diff-tree", "--stdin", "--always", "--root", *_RAW, stdin=asked))[1:]
        )
        return [list(islice(changes, len(commit.parents) or 1)) for commit in commits]

    def changed_paths(
        self, base: str | None, head: str | None, only: Sequence[str] = ()
    ) -> list[ChangedPath]:
        """What changed from `base` (None before the first commit) to `head` (None for the index)."""
        base = base or self._empty_tree()
        if head:
            listing = self.ask("diff-tree", *_RAW, base, head, "--", *only)
        else:
            listing = self.ask("diff-index", "--cached", "--ita-invisible-in-index", *_RAW, base, "--", *only)
        return _changes(listing)[0]

    def patches(self, base: str | None, head: str, only: Sequence[str]) -> dict[str, bytes]:
        """The hunks of each changed path that matches the pathspecs in `only`.

        Every file counts as text, or an attribute in the repository could hide its changes.
        """
        base = base or self._empty_tree()
        listing = self.ask("diff-tree", *_COMPARE, "--patch", "--text", base, head, "--", *only)
        sections = iter(re.split(rb"(?m)^diff --git ", listing)[1:])
        patches = {}
        for change in self.changed_paths(base, head, only):
            # Git shows a change of type as a removal and an addition.
            own = islice(sections, 2 if change.status == "T" else 1)
            patches[change.path] = b"".join(
                part[part.index(b"\n@@") + 1 :] for part in own if b"\n@@" in part
            )
        return patches

    def _empty_tree(self) -> str:
        return self.ask("hash-object", "-t", "tree", "--stdin").decode().strip()

    def sizes(self, blobs: Iterable[str]) -> dict[str, int]:
        sizes = {}
        for line in self._batch("--batch-check", blobs).decode().splitlines():
            blob, *_kind, size = line.split()
            if not size.isdecimal():
                raise UserError(say("the repository lacks the object {sha}; fetch it first", sha=blob))
            sizes[blob] = int(size)
        return sizes

    def contents(self, blobs: Iterable[str]) -> dict[str, bytes]:
        stream, contents, at = self._batch("--batch", blobs), {}, 0
        while at < len(stream):
            start = stream.index(b"\n", at) + 1
            blob, _kind, size = stream[at:start].decode().split()
            contents[blob] = stream[start : start + int(size)]
            at = start + int(size) + 1
        return contents

    def _batch(self, mode: str, blobs: Iterable[str]) -> bytes:
        names = "".join(f"{blob}\n" for blob in blobs).encode()
        return self.ask("cat-file", mode, "--buffer", stdin=names) if names else b""


def _changes(listing: bytes) -> list[list[ChangedPath]]:
    """Reads git's raw diff format. The name of a commit in it starts a further list."""
    fields = iter(listing.decode(errors="backslashreplace").split("\0")[:-1])
    lists: list[list[ChangedPath]] = [[]]
    for field in fields:
        if not field.startswith(":"):
            lists.append([])
            continue
        old_mode, mode, old_blob, blob, status = field[1:].split()
        old_path = next(fields)
        path = next(fields) if status[0] == "R" else old_path
        if status == "U":
            raise UserError(say("{path} has unresolved conflicts, so it cannot be audited", path=path))
        blobs = (None if m in ("000000", SUBMODULE) else b for m, b in ((old_mode, old_blob), (mode, blob)))
        lists[-1].append(ChangedPath(cast(Status, status[0]), path, old_path, mode, *blobs))
    return lists
