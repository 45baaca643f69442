"""What a pane and a dialog have in common: they carry out actions, and hold the focus."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from textual.widget import Widget

from sofagent_tui.tui.actions.action import Action
from sofagent_tui.widgets.text import Line
from sofagent_tui.widgets.view import View

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel


class Host(Widget):
    scopes: ClassVar[tuple[str, ...]]
    """The scopes of the actions that it carries out, with methods `do_<verb>`. The first wins a key."""

    dimmed = False
    """Whether a dialog lies over it. Its views then draw themselves faded."""
    _last_focus: Widget | None = None

    def __init_subclass__(cls) -> None:
        # A scoped rule could not start with the screen's `.-narrow`, and this flag is not inherited.
        cls.SCOPED_CSS = False
        super().__init_subclass__()

    @property
    def panel(self) -> Panel:
        return self.app  # type: ignore[return-value]

    def offers(self, verb: str) -> bool:
        """Whether an action makes sense in the present mode. If not, it is hidden and its key is free."""
        return hasattr(self, f"do_{verb}")

    def why_not(self, verb: str) -> str | None:
        """Why an action that is on offer cannot be done just now. It is dimmed, and its key says this."""
        return None

    def label(self, action: Action) -> str:
        return action.label

    def question(self) -> Line:
        """What the confirming key would decide. It stands above the keys, and no message replaces it."""
        return ""

    def dim(self, dimmed: bool) -> None:
        if dimmed != self.dimmed:
            self.dimmed = dimmed
            self.app.screen.refresh()

    def before_input(self, action: Action | None) -> None:
        """Hears of every key, paste and click, before the action that it stands for is carried out."""

    def focus_moved(self) -> None:
        """Called when Tab or a click has moved the focus, and when the keyboard comes back."""

    def on_descendant_focus(self) -> None:
        self.focus_moved()
        self.panel.redraw()

    def boxes(self) -> list[Widget]:
        """What Tab goes through. The first has the focus to begin with."""
        return [w for w in self.query("*") if w.can_focus and all(n.display for n in w.ancestors_with_self)]

    def movable(self) -> Widget | None:
        """What the keys for moving act on."""
        return self.app.focused

    def move(self, verb: str) -> None:
        if verb.endswith("_box"):
            if boxes := self.boxes():
                at = boxes.index(self.app.focused) if self.app.focused in boxes else -1
                self.screen.set_focus(boxes[(at + (1 if verb == "next_box" else -1)) % len(boxes)])
                self.focus_moved()
        elif isinstance(view := self.movable(), View):
            view.move(verb)

    def give_focus(self, widget: Widget | None) -> None:
        """Focuses one of its widgets now if it has the keyboard, else when it next gets it."""
        self._last_focus = widget
        if self.panel.host is self:
            self.take_focus()

    def leave_focus(self) -> None:
        if (focused := self.app.focused) and self in focused.ancestors:
            self._last_focus = focused

    def take_focus(self) -> None:
        boxes = self.boxes()
        self.screen.set_focus(
            self._last_focus if self._last_focus in boxes else next(iter(boxes), None), False
        )
