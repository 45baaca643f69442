"""The lines around a pane: the tabs with the status, and the footer."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.tui.actions.action import Action
from sofagent_tui.widgets.bar import Bar, apart
from sofagent_tui.widgets.blocks import Block, Cut
from sofagent_tui.widgets.meters import marked
from sofagent_tui.widgets.text import Line, Span, joined, spans, width_of

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel

_STATUS_ORDER = ("demo", "mode", "machine", "project", "daemon", "gate", "profile", "hosts")


class Chrome:
    def __init__(self, panel: Panel) -> None:
        self._panel = panel
        self.top, self.foot = Bar(), Bar()
        self.badges: dict[str, Line] = {}
        self.status: dict[str, Line] = {}
        self._shown: dict[Bar, object] = {}
        if panel.services.read_only:
            self.status["mode"] = Span(say("read-only"), "warn")

    def redraw(self) -> None:
        panel, host = self._panel, self._panel.host
        tabs = [action for action in panel.actions.values() if action.scope == "tab"]
        status = [self.status.get(name, "") for name in _STATUS_ORDER]
        self._show(self.top, top_rows, tabs, panel.pane_name, dict(self.badges), status)
        hints = [
            Hint(action.key, host.label(action), panel.keyboard.why_not(action) is None)
            for action in panel.keyboard.offered()
            if action.footer and action.keys
        ]
        help_ = panel.actions["app.help"]
        last = [] if panel.dialogs else [Hint(help_.key, help_.label)]
        notes: list[Block] = [Cut(marked("bad", failure)) for failure in panel.live.failures[:2]]
        notes += filter(None, (panel.message, host.question()))
        self._show(self.foot, _foot_rows, notes, hints, last)

    def _show(self, bar: Bar, rows: Callable[..., list[Block]], *values: object) -> None:
        """One key has the lines looked at several times, so they are set out only when a value is new."""
        if self._shown.get(bar) != values:
            self._shown[bar] = values
            bar.show(partial(rows, *values))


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


def _foot_rows(notes: list[Block], hints: list[Hint], last: list[Hint], width: int) -> list[Block]:
    return [*notes, Cut(key_row(hints, last, width))]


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
