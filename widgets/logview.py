"""Lines of a log, newest at the bottom. It holds a sliding part of them, and repaints as little as it can."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

from textual import events
from textual.geometry import Region
from textual.strip import Strip

from sofagent_tui.widgets.text import Line, Span, fit, spans, width_of
from sofagent_tui.widgets.view import View, empty_row

T = TypeVar("T")
_BYTES_A_COLOUR, _BYTES_A_ROW = 44, 100
"""What a true-colour terminal is sent beside the text: for each change of tone, and for the frame."""


class LogView(View, Generic[T], can_focus=True):
    def __init__(
        self,
        draw: Callable[[T, int], Line],
        key: Callable[[T], Hashable],
        on_move: Callable[[int], None],
        *,
        id: str | None = None,
    ) -> None:
        """Makes an empty view.

        `draw` makes an item's row for a width. `on_move` hears how far the operator wants to move.
        """
        super().__init__("", id=id)
        self._draw, self._key, self._on_move = draw, key, on_move
        self.items: Sequence[T] = ()
        self.empty: Line = ""
        self.header: Line = ""
        """Stands above the items, and does not scroll."""
        self.following = True
        self.index = self._top = 0
        self._drawn: dict[int, tuple[T, int, list[Span]]] = {}
        self._rows: list[tuple[list[Span], bool]] = []
        self._width = 0

    @property
    def selected(self) -> T | None:
        return self.items[self.index] if self.items else None

    @property
    def in_view(self) -> Sequence[T]:
        return self.items[self._top : self._top + self._room]

    @property
    def _room(self) -> int:
        """How many items fit on screen."""
        return max(0, self.size.height - bool(self.header))

    def show(self, items: Sequence[T], focus: T | None = None) -> int:
        """The selected line keeps its place on screen. Returns about how many bytes the repaint takes."""
        wanted, shown = focus or self.selected, {self._key(item) for item in self.in_view}
        first = next(map(self._key, self.in_view), None)
        places = {self._key(item): index for index, item in enumerate(items)}
        self.items = items
        if self.following:
            self.index, self._top = len(items) - 1, len(items)
        elif wanted and (found := places.get(self._key(wanted))) is not None:
            if self._key(wanted) not in shown:
                self._top = found - self._room // 2
            else:
                self._top = places.get(first, self._top + found - self.index)
            self.index = found
        return self.repaint()

    def go(self, index: int) -> None:
        self.index = index
        self.repaint()

    def forget_rows(self) -> None:
        """Drops the rows drawn so far, for when `draw` would now give others."""
        self._drawn.clear()

    def repaint(self) -> int:
        (width, height), before = self.size, self._rows
        self.index = max(0, min(self.index, len(self.items) - 1))
        if not height:
            return 0
        room = max(1, self._room)
        self._top = max(0, self.index - room + 1, min(self._top, self.index, len(self.items) - room))
        self._drawn = {id(item): self._drawn_row(item, width - 2) for item in self.in_view}
        self._rows = [self._row(y, width) for y in range(height)]
        if (len(before), self._width) != (height, width):
            self._width, before = width, [([Span(" " * width)], True)] * height
        cost = 0
        for y, (old, new) in enumerate(zip(before, self._rows, strict=True)):
            if old != new:
                reach = width if old[1] or new[1] else max(width_of(old[0]), width_of(new[0]))
                self.refresh(Region(0, y, reach, 1))
                text = sum(len(span.text.encode()) + _BYTES_A_COLOUR for span in new[0] if span.text)
                cost += _BYTES_A_ROW + text + reach - width_of(new[0])
        return cost

    def row(self, y: int, width: int) -> Line:
        if (len(self._rows), self._width) != (self.size.height, width):
            self.repaint()
        return self._rows[y][0] if y < len(self._rows) else ""

    def row_tone(self, y: int) -> str:
        return "selected" if y < len(self._rows) and self._rows[y][1] and self.has_focus else ""

    def render_line(self, y: int) -> Strip:
        return super().render_line(y).simplify()

    def step(self, rows: int) -> None:
        self._on_move(rows)

    def on_resize(self) -> None:
        if self.following:
            self._top = len(self.items)
        self.repaint()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        at = event.get_content_offset(self)
        if at and 0 <= (y := at.y - bool(self.header)) < len(self.in_view):
            self._on_move(self._top + y - self.index)

    def _drawn_row(self, item: T, width: int) -> tuple[T, int, list[Span]]:
        known = self._drawn.get(id(item))
        return (
            known if known and known[1] == width else (item, width, fit(self._draw(item, width), width)[:-1])
        )

    def _row(self, y: int, width: int) -> tuple[list[Span], bool]:
        if not self.items:
            return fit(empty_row(self.empty, y, width), width)[:-1], False
        if self.header and not y:
            return fit([" ", *spans(self.header)], width)[:-1], False
        if (index := self._top + y - bool(self.header)) >= len(self.items):
            return [], False
        pieces = self._drawn[id(self.items[index])][2]
        if index == self.index and not self.following:
            return [Span("▌", "accent"), *pieces], True
        first, *rest = pieces or [Span("")]
        plain = first.tone != "mark" and "reverse" not in first.tone
        return [Span(" " + first.text, first.tone), *rest] if plain else [Span(" "), *pieces], False
