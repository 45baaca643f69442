"""What the Overview knows, kept current. Each part is followed by itself, so a slow one holds up no other."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from sofagent_tui.core.audit.reports.latest import latest_reports, reports_stamp
from sofagent_tui.core.audit.reports.report import Report
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, Problem
from sofagent_tui.core.base.times import DAY, HOUR
from sofagent_tui.core.files.reading import stamp
from sofagent_tui.core.files.watch import Poll, when_changed
from sofagent_tui.core.logs import today
from sofagent_tui.core.logs.latest import Notice, feed_stamp, latest_notices, latest_promotions
from sofagent_tui.core.notify.daemon_changes import follow_daemons
from sofagent_tui.core.sofagent.failure_ledger import Failure, ledger_files, read_failures
from sofagent_tui.core.sofagent.schedules import Schedule, read_schedules
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.think.memory import Memory, memory_poll
from sofagent_tui.tui.live import Live, if_different
from sofagent_tui.tui.monitors.calls import share_inbox
from sofagent_tui.tui.monitors.sessions import sessions_of
from sofagent_tui.tui.panes.base import Pane
from sofagent_tui.tui.panes.sessions.costs import WEEK

if TYPE_CHECKING:
    from sofagent_tui.core.connect.survey import Survey
    from sofagent_tui.core.doctor.result import Result
    from sofagent_tui.core.env.locations import DataFolder
    from sofagent_tui.core.node.figures import Agent, Calls
    from sofagent_tui.core.node.project_needs import Gathered, Gatherer
    from sofagent_tui.core.node.sessions import Session, Spending
    from sofagent_tui.core.node.usage import UsageReport
    from sofagent_tui.core.node.values import Inbox, Record
    from sofagent_tui.core.sofagent.daemon import Daemon
    from sofagent_tui.tui.panes.overview.hosts import HostsBoard

TREND_DAYS = 30
MOST_REPORTS = 2000
MOST_LISTED = 50
"""How many of the latest calls are listed, and how many notices."""
USAGE_EVERY = 5
"""Seconds between two looks at the transcripts, whose folders are not watched."""


class Audits(NamedTuple):
    reports: list[Report]
    problems: list[Problem]


class Board:
    """A part is None until it has been read."""

    def __init__(self, pane: Pane, changed: Callable[[], None]) -> None:
        self._pane, self._changed, panel = pane, changed, pane.panel
        self._node, self.services = panel.node, pane.services
        # Of all projects
        self.inbox: Inbox | None = None
        self.agents: tuple[list[Agent], list[Problem]] | None = None
        self.sessions: list[Session] | None = None
        self.spending: dict[str, Spending | None] = {}
        """By the id of each session."""
        self.calls: Calls | None = None
        self.latest_calls: list[Record] | None = None
        self.week: UsageReport | None = None
        self.hosts: HostsBoard | None = None
        self.survey: Survey | None = None
        self._surveying = False
        # Of the current project
        self.tasks: today.Tasks | None = None
        self.audits: Audits | None = None
        self.notices: tuple[list[Notice], list[Problem]] | None = None
        self.memory: Memory | None = None
        self.data_folders: list[DataFolder] | None = None
        self.daemons: list[Daemon] | None = None
        self.promotions: list[Notice] | None = None
        self.schedules: tuple[list[Schedule], list[Problem]] | None = None
        self.failures: tuple[list[Failure], list[Problem]] | None = None
        self.checks: Sequence[Result] | None = None
        self.gathered: Gathered | None = None
        self.commits_audited: bool | None = None
        """Whether our commit hook is in place. It is asked only while there is no audit to show."""

        self.loop_key = panel.actions["overview.loop"].key
        self.set_up_offer = say(
            "Press {key} to set up: connect your agents, choose a profile and answer a test call.",
            key=panel.actions["overview.connect"].key,
        )
        self._follow_machine()
        panel.desks.in_every_project(self._follow_project)

    # Following

    def _into(self, name: str) -> Callable[[object], None]:
        def arrived(value: object) -> None:
            setattr(self, name, value)
            self._changed()

        return arrived

    def _each_day(self, other: Callable[[], object]) -> Callable[[], object]:
        return lambda: (other(), today.midnight(self.services.clock()))

    def _follow_machine(self) -> None:
        pane, node = self._pane, self._node
        pane.panel.nodes.on_states(self._look_at_hosts)
        self._look_at_hosts()
        share_inbox(pane.panel, self._into("inbox"))
        sessions_of(pane.panel).listen(self._into("sessions"))
        pane.follow(when_changed(self._agents_stamp, node.agents), self._agents_arrived, gap=1, tick=3)
        polls: dict[str, tuple[Poll[object], float]] = {
            "calls": (when_changed(self._each_day(node.revision), node.calls_today), 10),
            "latest_calls": (when_changed(node.revision, self._read_latest_calls), 10),
            "week": (when_changed(self._usage_stamp, self._read_week), USAGE_EVERY),
            "spending": (when_changed(self._usage_stamp, node.spending), USAGE_EVERY),
        }
        for name, (poll, tick) in polls.items():
            pane.follow(poll, self._into(name), gap=1, tick=tick)

    def _look_at_hosts(self) -> None:
        if self.hosts is None and self._pane.panel.nodes.states:
            from sofagent_tui.tui.panes.overview.hosts import HostsBoard

            self.hosts = HostsBoard(self._pane.panel, self._changed)
        self._changed()

    def _follow_project(self) -> None:
        """Follows the parts that depend on the project, and forgets those of the project before."""
        panel, unseen = self._pane.panel, self._pane.unseen
        self.services = services = panel.services
        places, live, files = services.places, panel.desk.live, self._each_day(lambda: feed_stamp(services))
        polls: dict[str, Poll[object]] = {
            "tasks": when_changed(files, lambda: today.tasks_today(services)),
            "notices": when_changed(files, lambda: latest_notices(services, MOST_LISTED)),
            "promotions": when_changed(files, lambda: latest_promotions(services)),
            "data_folders": if_different(places.data),
            "schedules": if_different(lambda: read_schedules(places, services.clock())),
            "failures": when_changed(
                lambda: list(map(stamp, ledger_files(places))), lambda: read_failures(places)
            ),
            "audits": when_changed(
                lambda: (reports_stamp(services), services.clock() // HOUR), lambda: _audits(services)
            ),
        }
        for name in *polls, "daemons", "memory", "checks", "gathered", "commits_audited":
            setattr(self, name, None)
        live.share(follow_daemons, self._into("daemons"), gap=0.5, tick=3, unseen=unseen)
        live.share(memory_poll, self._into("memory"), unseen=unseen)
        for name, poll in polls.items():
            live.follow(poll, self._into(name), gap=1, tick=10, unseen=unseen)
        panel.launch.afterwards(lambda: self._follow_slow_parts(services, live))
        self._changed()

    def _follow_slow_parts(self, services: Services, live: Live) -> None:
        """Follows what runs programs or looks at every project. The first screen does not wait for it."""
        from sofagent_tui.tui.monitors.doctor import share_checks

        share_checks(self._pane.panel, self._into("checks"))
        for name, poll, gap in ("gathered", _needs_poll, 5), ("commits_audited", self._hook_poll, 1):
            live.follow(poll(services), self._into(name), gap=gap, tick=10, unseen=self._pane.unseen)

    def _agents_arrived(self, agents: tuple[list[Agent], list[Problem]]) -> None:
        """Which agents are installed and connected matters only while none has been seen."""
        self._into("agents")(agents)
        if not agents[0] and not self._surveying:
            self._surveying = True
            self._pane.follow(if_different(self._read_survey), self._into("survey"), gap=1, tick=10)

    def _read_survey(self) -> Survey:
        from sofagent_tui.core.connect.survey import survey

        return survey(self.services.places)

    def _agents_stamp(self) -> object:
        known = self.agents[0] if self.agents else []
        return self._node.agents_revision([a.pid for a in known if a.pid and a.state != "gone"])

    def _read_latest_calls(self) -> list[Record]:
        """Newest first. sofagent's own requests have no number, and are not the gate's calls."""
        return [record for record in reversed(self._node.history(limit=MOST_LISTED)) if record.seq]

    def _usage_stamp(self) -> object:
        """Differs at every look while a transcript is not read to its end."""
        unread = any(each and each.reading for each in (self.week, *self.spending.values()))
        return time.monotonic() if unread else self.services.clock() // USAGE_EVERY

    def _read_week(self) -> UsageReport:
        """The first look is a short one, so that the first screen has what the index already holds."""
        return self._node.usage(self.services.clock() - WEEK, "day", 2 if self.week else 0.05)

    def _hook_poll(self, services: Services) -> Poll[bool]:
        files: list[str] = []

        def is_in_place() -> bool | None:
            from sofagent_tui.core.audit.git_hook import status

            try:
                found = status(services)
            except EXPECTED:
                return None  # No repository, or no git. The doctor says which.
            files[:] = found.files
            return found.present

        poll = when_changed(lambda: list(map(stamp, files)), is_in_place)
        return lambda: None if self.audits and self.audits.reports else poll()

    # What follows from the parts

    @property
    def problems(self) -> list[Problem]:
        parts = self.agents, self.tasks, self.audits, self.notices, self.gathered, self.week
        return list(
            dict.fromkeys(
                problem for part in (*parts, self.schedules, self.failures) if part for problem in part[-1]
            )
        )

    def all_notices(self) -> list[Notice]:
        """This machine's and the hosts', newest first."""
        here = self.notices[0] if self.notices else []
        others = self.hosts.notices() if self.hosts else []
        notices = sorted([*here, *others], key=lambda notice: notice.time or 0) if others else here
        return notices[::-1][:MOST_LISTED]

    @property
    def complete(self) -> bool:
        """Whether an empty list of needs really means that there are none."""
        parts = self.inbox, self.sessions, self.tasks, self.audits, self.memory, self.gathered, self.agents
        read = None not in parts and (self.hosts is None or self.hosts.complete)
        read = read and (self.survey is not None or not self._surveying)
        return read and self.checks is not None and not any(check.running for check in self.checks)

    @property
    def first_run(self) -> bool:
        """Whether no agent has been connected, and none has come by."""
        return not self.hosts and bool(
            self.survey and self.agents and not self.survey.connected and not self.agents[0]
        )


def _needs_poll(services: Services) -> Poll[Gathered]:
    @cache
    def gatherer() -> Gatherer:
        from sofagent_tui.core.node.project_needs import Gatherer

        return Gatherer()

    return if_different(lambda: gatherer().gather(services))


def _audits(services: Services) -> Audits:
    return Audits(
        *latest_reports(services, MOST_REPORTS, today.midnight(services.clock() - (TREND_DAYS - 1) * DAY))
    )
