"""This machine's node as other hosts see it. It also tells their Overview what has failed here."""

from __future__ import annotations

import random
import threading
import time

from sofagent_tui.core.audit.reports.latest import latest_reports, reports_stamp
from sofagent_tui.core.audit.reports.repeats import still_failing
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.times import DAY, HOUR
from sofagent_tui.core.checkpoints.records import Checkpoint, of_every_workspace
from sofagent_tui.core.doctor.runner import Runner
from sofagent_tui.core.files.watch import when_changed
from sofagent_tui.core.logs.latest import Notice, feed_stamp, latest_notices
from sofagent_tui.core.node.local import LocalNode
from sofagent_tui.core.remote.protocol import Attention
from sofagent_tui.core.store.services import Services

MOST_NOTICES, MOST_REPORTS = 20, 500
_CHECK_EVERY = 30, 70
"""Seconds, at random between the two: hosts that connect together may share a machine, as containers do."""


class ServedNode(LocalNode):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._runner: Runner | None = None
        self._next_check = -float("inf")
        self._lock = threading.Lock()
        self._news: tuple[list[Notice], list[str]] = [], []
        self._follow_news = when_changed(
            lambda: (feed_stamp(services), reports_stamp(services), services.clock() // HOUR),
            lambda: (latest_notices(services, MOST_NOTICES)[0], _failed_audits(services)),
        )

    def attention(self) -> Attention:
        with self._lock:
            self._news = self._follow_news() or self._news
            return Attention(*self._news, self._failed_checks())

    def checkpoints(self, session: str | None = None) -> list[Checkpoint]:
        """A login is in no workspace, so without a session these are all that there are."""
        return super().checkpoints(session) if session else of_every_workspace(self._store)

    def _failed_checks(self) -> list[str]:
        """A host speaks only of itself, so its own hosts are not among these checks."""
        from sofagent_tui.core.doctor.table import all_checks

        runner = self._runner = self._runner or Runner(self._services, all_checks())
        if time.monotonic() > self._next_check:
            self._next_check = time.monotonic() + random.uniform(*_CHECK_EVERY)
            runner.ask()
        runner.work(2)
        failed = (each for each in runner.results if each.status == "fail")
        return [say("{place}: {message}", place=each.title, message=each.message) for each in failed]


def _failed_audits(services: Services) -> list[str]:
    reports, _problems = latest_reports(services, MOST_REPORTS, services.clock() - DAY)
    return [f"{' '.join(each.fired)} {each.title}".strip()[:200] for each in still_failing(reports)]
