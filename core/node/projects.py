"""Lists the projects that agents have worked in, or that have been audited, with their checkouts."""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from typing import NamedTuple

from sofagent_tui.core.audit.reports import stored
from sofagent_tui.core.base.times import DAY, iso
from sofagent_tui.core.calls.workspaces import Visit, visits
from sofagent_tui.core.env.home import git_root
from sofagent_tui.core.env.projects import name_of, project_of
from sofagent_tui.core.sessions import seen
from sofagent_tui.core.store import Store
from sofagent_tui.core.store.services import Services

GONE_DAYS = 30
"""A project whose folder is gone is listed for this long after it was last seen."""


class Project(NamedTuple):
    name: str
    """Its folder's name. Where two projects share that, the folders above are added until they differ."""
    path: str
    last_seen: float
    exists: bool
    checkouts: tuple[str, ...] = ()
    """Its worktrees and submodules that were worked in and are still there, the most recent first."""
    host: str | None = None

    def as_json(self) -> dict[str, object]:
        return {**self._asdict(), "last_seen": iso(self.last_seen)}

    def title_of(self, folder: str) -> str:
        """How one of its checkouts is named on screen."""
        return self.name if folder == self.path else f"{self.name}@{name_of(folder)}"


def read_projects(services: Services) -> list[Project]:
    """The projects, longest unseen first."""
    last_seen: dict[str, float] = {}
    checkouts: dict[str, list[str]] = defaultdict(list)
    for visit in sorted(placed_visits(services.store), key=lambda visit: -visit.last_seen):
        path = visit.project or visit.folder
        last_seen.setdefault(path, visit.last_seen)
        if visit.folder != path and os.path.lexists(os.path.join(visit.folder, ".git")):
            checkouts[path].append(visit.folder)
    present = set(filter(os.path.isdir, last_seen))
    since = services.clock() - GONE_DAYS * DAY
    listed = [path for path in reversed(last_seen) if path in present or last_seen[path] > since]
    # A project that was moved keeps its short name at the new place.
    names = distinct_names(listed) | distinct_names(list(present))
    return [Project(names[p], p, last_seen[p], p in present, tuple(checkouts[p])) for p in listed]


def placed_visits(store: Store) -> list[Visit]:
    """Each folder once, with the project that it belongs to today, or belonged to before it was deleted."""
    sessions = (Visit(folder, None, at) for folder, at in seen.workspaces(store))
    latest: dict[str, Visit] = {}
    for visit in *visits(store), *sessions, *(Visit(*each) for each in stored.repositories(store)):
        known = latest.get(visit.folder, visit)
        at = max(visit.last_seen, known.last_seen)
        latest[visit.folder] = Visit(visit.folder, visit.project or known.project, at)
    return [
        _placed(visit) for folder, visit in latest.items() if os.path.isabs(folder) and "\0" not in folder
    ]


def _placed(visit: Visit) -> Visit:
    folder = _on_disk(visit.folder)
    if visit.project and not (os.path.isdir(folder) and _has_main_checkout(folder, visit.project)):
        return Visit(folder, _on_disk(visit.project), visit.last_seen)
    return Visit(folder, project_of(folder), visit.last_seen)


def _has_main_checkout(folder: str, recorded: str) -> bool:
    """False for a worktree whose repository has gone, and which would so pass for a project of its own."""
    return os.path.isdir(_on_disk(recorded)) or project_of(folder) != git_root(folder)


def _on_disk(path: str) -> str:
    """The store holds the bytes of a name that are not UTF-8 as escapes."""
    return re.sub(r"\\u(dc[89a-f][0-9a-f])", lambda escape: chr(int(escape[1], 16)), path)


def distinct_names(paths: list[str]) -> dict[str, str]:
    """The shortest ending of each path that no other has."""
    names: dict[str, str] = {}
    depth = 1
    while paths:
        endings = {path: "/".join(path.split("/")[-depth:]) or path for path in paths}
        uses = Counter(endings.values())
        names |= {path: ending for path, ending in endings.items() if uses[ending] == 1}
        paths, depth = [path for path in paths if path not in names], depth + 1
    return names
