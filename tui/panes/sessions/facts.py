"""The lines above a session's story: what it needs, what it has changed, and what it has used."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.times import short_time
from sofagent_tui.core.node.sessions import Session
from sofagent_tui.widgets.blocks import Block, Cut
from sofagent_tui.widgets.text import Line, Span, fit, joined, spans, width_of

if TYPE_CHECKING:
    from sofagent_tui.core.node.review import ChangedFile

_MOST_FILES = 8
_LONGEST = 400


def line_counts(added: int | None, removed: int | None) -> Line:
    """Such as `+42 −7`."""
    return joined(
        (Span(f"+{added}", "ok") if added else "", Span(f"−{removed}", "bad") if removed else ""), " "
    )


def facts(session: Session, changed: Sequence[ChangedFile], now: float) -> list[Block]:
    """One row for each fact, so that the story keeps its room. `now` is by the session's own host."""
    files = (
        joined((each.path, line_counts(each.added, each.removed)), " ") for each in changed[:_MOST_FILES]
    )
    count = say("{n:,} {n:file|files}", n=len(changed)) if len(changed) > 1 else ""
    rows: list[tuple[str, Line]] = [
        (say("Asks"), Span(" ".join((session.question or "")[:_LONGEST].split()), "warn bold")),
        (say("Waits"), _waits(session)),
        (say("Stopped by"), Span(session.stopped_by or "", "bad")),
        (say("Message"), _message(session, now)),
        (say("Changes"), joined((count, *files))),
        (say("Spent"), _uses(session)),
    ]
    present = [(label, value) for label, value in rows if width_of(value)]
    margin = max((width_of(label) for label, _value in present), default=0) + 2
    return [Cut([*fit(Span(label, "dim"), margin), *spans(value)]) for label, value in present]


def file_rows(changed: Sequence[ChangedFile], width: int) -> list[Block]:
    """A row for each of the first changed files, with its counts of lines in a column."""
    listed = changed[:_MOST_FILES]
    margin = min(width - 14, max((width_of(each.path) for each in listed), default=0))
    rows: list[Block] = [
        Cut(joined((fit(each.path, margin), line_counts(each.added, each.removed)), "  ")) for each in listed
    ]
    more = len(changed) - len(listed)
    return [*rows, Span(say("and {n:,} more", n=more), "dim")] if more else rows


def _waits(session: Session) -> Line:
    count = len(session.parked)
    return Span(say("{n} parked {n:call|calls}", n=count), "warn") if count else ""


def _message(session: Session, now: float) -> Line:
    if not session.messages:
        return ""
    last, queued = session.messages[-1], sum(each.delivered_at is None for each in session.messages)
    if last.delivered_at is None:
        state = Span(say("queued") if queued == 1 else say("{n} queued", n=queued), "warn")
    else:
        state = Span(say("delivered {time}", time=short_time(last.delivered_at, now)), "ok")
    return joined((state, " ".join(last.text[:_LONGEST].split())))


def _uses(session: Session) -> Line:
    used: list[Line] = []
    if (spending := session.spending) and spending.spent and any(spending.spent.tokens):
        cost = spending.spent.cost_text
        used += [
            say("cost unknown") if spending.spent.cost is None else say("about {cost}", cost=cost),
            say("{n:,} {n:token|tokens}", n=sum(spending.spent.tokens)),
        ]
    if spending and (share := spending.context_share) is not None:
        used.append(Span(say("context {n}%", n=round(100 * share)), "warn" if share > 0.8 else ""))
    elif spending and spending.context:
        used.append(say("context {n:,}", n=spending.context))
    return joined((*used, session.model or ""))
