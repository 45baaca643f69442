"""What an open panel announces: a daemon that dies, an audit that fails, and calls whose waiters cannot."""

from __future__ import annotations

import os

from sofagent_tui.core.audit.reports.latest import new_reports
from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.base.secrets import mask
from sofagent_tui.core.notify import announcements
from sofagent_tui.core.notify.announcements import Event, name_of
from sofagent_tui.core.notify.dispatch import complain, dispatch
from sofagent_tui.core.notify.target import find_target
from sofagent_tui.core.sofagent.daemon import daemons
from sofagent_tui.core.store.services import Services


class Watch:
    """What had happened before the first look is not news."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._reports = new_reports(services)
        self._dead: set[str] | None = None
        self._news: dict[str, Event] = {}
        """Kept until it is stored, as each poll tells of a thing only once."""

    def look(self) -> None:
        store, now = self._services.store, self._services.clock()
        if self._dead is None:
            try:
                find_target(store.home, os.environ)
            except EXPECTED as error:
                complain(store, error, now)
        self._note_deaths(now)
        self._note_failed_audits(now)
        for key, event in list(self._news.items()):
            announcements.add(store, key, event, now)
            del self._news[key]
        dispatch(store, now)

    def _note_deaths(self, now: float) -> None:
        dead = {
            f"daemon:{daemon.file}:{daemon.pid}:{daemon.started}": daemon
            for daemon in daemons(self._services.places, now)
            if daemon.state == "dead"
        }
        for key in dead.keys() - self._dead if self._dead is not None else ():
            workspace = name_of(self._services.places.repo)
            self._news[key] = {
                "kind": "daemon_died",
                "time": now,
                "workspace": workspace,
                "pid": dead[key].pid,
            }
        self._dead = set(dead)

    def _note_failed_audits(self, now: float) -> None:
        for report in self._reports() or ():
            if report.verdict == "fail":
                self._news[f"audit:{report.id}"] = {
                    "kind": "audit_failed",
                    "time": now,
                    "workspace": name_of(report.repository) if report.repository else None,
                    "rules": [mask(rule)[:64] for rule in report.fired],
                }
