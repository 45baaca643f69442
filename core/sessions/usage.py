"""Tokens and cost of all agents on this machine, by day, project, model or session."""

import functools
import os
from datetime import date
from typing import Literal, NamedTuple, get_args

from sofagent_tui.core.base.problems import Problem
from sofagent_tui.core.env.projects import project_of
from sofagent_tui.core.sessions import rows
from sofagent_tui.core.sessions.names import id_of, name_of
from sofagent_tui.core.sessions.spending import own_prices
from sofagent_tui.core.store import Store
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.usage.files import File, every_transcript, with_companions
from sofagent_tui.core.usage.index import Total, opened
from sofagent_tui.core.usage.indexing import catch_up
from sofagent_tui.core.usage.sums import Spent, add_up

Grouping = Literal["day", "project", "model", "session"]
GROUPINGS: tuple[Grouping, ...] = get_args(Grouping)


class Group(NamedTuple):
    key: str | None
    """A local date, a project's folder, a model or the vendor's id of a session. None where it is unknown."""
    spent: Spent
    vendor: str | None = None
    task: str | None = None
    """These two are set only for a session, and the task only if it came through our hook."""

    @property
    def session_name(self) -> str:
        return name_of(self.vendor or "", self.key)

    def as_json(self) -> dict[str, object]:
        session = {"id": id_of(self.vendor, self.key or ""), "vendor": self.vendor} if self.vendor else {}
        return {"key": self.key, **self.spent.as_json(), **session}


class UsageReport(NamedTuple):
    groups: list[Group]
    """Days and sessions run oldest first, and projects and models dearest first."""
    total: Spent
    reading: bool
    """Time ran out before all was read, so ask again."""
    problems: list[Problem]


def known_transcripts(store: Store, user_home: str, since: float) -> set[File]:
    """Those in the vendors' folders, and those elsewhere that a hook has named since a time."""
    named = [File(row.vendor, row.transcript) for row in rows.latest(store, since) if row.transcript]
    found = set(every_transcript(user_home))
    resolved = {File(vendor, os.path.realpath(path)) for vendor, path in named if (vendor, path) not in found}
    return found | set(with_companions(list(resolved - found)))


def usage_report(services: Services, since: float, by: Grouping, seconds: float | None = None) -> UsageReport:
    """What was used since a time. Transcripts are read for about `seconds` at most."""
    prices, problems = own_prices(services)
    if not (files := known_transcripts(services.store, str(services.places.user_home), 0)):
        return UsageReport([], Spent(), False, problems)
    with opened(services.store) as index:
        outcome = catch_up(index, files, since, seconds)
        totals = sorted(index.totals(since), key=lambda total: total.at)
    sessions = {(row.vendor, row.session): row for row in rows.latest(services.store)}
    project = functools.cache(_project)

    def key_of(total: Total) -> tuple[str | None, str | None]:
        if by == "project":
            row = sessions.get((total.vendor, total.session))
            return project(total.folder or (row.workspace if row else "")), None
        if by == "session":
            return total.session, total.vendor
        return (date.fromtimestamp(total.at).isoformat() if by == "day" else total.model or None), None

    parts: dict[tuple[str | None, str | None], list[Total]] = {}
    for total in totals:
        parts.setdefault(key_of(total), []).append(total)
    groups = []
    for (key, vendor), members in parts.items():
        row = sessions.get((vendor or "", key or ""))
        groups.append(Group(key, add_up(members, prices), vendor, row.task if row else None))
    if by in ("project", "model"):
        groups.sort(key=lambda group: -(group.spent.cost or 0))
    return UsageReport(groups, add_up(totals, prices), bool(outcome.unread), problems + outcome.problems)


def usage_of_project(
    services: Services, project: str, since: float, until: float
) -> tuple[UsageReport, UsageReport]:
    """What one project used in a period, by day and by model. It is exact to a quarter of an hour."""
    prices, problems = own_prices(services)
    totals: list[Total] = []
    if files := known_transcripts(services.store, str(services.places.user_home), 0):
        with opened(services.store) as index:
            problems += catch_up(index, files, since, None).problems
            totals = sorted(index.totals(since), key=lambda total: total.at)
    sessions = {(row.vendor, row.session): row for row in rows.latest(services.store)}
    project_at = functools.cache(_project)
    days: dict[str, list[Total]] = {}
    models: dict[str, list[Total]] = {}
    for total in totals:
        row = sessions.get((total.vendor, total.session))
        # Of a worktree that was removed, only its session still knows the project.
        known = row.project if row and not os.path.isdir(total.folder) else None
        if total.at < until and (known or project_at(total.folder)) == project:
            days.setdefault(date.fromtimestamp(total.at).isoformat(), []).append(total)
            models.setdefault(total.model, []).append(total)
    whole = add_up((total for day in days.values() for total in day), prices)
    by_day = [Group(day, add_up(members, prices)) for day, members in days.items()]
    by_model = [Group(model or None, add_up(members, prices)) for model, members in models.items()]
    by_model.sort(key=lambda group: -(group.spent.cost or 0))
    return UsageReport(by_day, whole, False, problems), UsageReport(by_model, whole, False, problems)


def _project(folder: str) -> str | None:
    """A folder that is gone, or is another machine's, stands for itself."""
    return project_of(folder) if os.path.isdir(folder) else folder or None
