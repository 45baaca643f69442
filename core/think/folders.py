"""Where a project's lessons are, seen from any of its checkouts."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path

from sofagent_tui.core.env.locations import DataFolder, Places
from sofagent_tui.core.env.projects import linked_worktrees, project_of


def lesson_folders(places: Places) -> list[DataFolder]:
    """The data folders, with the main checkout's after the own one in a worktree or a submodule."""
    own, *rest = folders = places.candidates()
    main = _main_checkout(places)
    return folders if places.chosen or not main else [own, DataFolder(main / ".sofagent", "checkout"), *rest]


def other_worktrees(places: Places) -> list[DataFolder]:
    """The data folders of the project's other worktrees. They are read for the brief, and never changed."""
    if places.chosen:
        return []
    found = map(Path, linked_worktrees(str(_main_checkout(places) or places.repo)))
    return [DataFolder(path / ".sofagent", "checkout") for path in found if path != places.repo]


def first_folder(places: Places) -> DataFolder:
    """Where a project's first lesson goes: never into a worktree, with which it would be deleted."""
    return replace(places, repo=_main_checkout(places) or places.repo).for_writing()


def _main_checkout(places: Places) -> Path | None:
    """None in the main checkout itself, and in a folder that is no checkout."""
    if not os.path.lexists(places.repo / ".git"):
        return None
    main = project_of(str(places.repo))
    return None if main == os.path.realpath(places.repo) else Path(main)
