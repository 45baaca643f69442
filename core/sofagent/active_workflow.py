"""The active workflow: where it lies, and which knowledge pages it keeps from agents.

The gate asks here about every read, so this works with strings, and loads YAML only for a knowledge page.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, FileError, cause
from sofagent_tui.core.files.reading import read_text

if TYPE_CHECKING:
    from sofagent_tui.core.env.locations import Places
    from sofagent_tui.core.sofagent.workflow import Workflow

ACTIVE = os.path.join("orchestrator", "workflows", "workflow.yml")
"""Below a data folder: the one file that sofagent's rules A14 and A15 read."""
_NOT_PAGES = ("index.md", "log.md")


def named_folder(user_home: str) -> str | None:
    """The data folder that sofagent's installer for OpenClaw or WorkBuddy has noted, if it exists."""
    for platform in ".openclaw", ".workbuddy":
        try:
            folder = read_text(os.path.join(user_home, platform, "skills/sofagent/.sofagent-data-path"))
        except EXPECTED:
            continue
        if os.path.isabs(folder := folder.strip()) and os.path.isdir(folder):
            return folder
    return None


def machine_folder(user_home: str) -> str:
    """Where sofagent 1.4 looks for the workflow of every repository. It ignores `$SOFAGENT_HOME` in this."""
    return named_folder(user_home) or os.path.join(user_home, ".sofagent", "data")


def _folders(repo: str, user_home: str, chosen: str | None) -> list[str]:
    return [chosen] if chosen else [os.path.join(repo, ".sofagent"), machine_folder(user_home)]


def _present(folders: list[str]) -> list[str]:
    files = (os.path.join(folder, ACTIVE) for folder in folders)
    return list({os.path.realpath(file): file for file in files if os.path.lexists(file)}.values())


def active_files(places: Places) -> list[str]:
    """The active workflows that exist: the project's, then the machine's."""
    chosen = str(places.chosen.path) if places.chosen else None
    return _present(_folders(str(places.repo), str(places.user_home), chosen))


def read_active(file: str) -> Workflow:
    """Reads an active workflow.

    Raises an error for a file that is broken, which must never count as no workflow.
    """
    from sofagent_tui.core.files.yamlfile import read_yaml
    from sofagent_tui.core.sofagent.workflow import read_workflow

    workflow = read_workflow(read_yaml(file), file)
    for fault in workflow.faults:
        raise FileError(file, fault.message, fault.line)
    return workflow


def active_workflows(places: Places) -> list[Workflow]:
    return [read_active(file) for file in active_files(places)]


def why_unreadable(path: str, workspace: str) -> str | None:
    """Why no node of an active workflow may read `path`, or None if one may.

    `path` is a real path: a page, or a folder whose files are all read, as by a search.
    """
    user_home = os.path.expanduser("~")
    chosen = os.path.expanduser(os.environ.get("SOFAGENT_DATA", ""))
    # The agent's environment need not be the operator's, so its variables add folders and hide none.
    folders = _folders(workspace, user_home, None) + ([os.path.abspath(chosen)] if chosen else [])
    if not (files := _present(folders)):
        return None
    folders.append(os.path.expanduser(os.environ.get("SOFAGENT_HOME") or "~/.sofagent") + "/data")
    workflows = None
    for root in dict.fromkeys(os.path.realpath(os.path.join(folder, "knowledge")) for folder in folders):
        for page in _pages(root, path):
            try:
                workflows = workflows or [read_active(file) for file in files]
            except EXPECTED as error:
                return say("the active workflow cannot be read: {cause}", cause=cause(error))
            if not all(workflow.may_read(page) for workflow in workflows):
                return say("no node of the active workflow may read the knowledge page {page}", page=page)
    return None


def _pages(root: str, path: str) -> Iterator[str]:
    """The pages of the knowledge folder `root` that a read of `path` would take in."""
    if not (inside := f"{path}/".startswith(f"{root}/")) and not root.startswith(path.rstrip("/") + "/"):
        return
    walk = os.walk(path if inside else root)
    found = (os.path.join(folder, name) for folder, _inner, names in walk for name in sorted(names))
    for file in [path] if inside and path != root and not os.path.isdir(path) else found:
        page = file[len(root) + 1 :]
        if page not in _NOT_PAGES and os.path.basename(page) not in (".gitkeep", ".DS_Store"):
            yield page
