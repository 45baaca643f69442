"""A line to type on at the foot of the pane, as in `less`: for filters and searches."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from textual.widget import Widget

from sofagent_tui.core.base.i18n import say
from sofagent_tui.tui.dialogs.base import Dialog
from sofagent_tui.widgets.field import Field


class Prompt(Dialog):
    dims = False  # The list behind it shows what the text finds.
    DEFAULT_CSS = """
    Prompt.dialog { align: left bottom; }
    Prompt.dialog > .box { width: 100%; border: none; }
    """

    def __init__(
        self,
        label: str,
        value: str = "",
        *,
        on_change: Callable[[str], None] = lambda text: None,
        accept: Callable[[str], object] = lambda text: None,
    ) -> None:
        """Cancelling changes the text back to nothing."""
        super().__init__("", say("apply"))
        self.field, self._accept = Field(label, value, on_change=on_change), accept
        self.on_cancel = lambda: on_change("")

    def parts(self) -> Iterable[Widget]:
        yield self.field

    def do_confirm(self) -> None:
        self.finish(lambda: self._accept(self.field.value))
