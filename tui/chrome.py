"""The lines around a pane: the tabs with the status, and the footer."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sofagent_tui.tui.actions.action import Action
from sofagent_tui.widgets.bar import apart
from sofagent_tui.widgets.blocks import Block
from sofagent_tui.widgets.text import Line, Span, joined, spans, width_of


class Hint(NamedTuple):
    key: str
    label: str
    available: bool = True


def top_rows(
    tabs: Sequence[Action], active: str, badges: Mapping[str, Line], status: Sequence[Line], width: int
) -> list[Block]:
    """When room is short the name goes, then the status takes a row of its own, then the tabs close up."""
    each = [_tab(tab, tab.verb == active, badges.get(tab.verb, "")) for tab in tabs]
    labels = joined(each, "  ")
    state = joined(status, Span(" · ", "dim"))
    for left in [Span("sofagent  ", "bold"), *labels], labels:
        if width_of(left) + 2 + width_of(state) <= width:
            return [apart(left, state, width)]
    if width_of(labels) <= width:
        return [apart(labels, "", width), apart("", state, width)]
    # The last tabs then move down beside the status, so that every tab and badge is still seen.
    count = max((n for n in range(len(each) + 1) if width_of(joined(each[:n], " ")) <= width), default=0)
    return [apart(joined(each[:count], " "), "", width), apart(joined(each[count:], " "), state, width)]


def _tab(tab: Action, active: bool, badge: Line) -> Line:
    title = Span(tab.label, "accent bold underline" if active else "")
    return joined((Span(tab.key, "accent" if active else "dim"), title, badge), " ")


def key_row(hints: Sequence[Hint], last: Sequence[Hint], width: int) -> Line:
    """The footer's row of keys: as many hints as fit, and `last` in any case."""
    for count in range(len(hints), -1, -1):
        row = joined(map(_hint, (*hints[:count], *last)), "  ")
        if width_of(row) <= width:
            break
    return row


def _hint(hint: Hint) -> Line:
    key, label = ("accent bold", "") if hint.available else ("dim", "dim")
    return spans([Span(hint.key, key), " ", Span(hint.label, label)])
