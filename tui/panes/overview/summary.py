"""The Overview's rows and figures."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date

from sofagent_tui.core.audit.reports.trend import by_day
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.times import DAY, short_time, span
from sofagent_tui.core.connect import title
from sofagent_tui.core.connect.survey import Survey
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.logs.latest import Notice
from sofagent_tui.core.logs.today import Sum, Tasks
from sofagent_tui.core.node.figures import STATES, Agent, Calls, state_word
from sofagent_tui.core.node.usage import UsageReport
from sofagent_tui.core.node.values import on_host
from sofagent_tui.core.policy.profiles import SUMMARIES, TRUSTS
from sofagent_tui.tui.panes.overview.board import MOST_REPORTS, TREND_DAYS, Board
from sofagent_tui.widgets.blocks import Block, Cut, Heading, fields
from sofagent_tui.widgets.meters import marked, sparkline
from sofagent_tui.widgets.text import Line, Span, joined
from sofagent_tui.widgets.trend import trend_blocks

_SIGNS = {"USD": "$", "CNY": "¥", "EUR": "€"}
_LEVEL_TONES = {"info": "", "warn": "warn", "error": "bad"}
_STATE_TONES = {"waiting": "warn bold", "working": "ok", "idle": "", "gone": "dim"}


def listed_agents(board: Board) -> list[Agent]:
    """Those that need the operator first. One that has been gone for a day is left to the command."""
    since = board.services.clock() - DAY
    known = [*(board.agents[0] if board.agents else ()), *(board.hosts.agents if board.hosts else ())]
    recent = [a for a in known if a.state != "gone" or (a.last_seen or 0) > since]
    return sorted(recent, key=lambda agent: (STATES.index(agent.state), agent.name))


def _state(agent: Agent, board: Board) -> Span:
    """An agent that is idle because it asks, or was stopped, has the word that Sessions has for that."""
    for session in board.sessions or () if agent.state == "idle" else ():
        same = (session.host, session.name) == (agent.host, agent.name)
        if same and session.state in ("asking", "stopped"):
            return Span(session.state_word, "warn bold" if session.state == "asking" else "bad")
    return Span(state_word(agent.state), _STATE_TONES[agent.state])


def agent_cells(agent: Agent, board: Board, stale: bool) -> Sequence[Line]:
    """`stale` says that its host is down, so that its state is not known."""
    now = board.services.clock()
    dim = "dim" if stale or agent.state == "gone" else ""
    return (
        Span(agent.name, dim),
        Span(on_host(agent.host, os.path.basename(agent.workspace or "")), "dim"),
        Span(say("stale link"), "bad") if stale else _state(agent, board),
        sparkline(agent.activity, dim or "accent") if agent.activity else "",
        Span(agent.last_call or say("last seen {time}", time=short_time(agent.last_seen, now)), dim),
    )


def notice_cells(notice: Notice, now: float) -> Sequence[Line]:
    tone = _LEVEL_TONES[notice.level]
    return Span(short_time(notice.time, now), "dim"), marked(tone) if tone else " ", Span(notice.text, tone)


def summary_blocks(board: Board, width: int, narrow: bool) -> list[Block]:
    blocks = _found(board.survey, board.services.places) if board.first_run and board.survey else []
    today = fields(*_task_fields(board.tasks), *_usage_fields(board.usage), *_call_fields(board.calls))
    blocks += [Heading(say("Today on this machine") if board.hosts else say("Today")), *today]
    blocks += [*([] if narrow else [""]), Heading(say("Audits")), *_trend(board, width, 2 if narrow else 4)]
    if board.survey and board.survey.data:
        blocks += ["", Heading("sofagent"), *fields(*_sofagent_fields(board))]
    if narrow and board.notices:
        now = board.services.clock()
        rows: list[Block] = [
            Cut(joined(notice_cells(notice, now), " ")) for notice in board.all_notices()[:-6:-1]
        ]
        blocks += ["", Heading(say("Notices")), *(rows or [Span(say("No notices yet."), "dim")])]
    return blocks


def _found(found: Survey, places: Places) -> list[Block]:
    def named(names: Iterable[str], otherwise: str) -> Line:
        return joined(names, ", ") or Span(otherwise, "dim")

    repository = Span("" if found.repository else say("not a git repository"), "warn")
    next_step = say(
        "Connect an agent, with the profile balanced: it {summary}. {trusts}",
        summary=SUMMARIES["balanced"],
        trusts=TRUSTS["balanced"],
    )
    facts = fields(
        (say("Folder"), joined((places.short(places.repo), repository))),
        (say("Agents"), named(map(title, found.installed), say("none found"))),
        (
            "sofagent",
            named((places.short(each.path) for each in found.data), say("no data found; it is not needed")),
        ),
        (say("Next"), next_step if found.unconnected else None),
        (say("Try it"), "sofagent-tui demo"),
    )
    return [Heading(say("Found on this machine")), *facts, ""]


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


def _usage_fields(usage: UsageReport | None) -> list[tuple[str, Line | None]]:
    """What the agents' transcripts show. It is kept apart from sofagent's figures, which may overlap it."""
    if usage is None or not (usage.groups or usage.reading):
        return []
    total = usage.total
    parts = _counted(
        (total.cost is not None, say("{cost}, estimated at list price", cost=total.cost_text), ""),
        (1, say("{n:,} tokens", n=sum(total.tokens)), ""),
        (
            len(total.unpriced),
            say("there is no price for {models}", models=", ".join(total.unpriced)),
            "warn",
        ),
        (usage.reading, say("reading…"), "dim"),
    )
    return [(say("Agents"), parts if usage.groups else _pending())]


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
        return [
            Span(
                say("No audit in the last {n} days. To audit each commit: sofagent-tui connect git", n=days),
                "dim",
            )
        ]
    if len(reports) < MOST_REPORTS:
        return trend_blocks(by_day(reports, now, days), width, height)
    # Days before those that were read are unknown, and must not be drawn as days without an audit.
    days = max(1, (date.fromtimestamp(now) - date.fromtimestamp(reports[0].time or now)).days + 1)
    return [*trend_blocks(by_day(reports, now, days), width, height), Span(say("the newest only"), "warn")]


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
