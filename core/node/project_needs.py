"""Gathers what needs the operator in every project. Where no file has changed, none is read again."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

from sofagent_tui.core.audit.reports import stored
from sofagent_tui.core.audit.reports.latest import latest_reports
from sofagent_tui.core.audit.reports.own_commits import head_stamps, unaudited_since
from sofagent_tui.core.audit.reports.report import BUILT_IN
from sofagent_tui.core.base.problems import EXPECTED, Problem, problem_of
from sofagent_tui.core.base.times import DAY, HOUR
from sofagent_tui.core.env.locations import DataFolder
from sofagent_tui.core.env.projects import name_of, project_of
from sofagent_tui.core.files.reading import stamp
from sofagent_tui.core.node import inbox
from sofagent_tui.core.node.projects import Project, read_projects
from sofagent_tui.core.sofagent.daemon import daemons, foremost
from sofagent_tui.core.sofagent.history_files import history_files
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.think.lessons import NAME
from sofagent_tui.core.think.memory import load_memory

T = TypeVar("T")
RECENT = 7 * DAY
"""An unaudited commit counts for this long, and so do the stale lessons of a project that has gone quiet."""
Kind = Literal["waiting", "failed", "dead", "unaudited", "stale"]


class ProjectNeed(NamedTuple):
    """All of one kind in one checkout. `key` and `detail` are those of the one to look at first."""

    folder: str
    kind: Kind
    number: int
    key: str | None
    detail: str


class Gathered(NamedTuple):
    projects: list[Project]
    needs: list[ProjectNeed]
    titles: dict[str, str]
    """The name on screen of each checkout that is still there."""
    problems: list[Problem]


class Gatherer:
    """Looks at every project on each call, and remembers what it found for as long as that holds."""

    def __init__(self) -> None:
        self._kept: dict[tuple[str, str], tuple[object, Any]] = {}

    def gather(self, services: Services) -> Gathered:
        """The project of `services` is among them, even if no agent has worked in it."""
        found = Gathered(read_projects(services), [], {}, [])
        here, now = str(services.places.repo), services.clock()
        audited = {folder: at for folder, _project, at in stored.repositories(services.store)}
        for project in _with_folder(found.projects, here, now):
            folders = (project.path, *project.checkouts)
            last_audit = max(audited.get(folder, 0) for folder in folders)
            told: set[str] = set()
            for folder in folders:
                found.titles[folder] = project.title_of(folder)
                there = replace(services, places=replace(services.places, repo=Path(folder)))
                try:
                    if folder != here and not services.places.chosen:
                        active_elsewhere = here not in folders and project.last_seen > now - RECENT
                        lessons_count = folder == project.path and active_elsewhere
                        found.needs.extend(self._in_data_folder(there, lessons_count))
                    found.needs.extend(self._unaudited(there, last_audit, told))
                except EXPECTED as error:
                    found.problems.append(problem_of(folder, error))
        return found

    def _unaudited(self, services: Services, last_audit: float, told: set[str]) -> Iterator[ProjectNeed]:
        """A commit that several worktrees have is `told` of only in the first."""
        folder, now = str(services.places.repo), services.clock()
        heads = head_stamps(folder)
        histories = [stamp(file) for file in history_files(services.places)]
        last_report = stored.last_seq(services.store)
        moved_lately = any(changed / 1e9 > now - RECENT for _inode, _size, changed, _created in heads)
        if not (moved_lately and (last_report or any(histories))):
            return
        # An audit that was made anywhere, as in another clone, may be that of a commit which is missed here.
        _basis, missed = self._kept.get((folder, "commits"), (None, []))
        basis = heads, histories, last_audit, last_report if missed else None
        commits = self._keep((folder, "commits"), basis, lambda: unaudited_since(services, now - RECENT))
        if commits := [commit for commit in commits if commit.sha not in told and commit.time > now - RECENT]:
            told.update(commit.sha for commit in commits)
            yield ProjectNeed(folder, "unaudited", len(commits), commits[0].sha, commits[0].title)

    def _in_data_folder(self, services: Services, lessons_count: bool) -> Iterator[ProjectNeed]:
        """What is in a checkout's own `.sofagent`. The home folder's data is seen from every project."""
        places, now = services.places, services.clock()
        folder, data = str(places.repo), DataFolder(places.repo / ".sofagent", "project")
        if not data.path.is_dir():
            return
        own = replace(services, places=replace(places, chosen=data))
        queues = self._keep((folder, "queues"), inbox.sofagent_stamp(own), lambda: inbox.read_sofagent(own))
        if waiting := [record for record in queues.records if record.state == "parked"]:
            yield ProjectNeed(folder, "waiting", len(waiting), waiting[0].id, waiting[0].summary)
        if histories := [stamp(file) for file in history_files(own.places)]:
            yield from self._keep((folder, "failed"), (histories, now // HOUR), lambda: _failed(own))
        daemon = foremost(daemons(own.places, now))
        if daemon and daemon.state == "dead" and (daemon.heartbeat or 0) > now - DAY:
            yield ProjectNeed(folder, "dead", 1, None, daemon.text)
        if lessons_count and (lessons := stamp(data.path / NAME)):
            basis = lessons, stamp(services.home.settings), now // HOUR
            yield from self._keep((folder, "stale"), basis, lambda: _stale(own))

    def _keep(self, name: tuple[str, str], basis: object, load: Callable[[], T]) -> T:
        if name not in self._kept or self._kept[name][0] != basis:
            self._kept[name] = basis, load()
        value: T = self._kept[name][1]
        return value


def _with_folder(projects: list[Project], folder: str, now: float) -> list[Project]:
    """The projects that exist, the most recent first, with `folder` added where it belongs."""
    path = project_of(folder)
    by_path = {project.path: project for project in reversed(projects) if project.exists}
    own = by_path.get(path) or Project(name_of(path), path, now, True)
    if folder not in (path, *own.checkouts):
        own = own._replace(checkouts=(*own.checkouts, folder))
    return list((by_path | {path: own}).values())


def _failed(services: Services) -> list[ProjectNeed]:
    reports, _problems = latest_reports(services, None, services.clock() - DAY)
    failed = [report for report in reports if report.verdict == "fail" and report.source != BUILT_IN]
    folder = str(services.places.repo)
    return [
        ProjectNeed(folder, "failed", len(failed), last.id, " ".join((*last.fired, last.title)))
        for last in failed[-1:]
    ]


def _stale(services: Services) -> list[ProjectNeed]:
    stale, folder = load_memory(services).in_state("stale"), str(services.places.repo)
    return [ProjectNeed(folder, "stale", len(stale), first.id, first.text) for first in stale[:1]]
