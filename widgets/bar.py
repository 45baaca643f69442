"""A few rows of text with no frame: the tabs, the footer, a summary above a list."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from textual.geometry import Size

from sofagent_tui.widgets.blocks import Block, rows_of
from sofagent_tui.widgets.page import Contents
from sofagent_tui.widgets.text import Line, Span, fit, spans, width_of
from sofagent_tui.widgets.view import View


class Bar(View):
    """A line or two of text across the screen.

    As tall as its text, and gone when it has none. It repaints only when what it draws has changed.
    """

    DEFAULT_CSS = "Bar { height: auto; max-height: 6; }"

    def __init__(self, contents: Contents = (), *, classes: str = "", id: str | None = None) -> None:
        super().__init__(classes=classes, id=id)
        self._contents: Sequence[Block] | Callable[[int], Sequence[Block]] = contents
        self._width = 0
        self._rows: list[list[Span]] = []

    def show(self, contents: Contents) -> None:
        self._contents, before = contents, self._rows
        if self._width:
            self._wrap(self._width)
        if self._rows != before:
            self.refresh(layout=len(self._rows) != len(before))

    def row(self, y: int, width: int) -> Line:
        if width != self._width:
            self._wrap(width)
        return [" ", *self._rows[y]] if y < len(self._rows) else ""

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        self._wrap(width)
        return len(self._rows)

    def _wrap(self, width: int) -> None:
        blocks = self._contents(width - 2) if callable(self._contents) else self._contents
        self._width, self._rows = width, [row for block in blocks for row in rows_of(block, width - 2)]


def apart(left: Line, right: Line, width: int) -> list[Span]:
    """One row with `right` at its end. If both do not fit, `left` is cut."""
    return [*fit(left, width - width_of(right)), *spans(right)]
