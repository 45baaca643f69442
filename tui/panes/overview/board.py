"""What the Overview shows, filled in as each part arrives."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from sofagent_tui.core.audit.reports.latest import latest_reports, reports_stamp
from sofagent_tui.core.audit.reports.repeats import still_failing
from sofagent_tui.core.audit.reports.report import Report
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import Problem
from sofagent_tui.core.base.times import DAY, HOUR
from sofagent_tui.core.connect import title
from sofagent_tui.core.connect.survey import Survey, survey
from sofagent_tui.core.doctor.result import Result
from sofagent_tui.core.files.reading import stamp
from sofagent_tui.core.files.watch import Poll, when_changed
from sofagent_tui.core.logs import today
from sofagent_tui.core.logs.latest import Notice, feed_stamp, latest_notices, latest_promotions
from sofagent_tui.core.node.figures import Agent, Calls
from sofagent_tui.core.node.project_needs import Gathered, Gatherer
from sofagent_tui.core.node.sessions import Session
from sofagent_tui.core.node.usage import UsageReport
from sofagent_tui.core.node.values import Inbox, agent_of, key_of, on_host
from sofagent_tui.core.notify.daemon_changes import follow_daemons
from sofagent_tui.core.sofagent.daemon import Daemon
from sofagent_tui.core.sofagent.failure_ledger import Failure, ledger_files, read_failures
from sofagent_tui.core.sofagent.schedules import Schedule, read_schedules
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.think.memory import Memory, memory_poll
from sofagent_tui.tui.live import if_different
from sofagent_tui.tui.monitors.calls import share_inbox
from sofagent_tui.tui.monitors.doctor import share_checks
from sofagent_tui.tui.monitors.sessions import sessions_of
from sofagent_tui.tui.panes.base import Pane

if TYPE_CHECKING:
    from sofagent_tui.tui.panes.overview.hosts import HostsBoard

TREND_DAYS = 30
MOST_REPORTS = 2000
NOTICES = 50
USAGE_EVERY = 5
"""Seconds between two looks at the transcripts, whose folders are not watched."""


class Need(NamedTuple):
    """Something that waits for the operator, and where it is."""

    pane: str
    key: Hashable
    tone: str
    what: str
    detail: str = ""
    folder: str | None = None
    """The checkout to switch to first, if it is about one."""
    host: str | None = None
    """Set if `pane` is one of this host's own panel."""


class Audits(NamedTuple):
    reports: list[Report]
    problems: list[Problem]


