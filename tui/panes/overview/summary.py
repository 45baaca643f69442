"""The Overview's figures: today, the week's cost, the audits' trend, and how sofagent stands."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from datetime import date
from typing import TYPE_CHECKING

from sofagent_tui.core.audit.reports.trend import by_day
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.times import short_time, span
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.logs.today import Sum, Tasks
from sofagent_tui.core.node.figures import Calls
from sofagent_tui.core.vendors.table import VENDORS
from sofagent_tui.tui.panes.overview.board import MOST_REPORTS, TREND_DAYS, Board
from sofagent_tui.tui.panes.sessions.costs import caption, chart
from sofagent_tui.widgets.blocks import Block, Heading, fields
from sofagent_tui.widgets.text import Line, Span, joined
from sofagent_tui.widgets.trend import trend_blocks

if TYPE_CHECKING:
    from sofagent_tui.core.connect.survey import Survey
    from sofagent_tui.core.node.usage import UsageReport

_SIGNS = {"USD": "$", "CNY": "¥", "EUR": "€"}


def summary_title(board: Board) -> str:
    """What the figures begin with."""
    if board.first_run:
        return say("Found on this machine")
    return say("Today on this machine") if board.hosts else say("Today")


def summary_blocks(board: Board, width: int, tall: bool) -> list[Block]:
    """The figures. Only a `tall` screen has room for the week's days, and for gaps between the parts."""
    gap: list[Block] = [""] if tall else []
    week = board.week if board.week and board.week.groups else None
    found = _found(board.survey, board.services.places) if board.first_run and board.survey else []
    blocks: list[Block] = [*found, "", Heading(say("Today"))] if found else []
    blocks += fields(
        *_usage_fields(board.week, board.services.clock()),
        (say("7 days"), week.total.cost_text if week and not tall else None),
        *_call_fields(board.calls),
        *_task_fields(board.tasks),
    )
    if week and tall:
        blocks += ["", Heading(caption(week)), *chart(week, "day", width)]
    blocks += [*gap, Heading(say("Audits")), *_trend(board, width, 3 if tall else 2)]
    if board.data_folders:
        blocks += [*gap, Heading("sofagent"), *fields(*_sofagent_fields(board))]
    return blocks


def _found(found: Survey, places: Places) -> list[Block]:
    from sofagent_tui.core.policy.profiles import SUMMARIES, TRUSTS

    def named(names: Iterable[str], otherwise: str) -> Line:
        return joined(names, ", ") or Span(otherwise, "dim")

    repository = Span("" if found.repository else say("not a git repository"), "warn")
    next_step = say(
        "Connect an agent, with the profile balanced: it {summary}. {trusts}",
        summary=SUMMARIES["balanced"],
        trusts=TRUSTS["balanced"],
    )
    return fields(
        (say("Folder"), joined((places.short(places.repo), repository))),
        (say("Agents"), named((VENDORS[vendor].title for vendor in found.installed), say("none found"))),
        (
            "sofagent",
            named((places.short(each.path) for each in found.data), say("no data found; it is not needed")),
        ),
        (say("Next"), next_step if found.unconnected else None),
        (say("Try it"), "sofagent-tui demo"),
    )


def _pending() -> Span:
    return Span(say("reading…"), "dim")


def _counted(*parts: tuple[int, str, str]) -> list[Span]:
    return joined((Span(words, tone) for count, words, tone in parts if count), Span(" · ", "dim"))


def _task_fields(tasks: Tasks | None) -> list[tuple[str, Line | None]]:
    if tasks is None or not tasks.total:
        return [(say("Tasks"), _pending() if tasks is None else Span(say("none logged today"), "dim"))]
    n = Counter(tasks.outcomes)
    outcomes = _counted(
        (n["ok"], say("{n:,} succeeded", n=n["ok"]), "ok"),
        (n["partial"], say("{n:,} partly done", n=n["partial"]), "warn"),
        (n["failed"], say("{n:,} failed", n=n["failed"]), "bad"),
        (n[None], say("{n:,} unknown", n=n[None]), "dim"),
    )

    def based(figure: str, part: Sum) -> str:
        return say(
            "{figure} from {given:,} of {n:,} {n:task|tasks}", figure=figure, given=part.given, n=tasks.total
        )

    costs: list[Line] = [based(_money(part.total, currency), part) for currency, part in tasks.costs.items()]
    unknown = Span(say("unknown"), "dim")
    return [
        (say("Tasks"), joined((outcomes, Span(say("the newest only"), "warn") if tasks.capped else ""))),
        (say("Tokens"), based(f"{tasks.tokens.total:,.0f}", tasks.tokens) if tasks.tokens else unknown),
        *((say("Cost") if not index else "", cost) for index, cost in enumerate(costs or [unknown])),
    ]


def _usage_fields(week: UsageReport | None, now: float) -> list[tuple[str, Line | None]]:
    """What the agents' transcripts show. It is kept apart from sofagent's figures, which may overlap it."""
    today = date.fromtimestamp(now).isoformat()
    if week is None or not (total := next((day.spent for day in week.groups if day.key == today), None)):
        return [(say("Agents"), _pending() if week and week.reading else None)]
    parts = _counted(
        (total.cost is not None, say("{cost}, estimated at list price", cost=total.cost_text), ""),
        (1, say("{n:,} tokens", n=sum(total.tokens)), ""),
        (
            len(total.unpriced),
            say("there is no price for {models}", models=", ".join(total.unpriced)),
            "warn",
        ),
        (week.reading, say("reading…"), "dim"),
    )
    return [(say("Agents"), parts)]


