"""What the rules ask of a repository's history, beyond the change under audit."""

from __future__ import annotations

from collections.abc import Iterable

from sofagent_tui.core.env.git import Commit, Git


def count_files(git: Git, commit: str) -> int:
    """How many files the commit holds."""
    return git.ask("ls-tree", "-r", "-z", "--name-only", commit).count(b"\0")


def touched_paths(git: Git, commits: Iterable[Commit]) -> set[str]:
    """The paths that these commits changed."""
    names = "".join(f"{commit.sha}\n" for commit in commits).encode()
    words = "diff-tree", "--stdin", "-r", "-z", "--root", "--name-only", "--no-commit-id"
    return set(git.ask(*words, stdin=names).decode(errors="backslashreplace").split("\0")[:-1])
