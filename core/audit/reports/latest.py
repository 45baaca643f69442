"""All reports as one list, sofagent's and ours. The newest come cheaply, however long the history is."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from sofagent_tui.core.audit.reports import stored
from sofagent_tui.core.audit.reports.history import HistoryFile
from sofagent_tui.core.audit.reports.report import Report
from sofagent_tui.core.base.problems import EXPECTED, Problem, problem_of
from sofagent_tui.core.files.reading import stamp
from sofagent_tui.core.files.watch import Poll
from sofagent_tui.core.sofagent.history_files import Keys, data_key_file, history_files, read_keys
from sofagent_tui.core.store.services import Services

FIRST_STEP, STEP = 100, 2500
"""How many lines of each file are read before the first screen, and between later ones."""
_CATCH_UP = 50


class Listing(NamedTuple):
    reports: list[Report]
    """Newest first, by the date of the work. Events are among them."""
    problems: list[Problem]
    progress: float | None = None
    """The share that has been read, while there is more."""


def latest_reports(
    services: Services, limit: int | None = 200, since: float | None = None
) -> tuple[list[Report], list[Problem]]:
    """The newest `limit` audits from `since` on, oldest first. Events are no audits, and are left out."""
    keys = read_keys(services.places)
    reports, problems = _stored_reports(services, -1e18 if since is None else since, limit or -1)
    for path in history_files(services.places):
        file = HistoryFile(path, keys)
        file.look()
        count = 0
        while file.unread and (limit is None or count < limit):
            older = file.read_older(min(FIRST_STEP, limit or FIRST_STEP))
            count += sum(report.trigger != "event" for report in older)
            if since is not None and older and all((report.time or since) < since for report in older):
                break
        reports += (report for report in file.reports() if report.trigger != "event")
        problems += file.problems()
    recent = _by_time(r for r in reports if since is None or (r.time is not None and r.time >= since))
    return recent[-(limit or 0) :], problems


def reports_stamp(services: Services) -> object:
    """Differs when the reports could."""
    files = [*history_files(services.places), data_key_file(services.places)]
    return [(path, stamp(path)) for path in files], _last_stored(services)


def new_reports(services: Services) -> Poll[list[Report]]:
    """A poll for the audits that were added since its first call."""
    seen_stamp: object = None
    known: set[str] | None = None

    def poll() -> list[Report] | None:
        nonlocal seen_stamp, known
        if (now := reports_stamp(services)) == seen_stamp:
            return None
        # Read further back until the last look is reached, so that a burst loses nothing.
        limit, found = _CATCH_UP, latest_reports(services, _CATCH_UP)[0]
        while known and len(found) == limit and found[0].id not in known and limit < STEP:
            found = latest_reports(services, limit := 4 * limit)[0]
        first = next((n for n, report in enumerate(found) if known and report.id in known), 0)
        fresh = [] if known is None else [report for report in found[first:] if report.id not in known]
        seen_stamp, known = now, (known or set()) | {report.id for report in found}
        return fresh or None

    return poll


class Loader:
    """A poll for the whole list. Each call reads what is new and one more step of what is old."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._keys = Keys((), ())
        self._files: dict[Path, HistoryFile] = {}
        self._step = FIRST_STEP
        self._stored: list[Report] = []
        self._damaged: list[Problem] = []
        self._trouble: list[Problem] = []
        self._low = self._high = 0
        """Our reports are read above `_low`, and up to `_high`."""

    def __call__(self) -> Listing | None:
        changed = [self._step == FIRST_STEP, self._list_files(), self._read_stored()]
        for file in self._files.values():
            changed.append(file.look() or file.unread > 0)
            if file.unread:
                file.read_older(self._step)
        self._step = STEP
        if not any(changed):
            return None
        files = self._files.values()
        reports = _by_time([*(report for file in files for report in file.reports()), *self._stored])
        reports = sorted(reports, key=lambda report: report.date or 0)[::-1]
        problems = [
            *(problem for file in files for problem in file.problems()),
            *self._damaged,
            *self._trouble,
        ]
        parts = [(file.unread, file.size) for file in files] + [(self._low * 1000, self._high * 1000)]
        unread, size = map(sum, zip(*parts, strict=True))
        return Listing(reports, problems, 1 - unread / size if unread else None)

    def _list_files(self) -> bool:
        places = self._services.places
        keys, paths = read_keys(places), history_files(places)
        if (keys.data, keys.data_problems) != (self._keys.data, self._keys.data_problems):
            self._keys, self._files = keys, {}
        before = self._files
        self._files = {path: before.get(path) or HistoryFile(path, keys) for path in paths}
        return before != self._files

    def _read_stored(self) -> bool:
        before, self._trouble = (self._trouble, self._low, self._high), []
        try:
            last = stored.last_seq(self._services.store)
            if last < self._high or not self._high:
                self._stored, self._damaged, self._low, self._high = [], [], last, last
            low = max(0, self._low - self._step)
            for span in (low, self._low), (self._high, last):
                if span[0] < span[1]:
                    reports, damaged = stored.select(self._services.store, "seq > ? AND seq <= ?", span)
                    self._stored = reports + self._stored if span[0] == low else self._stored + reports
                    self._damaged += damaged
            self._low, self._high = low, last
        except EXPECTED as error:
            self._trouble = [problem_of(self._services.store.path, error)]
            self._stored, self._damaged, self._low, self._high = [], [], 0, 0
        return before != (self._trouble, self._low, self._high)


def _stored_reports(services: Services, since: float, limit: int) -> tuple[list[Report], list[Problem]]:
    try:
        return stored.select(services.store, "at >= ?", (since,), limit)
    except EXPECTED as error:
        return [], [problem_of(services.store.path, error)]


def _last_stored(services: Services) -> int | None:
    try:
        return stored.last_seq(services.store)
    except EXPECTED:
        return None


def _by_time(reports: Iterable[Report]) -> list[Report]:
    return sorted(reports, key=lambda report: report.time or 0)
