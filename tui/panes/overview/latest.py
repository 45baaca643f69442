"""The rows of the Overview's latest calls and notices."""

from __future__ import annotations

from collections.abc import Sequence

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.times import short_time
from sofagent_tui.core.logs.latest import Notice
from sofagent_tui.core.node.values import MAY_RUN, Record, agent_of, state_word
from sofagent_tui.widgets.meters import marked
from sofagent_tui.widgets.records import Column
from sofagent_tui.widgets.text import Line, Span

_TIME = Column(most=11, right=True)
CALL_COLUMNS = _TIME, Column(most=17, least=8), Column(most=10, least=5), Column(), Column(most=9, right=True)
NOTICE_COLUMNS = _TIME, Column(most=1), Column()
_LEVEL_TONES = {"warn": "warn", "error": "bad"}


def call_cells(record: Record, now: float) -> Sequence[Line]:
    return (
        Span(short_time(record.asked_at, now), "dim"),
        Span(agent_of(record), "dim"),
        Span(record.call.tool.rpartition("__")[2], "accent"),
        record.summary,
        _fate(record),
    )


def _fate(record: Record) -> Line:
    """What became of a call. Nothing is said of one that simply passed."""
    if record.outcome == "failed":
        return Span(say("failed"), "bad")
    tone = "warn" if record.state == "parked" else "ok" if record.state in MAY_RUN else "bad"
    return "" if record.state == "passed" else Span(state_word(record.state), tone)


def notice_cells(notice: Notice, now: float) -> Sequence[Line]:
    tone = _LEVEL_TONES.get(notice.level, "")
    return Span(short_time(notice.time, now), "dim"), marked(tone) if tone else " ", Span(notice.text, tone)