def _money(amount: float, currency: str | None) -> str:
    figure = f"{amount:.2g}" if 0.0001 <= amount < 0.01 else f"{amount:,.2f}"
    if currency in _SIGNS:
        return _SIGNS[currency] + figure
    return f"{figure} {currency}" if currency else say("{figure} (no currency)", figure=figure)


def _call_fields(calls: Calls | None) -> list[tuple[str, Line | None]]:
    if calls is None or not calls.total:
        return [(say("Calls"), _pending() if calls is None else Span(say("none today"), "dim"))]
    person = say("{n:,} of {total:,} needed a person", n=calls.needed_person, total=calls.total)
    counts = _counted(
        (calls.passed, say("{n:,} passed", n=calls.passed), ""),
        (calls.waived, say("{n:,} waived", n=calls.waived), ""),
        (calls.stopped, say("{n:,} stopped", n=calls.stopped), "bad"),
        (1, person, ""),
    )
    waits, waited = calls.waits, None
    if waits:
        middle = (waits[len(waits) // 2] + waits[(len(waits) - 1) // 2]) / 2
        waited = say(
            "{total} in {n:,} {n:wait|waits}; median {median}, longest {longest}",
            total=span(sum(waits)),
            n=len(waits),
            median=span(middle),
            longest=span(waits[-1]),
        )
    return [(say("Calls"), counts), (say("Waited"), waited)]


def _trend(board: Board, width: int, height: int) -> list[Block]:
    if board.audits is None:
        return [_pending()]
    reports, now, days = board.audits.reports, board.services.clock(), TREND_DAYS
    if not reports:
        return [Span(_no_audits(board.commits_audited), "dim")]
    if len(reports) < MOST_REPORTS:
        return trend_blocks(by_day(reports, now, days), width, height)
    # Days before those that were read are unknown, and must not be drawn as days without an audit.
    days = max(1, (date.fromtimestamp(now) - date.fromtimestamp(reports[0].time or now)).days + 1)
    return [*trend_blocks(by_day(reports, now, days), width, height), Span(say("the newest only"), "warn")]


def _no_audits(commits_audited: bool | None) -> str:
    if commits_audited is None:
        return say("No audit in the last {n} days.", n=TREND_DAYS)
    if commits_audited:
        return say("No audit in the last {n} days. The next commit here will be audited.", n=TREND_DAYS)
    return say("No audit in the last {n} days. To audit each commit: sofagent-tui connect git", n=TREND_DAYS)


def _sofagent_fields(board: Board) -> list[tuple[str, Line | None]]:
    if board.daemons is None or board.inbox is None or board.promotions is None:
        return [(say("Daemon"), _pending())]
    now, none = board.services.clock(), Span(say("none"), "dim")
    tones = {"up": "ok", "stopped": "dim", "dead": "bad"}
    daemons = [Span(daemon.text, tones.get(daemon.state, "warn")) for daemon in board.daemons]
    runs = [run for run in board.inbox.runs.values() if run.host is None]
    ended = Counter(run.status for run in runs if not run.waiting and not run.to_resume)
    waiting, answered = sum(run.waiting for run in runs), sum(run.to_resume for run in runs)
    loops = _counted(
        (waiting, say("{n:,} waiting", n=waiting), "warn"),
        (answered, say("{n:,} to resume", n=answered), "warn"),
        (ended["running"], say("{n:,} running", n=ended["running"]), ""),
        (ended["completed"], say("{n:,} completed", n=ended["completed"]), "ok"),
        (ended["blocked"], say("{n:,} blocked", n=ended["blocked"]), "bad"),
        (ended["aborted"], say("{n:,} aborted", n=ended["aborted"]), "dim"),
        (ended[None], say("{n:,} unknown", n=ended[None]), "dim"),
    )
    promoted = board.promotions
    promotion = (
        joined((Span(short_time(promoted[-1].time, now), "dim"), promoted[-1].text), " ")
        if promoted
        else none
    )
    return [
        *(
            (say("Daemon") if not n else "", line)
            for n, line in enumerate(daemons or [Span(say("never used"), "dim")])
        ),
        (say("Loop runs"), loops or none),
        (say("A/B promotion"), promotion),
        *_loop_fields(board),
    ]


def _loop_fields(board: Board) -> list[tuple[str, Line | None]]:
    schedules = board.schedules[0] if board.schedules else []
    failures = board.failures[0] if board.failures else []
    late, kept = sum(bool(each.missed) for each in schedules), sum(each.missed == 0 for each in schedules)
    unknown = len(schedules) - late - kept
    runs = _counted(
        (late, say("{n:,} with missed runs", n=late), "warn"),
        (kept, say("{n:,} on time", n=kept), "ok"),
        (unknown, say("{n:,} unknown", n=unknown), "dim"),
    )
    return [
        (say("Schedules"), runs or None),
        (say("Failure ledger"), joined(f"{each.mode} ×{each.records}" for each in failures[:2]) or None),
        ("", Span(say("{key} shows schedules, failures and skills", key=board.loop_key), "dim")),
    ]
