"""The rows of "Needs you": one for each kind, so that a crowd of one kind cannot hide another."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, get_args

from sofagent_tui.core.audit.reports.repeats import still_failing
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.times import DAY, short_time
from sofagent_tui.core.node.values import agent_of, key_of, on_host
from sofagent_tui.core.vendors.table import VENDORS

if TYPE_CHECKING:
    from sofagent_tui.core.audit.reports.report import Report
    from sofagent_tui.core.node.project_needs import Gathered, ProjectNeed
    from sofagent_tui.core.node.sessions import Session
    from sofagent_tui.core.node.values import Inbox
    from sofagent_tui.tui.panes.overview.board import Board

_MOST_MEMBERS = 30
_LONGEST = 400
Member = tuple[str, str]
"""A label and a text."""


class Need(NamedTuple):
    """Something that waits for the operator, and where it is."""

    pane: str
    key: Hashable
    tone: str
    what: str
    detail: str = ""
    members: Sequence[Member] = ()
    """What the row stands for, such as each call that waits."""
    folder: str | None = None
    """The checkout to switch to first, if it is about one."""
    host: str | None = None
    """Set if `pane` is one of this host's own panel."""


def needs_of(board: Board) -> Iterator[Need]:
    """The most pressing first."""
    if board.inbox:
        yield from _in_the_inbox(board.inbox)
    yield from _of_sessions(board.sessions or [])
    for host, pane, words, detail in board.hosts.troubles() if board.hosts else ():
        yield Need(pane, None, "bad", words, detail, host=host)
    if board.first_run and board.survey and (vendors := board.survey.unconnected):
        titles = ", ".join(VENDORS[vendor].title for vendor in vendors)
        yield Need("overview", None, "accent", say("Connect an agent"), titles, [("", board.set_up_offer)])
    yield from _failed_audits(board)
    if board.tasks and board.tasks.failed:
        task, spot = board.tasks.failed[-1]
        what, now = (
            say("{n:,} {n:task|tasks} failed today", n=len(board.tasks.failed)),
            board.services.clock(),
        )
        each = ((short_time(task.time, now), task.title) for task, _spot in reversed(board.tasks.failed))
        yield Need("logs", spot, "bad", what, task.title, _first(each))
    # A host that is down has its own row.
    if broken := [c for c in board.checks or () if c.status == "fail" and not c.id.startswith("host.")]:
        what = say("{n:,} {n:check fails|checks fail}", n=len(broken))
        first = say("{place}: {message}", place=broken[0].title, message=broken[0].message)
        yield Need("doctor", broken[0].id, "bad", what, first, _first((c.title, c.message) for c in broken))
    if stale := board.memory and board.memory.in_state("stale"):
        what = say("{n:,} stale {n:lesson|lessons}", n=len(stale))
        yield Need("think", stale[0].id, "warn", what, stale[0].text, _first(("·", s.text) for s in stale))
    if board.gathered:
        yield from _of_projects(board.gathered)


def one_line(text: str | None) -> str:
    """The start of a text, without its line breaks."""
    return " ".join((text or "")[:_LONGEST].split())


def _first(members: Iterable[Member]) -> list[Member]:
    return [member for member, _number in zip(members, range(_MOST_MEMBERS), strict=False)]


def _in_the_inbox(inbox: Inbox) -> Iterator[Need]:
    if inbox.halted_by:
        yield Need("approvals", None, "bad", say("Halted by {who}.", who=inbox.halted_by))
    if parked := inbox.parked:
        what = say("{n:,} {n:call waits|calls wait}", n=len(parked))
        calls = _first((on_host(r.host, agent_of(r)), f"{r.call.tool} {r.summary}") for r in parked)
        why = [(say("Parked because"), parked[0].reason)] if len(parked) == 1 else []
        yield Need("approvals", key_of(parked[0]), "accent", what, " ".join(calls[0]), calls + why)
    for record in inbox.to_resume[:1]:
        runs = _first((each.id, each.summary) for each in inbox.to_resume)
        yield Need("approvals", key_of(record), "warn", say("A run is to be resumed"), record.summary, runs)


def _of_sessions(sessions: list[Session]) -> Iterator[Need]:
    def need(found: list[Session], tone: str, what: str, words: Iterable[str | None]) -> Need:
        members = _first(zip((on_host(s.host, s.name) for s in found), map(one_line, words), strict=True))
        return Need("sessions", key_of(found[0]), tone, what, " ".join(members[0]), members)

    if asking := [each for each in sessions if each.state == "asking"]:
        what = say("{n:,} {n:session asks|sessions ask} you", n=len(asking))
        yield need(asking, "warn", what, (each.question for each in asking))
    if done := [each for each in sessions if each.state == "done" and each.unseen]:
        what = say("{n:,} {n:session is|sessions are} done", n=len(done))
        yield need(done, "ok", what, (each.task or each.last_message for each in done))


def _failed_audits(board: Board) -> Iterator[Need]:
    since = board.services.clock() - DAY
    failed = still_failing(r for r in (board.audits.reports if board.audits else ()) if (r.time or 0) > since)
    # A report leads to its checkout, or to its project if that was a worktree which is gone.
    titles = board.gathered.titles if board.gathered else {}
    by_folder: dict[str | None, list[Report]] = {}
    for report in reversed(failed):
        folder = next((each for each in (report.repository, report.project) if each in titles), None)
        by_folder.setdefault(folder, []).append(report)
    for folder, reports in by_folder.items():
        what, last = say("{n:,} {n:audit|audits} failed in 24 h", n=len(reports)), reports[0]
        members = _first(member for each in reports for member in _findings(each, since + DAY))
        yield Need("audit", last.id, "bad", what, " ".join((*last.fired, last.title)), members, folder)


def _findings(report: Report, now: float) -> Iterator[Member]:
    yield short_time(report.time, now), report.title
    for each in report.standing:
        text = say("{place}: {message}", place=each.place, message=each.message)
        yield each.rule, text if each.place else each.message


def _of_projects(gathered: Gathered) -> Iterator[Need]:
    """The most pressing kind first, and within a kind the most recent project."""
    from sofagent_tui.core.node.project_needs import Kind

    return map(_of_project, sorted(gathered.needs, key=lambda need: get_args(Kind).index(need.kind)))


def _of_project(need: ProjectNeed) -> Need:
    n = need.number
    pane, tone, what = {
        "waiting": ("approvals", "accent", say("{n:,} {n:call waits|calls wait}", n=n)),
        "failed": ("audit", "bad", say("{n:,} {n:audit|audits} failed in 24 h", n=n)),
        "dead": ("doctor", "bad", say("daemon dead")),
        "unaudited": ("audit", "warn", say("{n:,} unaudited {n:commit|commits}", n=n)),
        "stale": ("think", "warn", say("{n:,} stale {n:lesson|lessons}", n=n)),
    }[need.kind]
    key = ("unaudited", need.key) if need.kind == "unaudited" else need.key
    return Need(pane, key, tone, what, need.detail, folder=need.folder)
