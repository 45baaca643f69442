"""Help and the palette: two views of the table of actions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import zip_longest

from textual.widget import Widget

from sofagent_tui.core.base.i18n import local, say
from sofagent_tui.tui.actions.action import Action, key_name
from sofagent_tui.tui.actions.table import PANES
from sofagent_tui.tui.dialogs.base import Dialog
from sofagent_tui.tui.dialogs.common import Show
from sofagent_tui.widgets.blocks import Block, Cut, Heading, Indented, rows_of
from sofagent_tui.widgets.field import Field
from sofagent_tui.widgets.records import Column, RecordList
from sofagent_tui.widgets.text import Line, Span, fit

_TWO_COLUMNS = 110
_GAP = "   "


def help_dialog(pane: str, actions: Sequence[Action]) -> Show:
    groups = {
        PANES[pane]: [action for action in actions if action.scope not in ("move", "tab", "app")],
        say("Moving"): [action for action in actions if action.scope == "move"],
        say("Everywhere"): [action for action in actions if action.scope in ("tab", "app")],
    }
    sections = [[Heading(title), *map(_help_line, members)] for title, members in groups.items()]
    dialog = Show(say("Keys"), partial(_in_columns, sections))
    dialog.add_class("wide")
    return dialog


def _help_line(action: Action) -> Block:
    keys = Span(" ".join(map(key_name, action.keys)), "accent") if action.keys else Span("-", "dim")
    return Indented(action.help, fit(keys, 14))


def _in_columns(sections: list[list[Block]], width: int) -> list[Block]:
    """Where there is room, the pane's own keys stand on the left and all the others on the right."""
    own, moving, everywhere = sections
    shared = [*moving, "", *everywhere]
    if width < _TWO_COLUMNS:
        return [*own, "", *shared]
    right = min(60, width // 2)
    left = width - right - len(_GAP)
    sides = [
        [row for block in blocks for row in rows_of(block, room)]
        for blocks, room in ((own, left), (shared, right))
    ]
    return [Cut([*fit(one, left), _GAP, *other]) for one, other in zip_longest(*sides, fillvalue=[Span("")])]


class Palette(Dialog):
    DEFAULT_CSS = "Palette RecordList { height: 12; margin-top: 1; }"

    def __init__(self, actions: Sequence[Action], perform: Callable[[Action], None]) -> None:
        super().__init__(say("Palette"), say("run"))
        self._actions, self._perform = actions, perform
        self.field = Field(hint=say("type to find an action"), on_change=self._narrow)
        columns = [Column(), Column(most=12), Column(most=10, right=True)]
        self.list = RecordList[Action](None, columns, _cells, id, empty=say("No action matches."))
        self.list.can_focus = False

    def parts(self) -> Iterable[Widget]:
        return self.field, self.list

    def on_mount(self) -> None:
        self._narrow("")

    def movable(self) -> Widget:
        return self.list

    def do_confirm(self) -> None:
        if action := self.list.selected:
            self.close()
            self._perform(action)

    def _narrow(self, text: str) -> None:
        def found(action: Action) -> bool:
            whole = " ".join((action.id, action.help, local(action.help), local(action.label))).casefold()
            return all(word in whole for word in text.casefold().split())

        self.list.show([action for action in self._actions if found(action)])
        self.list.move("first")


def _cells(action: Action) -> Sequence[Line]:
    return action.help, Span(PANES.get(action.scope, ""), "dim"), Span(action.key, "accent")
