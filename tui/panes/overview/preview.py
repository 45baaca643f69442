"""The detail of the row that is selected in the Overview."""

from __future__ import annotations

from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.times import full_time, short_time
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.logs.latest import Notice
from sofagent_tui.core.node.sessions import Spending
from sofagent_tui.core.node.values import Record, agent_of, on_host, outcome_word, state_word
from sofagent_tui.tui.panes.overview.agents import AgentRow
from sofagent_tui.tui.panes.overview.needs import Need, one_line
from sofagent_tui.widgets.blocks import Block, fields, paragraphs
from sofagent_tui.widgets.text import Line, Span, joined

_LONGEST_DIFF = 4000


class Preview(NamedTuple):
    title: Line
    blocks: list[Block]


def of_need(need: Need) -> Preview:
    return Preview(need.what, fields(*need.members) or paragraphs(need.detail))


def of_agent(row: AgentRow, places: Places, now: float) -> Preview:
    agent, session = row
    question, folder = one_line(session and session.question), agent.workspace or ""
    about = fields(
        (say("Task"), row.task or None),
        (say("Asks"), Span(question, "warn bold") if question else None),
        (say("Last reply"), one_line(session and session.last_message) or None),
        (say("Last call"), agent.last_call),
        (say("Spent"), _spent(session.spending) if session and session.spending else None),
        (say("Last seen"), short_time(agent.last_seen, now)),
        (
            say("Folder"),
            on_host(agent.host, folder) if agent.host else places.short(folder) if folder else None,
        ),
    )
    return Preview(joined((agent.name, row.state), " "), about)


def _spent(spending: Spending) -> Line | None:
    if not (spent := spending.spent):
        return None
    return joined((spent.cost_text, say("{n:,} {n:token|tokens}", n=sum(spent.tokens)), spending.model or ""))


def of_call(record: Record, places: Places) -> Preview:
    waits = record.state == "parked"
    state = joined((state_word(record.state), "" if waits else outcome_word(record)))
    about = fields(
        (record.call.tool.rpartition("__")[2], record.summary),
        (say("State"), state),
        (say("Because"), record.reason or None),
        (say("Decided by"), record.decided_by),
        (say("Note"), record.note or None),
        (say("Folder"), places.short(record.call.cwd)),
    )
    return Preview(joined((agent_of(record), full_time(record.asked_at))), about)


def of_notice(notice: Notice) -> Preview:
    from sofagent_tui.widgets.diff import patch_blocks

    diff = patch_blocks(notice.diff[:_LONGEST_DIFF]) if notice.diff else []
    return Preview(joined((notice.source, full_time(notice.time))), [*paragraphs(notice.text), *diff])
