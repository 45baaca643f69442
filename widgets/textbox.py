"""Several lines of typed text."""

from __future__ import annotations

from rich.cells import cell_len
from rich.segment import Segment
from textual.strip import Strip
from textual.widgets import TextArea

from sofagent_tui.core.base.safetext import visible
from sofagent_tui.widgets.view import Dimmable


class TextBox(TextArea, Dimmable):
    """An unsafe character stays in the text, and is drawn as a mark of its own width."""

    BINDINGS = [("ctrl+underscore", "undo")]  # As in a shell, since Ctrl+Z suspends the panel.
    DEFAULT_CSS = "TextBox, TextBox:focus { border: none; height: 1fr; background: $surface; }"

    def __init__(self, text: str) -> None:
        super().__init__(text, show_line_numbers=True, highlight_cursor_line=False)
        self.cursor_blink = False

    def render_line(self, y: int) -> Strip:
        strip = super().render_line(y)
        if visible(strip.text) == strip.text:
            return strip
        return Strip([Segment("".join(map(_drawn, segment.text)), segment.style) for segment in strip])


def _drawn(char: str) -> str:
    return char if visible(char) == char else "\ufffd" * cell_len(char)
