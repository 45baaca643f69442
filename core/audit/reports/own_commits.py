"""Finds the unaudited commits that were lately made on this machine, and tells cheaply when to look again."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path

from sofagent_tui.core.audit.reports import coverage
from sofagent_tui.core.audit.reports.commits import Commit
from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.env.git import Git
from sofagent_tui.core.env.projects import common_folder, git_folder, read_git_file
from sofagent_tui.core.files.reading import stamp
from sofagent_tui.core.store.services import Services


def head_stamps(checkout: str) -> list[tuple[int, int, int, int]]:
    """The stamps of the files that change when HEAD moves. Empty outside a repository. It runs no git."""
    with contextlib.suppress(*EXPECTED, ValueError):
        own = git_folder(checkout)
        shared = common_folder(own)
        branch = read_git_file(os.path.join(own, "HEAD")).removeprefix("ref:").strip()
        files = [Path(own, "HEAD"), Path(shared, branch), Path(shared, "packed-refs")]
        files += [Path(folder, "reftable", "tables.list") for folder in (own, shared)]
        return [found for file in files if (found := stamp(file))]
    return []


def unaudited_since(services: Services, since: float) -> list[Commit]:
    """The commits from `since` on that no audit saw, newest first, without those that were only fetched."""
    missed = [commit for commit in coverage.unaudited(services).commits if commit.time >= since]
    if not missed:
        return []
    git, most = Git(services.places.repo), f"-{coverage.WINDOW}"
    own = set(git.ask("rev-list", most, "--topo-order", "HEAD", "--not", "--remotes", "--").decode().split())
    # One that has been pushed since is known by the entry that `git commit` made in a reflog.
    made = "rev-list", most, "--walk-reflogs", "--grep-reflog=^commit", "HEAD", "--branches", "--"
    own.update((git.answer(*made) or "").split())
    return [commit for commit in missed if commit.sha in own]