class Board:
    """A part is None until it has been read."""

    def __init__(self, pane: Pane, changed: Callable[[], None]) -> None:
        self.services = pane.services
        self.inbox: Inbox | None = None
        self.agents: tuple[list[Agent], list[Problem]] | None = None
        self.sessions: list[Session] | None = None
        self.tasks: today.Tasks | None = None
        self.calls: Calls | None = None
        self.usage: UsageReport | None = None
        self.audits: Audits | None = None
        self.notices: tuple[list[Notice], list[Problem]] | None = None
        self.daemons: list[Daemon] | None = None
        self.memory: Memory | None = None
        self.checks: Sequence[Result] | None = None
        self.promotions: list[Notice] | None = None
        self.schedules: tuple[list[Schedule], list[Problem]] | None = None
        self.failures: tuple[list[Failure], list[Problem]] | None = None
        self.loop_key = pane.panel.actions["overview.loop"].key
        self.survey: Survey | None = None
        self.gathered: Gathered | None = None

        def into(name: str) -> Callable[[object], None]:
            def arrived(value: object) -> None:
                setattr(self, name, value)
                changed()

            return arrived

        def each_day(other: Callable[[], object]) -> Callable[[], object]:
            return lambda: (other(), today.midnight(self.services.clock()))

        panel = pane.panel
        self._node = node = panel.node
        self.hosts: HostsBoard | None = None

        def look_at_hosts() -> None:
            if self.hosts is None and panel.nodes.states:
                from sofagent_tui.tui.panes.overview.hosts import HostsBoard

                self.hosts = HostsBoard(panel, changed)
            changed()

        panel.nodes.on_states(look_at_hosts)
        look_at_hosts()
        share_inbox(panel, into("inbox"))
        sessions_of(panel).listen(into("sessions"))
        polls: dict[str, Poll[object]] = {
            "agents": when_changed(self._agents_stamp, node.agents),
            "calls": when_changed(each_day(node.revision), node.calls_today),
        }
        for name, poll in polls.items():
            pane.follow(poll, into(name), gap=1, tick=3 if name == "agents" else 10)
        gatherer = Gatherer()

        def follow_project() -> None:
            """Follows the parts that depend on the project, and forgets those of the project before."""
            self.services = services = panel.services
            live = panel.desk.live
            files = each_day(lambda: feed_stamp(services))
            polls: dict[str, Poll[object]] = {
                "tasks": when_changed(files, lambda: today.tasks_today(services)),
                "notices": when_changed(files, lambda: latest_notices(services, NOTICES)),
                "promotions": when_changed(files, lambda: latest_promotions(services)),
                "schedules": if_different(lambda: read_schedules(services.places, services.clock())),
                "failures": when_changed(
                    lambda: list(map(stamp, ledger_files(services.places))),
                    lambda: read_failures(services.places),
                ),
                "survey": if_different(lambda: survey(services.places)),
                "audits": when_changed(
                    lambda: (reports_stamp(services), services.clock() // HOUR), lambda: _audits(services)
                ),
                "gathered": if_different(lambda: gatherer.gather(services)),
            }
            for name in *polls, "checks", "daemons", "memory":
                setattr(self, name, None)
            share_checks(panel, into("checks"))
            live.share(follow_daemons, into("daemons"), gap=0.5, tick=3, unseen=pane.unseen)
            live.share(memory_poll, into("memory"), unseen=pane.unseen)
            for name, poll in polls.items():
                live.follow(poll, into(name), gap=5 if name == "gathered" else 1, tick=10, unseen=pane.unseen)
            changed()

        panel.desks.in_every_project(follow_project)
        usage = when_changed(lambda: self.services.clock() // USAGE_EVERY, self._usage_today)
        pane.follow(usage, into("usage"), gap=1, tick=USAGE_EVERY)

    def _usage_today(self) -> UsageReport:
        return self._node.usage(today.midnight(self.services.clock()), "model", seconds=2)

    def _agents_stamp(self) -> object:
        known = self.agents[0] if self.agents else []
        return self._node.agents_revision(
            [agent.pid for agent in known if agent.pid and agent.state != "gone"]
        )

    @property
    def problems(self) -> list[Problem]:
        parts = self.agents, self.tasks, self.audits, self.notices, self.gathered, self.usage
        return list(
            dict.fromkeys(
                problem for part in (*parts, self.schedules, self.failures) if part for problem in part[-1]
            )
        )

    def all_notices(self) -> list[Notice]:
        """This machine's and the hosts', oldest first."""
        here = self.notices[0] if self.notices else []
        others = self.hosts.notices() if self.hosts else []
        return sorted([*here, *others], key=lambda notice: notice.time or 0)[-NOTICES:] if others else here

    @property
    def complete(self) -> bool:
        """Whether an empty list of needs really means that there are none."""
        read = None not in (
            self.inbox,
            self.sessions,
            self.tasks,
            self.audits,
            self.memory,
            self.survey,
            self.gathered,
        )
        read = read and (self.hosts is None or self.hosts.complete)
        return read and self.checks is not None and not any(check.running for check in self.checks)

    @property
    def first_run(self) -> bool:
        """Whether no agent has been connected, and none has come by."""
        return not self.hosts and bool(
            self.survey and self.agents and not self.survey.connected and not self.agents[0]
        )

    def needs(self) -> Iterator[Need]:
        """One row for each kind, so that a crowd of one cannot hide another."""
        if inbox := self.inbox:
            if inbox.halted_by:
                yield Need("approvals", None, "bad", say("Halted by {who}.", who=inbox.halted_by))
            for oldest in inbox.parked[:1]:
                what, call = say("{n:,} {n:call waits|calls wait}", n=len(inbox.parked)), oldest.call
                detail = f"{on_host(oldest.host, agent_of(oldest))} {call.tool} {oldest.summary}"
                yield Need("approvals", key_of(oldest), "accent", what, detail)
            for record in inbox.to_resume[:1]:
                yield Need("approvals", key_of(record), "warn", say("A run is to be resumed"), record.summary)
        yield from _session_needs(self.sessions or [])
        for host, pane, words, detail in self.hosts.troubles() if self.hosts else ():
            yield Need(pane, None, "bad", words, detail, host=host)
        if self.first_run and self.survey and (vendors := self.survey.unconnected):
            yield Need("overview", None, "accent", say("Connect an agent"), ", ".join(map(title, vendors)))
        since = self.services.clock() - DAY
        failed = still_failing(
            r for r in (self.audits.reports if self.audits else ()) if (r.time or 0) > since
        )
        # A report leads to its checkout, or to its project if that was a worktree which is gone.
        titles = self.gathered.titles if self.gathered else {}
        by_folder: dict[str | None, list[Report]] = {}
        for report in reversed(failed):
            folder = next((each for each in (report.repository, report.project) if each in titles), None)
            by_folder.setdefault(folder, []).append(report)
        for folder, (last, *earlier) in by_folder.items():
            what = say("{n:,} {n:audit|audits} failed in 24 h", n=1 + len(earlier))
            yield Need("audit", last.id, "bad", what, " ".join((*last.fired, last.title)), folder=folder)
        if self.tasks and self.tasks.last_failed:
            task, spot = self.tasks.last_failed
            what = say("{n:,} {n:task|tasks} failed today", n=self.tasks.outcomes["failed"])
            yield Need("logs", spot, "bad", what, task.title)
        # A host that is down has its own row.
        if broken := [c for c in self.checks or () if c.status == "fail" and not c.id.startswith("host.")]:
            what = say("{n:,} {n:check fails|checks fail}", n=len(broken))
            first = say("{place}: {message}", place=broken[0].title, message=broken[0].message)
            yield Need("doctor", broken[0].id, "bad", what, first)
        if stale := self.memory and self.memory.in_state("stale"):
            yield Need(
                "think",
                stale[0].id,
                "warn",
                say("{n:,} stale {n:lesson|lessons}", n=len(stale)),
                stale[0].text,
            )


def _session_needs(sessions: list[Session]) -> Iterator[Need]:
    def need(first: Session, tone: str, what: str, words: str | None) -> Need:
        detail = " ".join([on_host(first.host, first.name), *(words or "").split()])
        return Need("sessions", key_of(first), tone, what, detail)

    if asking := [each for each in sessions if each.state == "asking"]:
        what = say("{n:,} {n:session asks|sessions ask} you", n=len(asking))
        yield need(asking[0], "warn", what, asking[0].question)
    if done := [each for each in sessions if each.state == "done" and each.unseen]:
        what = say("{n:,} {n:session is|sessions are} done", n=len(done))
        yield need(done[0], "ok", what, done[0].task or done[0].last_message)


def _audits(services: Services) -> Audits:
    return Audits(
        *latest_reports(services, MOST_REPORTS, today.midnight(services.clock() - (TREND_DAYS - 1) * DAY))
    )
