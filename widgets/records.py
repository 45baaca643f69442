"""A list of records in columns, one of them selected. It draws only what is on screen."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Generic, NamedTuple, TypeVar

from textual import events
from textual.geometry import Size

from sofagent_tui.core.base.i18n import say
from sofagent_tui.widgets.text import Line, Span, fit, width_of
from sofagent_tui.widgets.view import View, empty_row

T = TypeVar("T")
_READABLE = 20
_MEASURED = 60


class Column(NamedTuple):
    title: str = ""
    most: int = 0
    """It is as wide as its cells, up to this. With 0 it takes the room that is left."""
    right: bool = False
    least: int = 0
    """If set, it narrows as far as this where the column that takes the rest would be too short to read."""


class RecordList(View, Generic[T], can_focus=True):
    def __init__(
        self,
        title: Line | None,
        columns: Sequence[Column],
        cells: Callable[[T], Sequence[Line]],
        key: Callable[[T], Hashable],
        *,
        empty: Line = "",
        on_select: Callable[[T | None], None] = lambda item: None,
        ranked: bool = False,
        classes: str = "",
        id: str | None = None,
    ) -> None:
        """Makes an empty list.

        `on_select` is called after every `show`, and whenever the selection moves.

        In a `ranked` list, a selection at the top stays there when another record takes that place.
        """
        super().__init__(title, classes=classes, id=id)
        self.columns, self.empty, self.ranked = columns, empty, ranked
        self._cells, self._key, self._on_select = cells, key, on_select
        self.items: Sequence[T] = ()
        self.index = self._top = 0
        self._widths: list[int] = []
        self._shape: object = None

    @property
    def selected(self) -> T | None:
        return self.items[self.index] if self.items else None

    def show(self, items: Sequence[T]) -> None:
        """The selection stays on its record, or if that is gone, at its place in the list."""
        before, self.items = self.selected, items
        on_top = self.ranked and not self.index
        found = None if before is None or on_top else self._find(self._key(before))
        if found is not None and self._top:
            self._top += found - self.index
        sample = [self._cells(item) for item in (*items[:_MEASURED], *items[_MEASURED:][-_MEASURED:])]
        self._widths = [
            column.most and min(column.most, max(map(width_of, (column.title, *(r[n] for r in sample)))))
            for n, column in enumerate(self.columns)
        ]
        self._go(self.index if found is None else found)
        # Laying the screen out again is slow, and only these two decide the list's height.
        shape, self._shape = self._shape, len(items) or self.empty
        self.refresh(layout=self.styles.is_auto_height and shape != self._shape)

    def select(self, key: Hashable) -> bool:
        if (found := self._find(key)) is not None:
            self._go(found)
        return found is not None

    def step(self, rows: int) -> None:
        self._go(self.index + rows)

    def row(self, y: int, width: int) -> Line:
        if not self.items:
            return empty_row(self.empty, y, width)
        if y < self._header:
            return [" ", *self._columns([Span(column.title, "dim") for column in self.columns], width - 2)]
        if (index := self._top + y - self._header) >= len(self.items):
            return ""
        marker = Span("▌", "accent" if self._active else "frame") if index == self.index else " "
        return [marker, *self._columns(self._cells(self.items[index]), width - 2)]

    def row_tone(self, y: int) -> str:
        chosen = self.items and y >= self._header and self._top + y - self._header == self.index
        return "selected" if chosen and self._active else ""

    def note(self) -> Line:
        """What the bottom of the frame says in place of the position."""
        return ""

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self.items) + self._header if self.items else -(-width_of(self.empty) // max(1, width - 8))

    def on_resize(self) -> None:
        self._scroll()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if (at := event.get_content_offset(self)) and at.y >= self._header:
            self._go(self._top + at.y - self._header)

    @property
    def _active(self) -> bool:
        return self.has_focus or (not self.can_focus and not self.has_class("framed"))

    @property
    def _header(self) -> int:
        return int(any(column.title for column in self.columns))

    def _find(self, key: Hashable) -> int | None:
        if self.index < len(self.items) and self._key(self.items[self.index]) == key:
            return self.index
        return next((index for index, item in enumerate(self.items) if self._key(item) == key), None)

    def _go(self, index: int) -> None:
        self.index = max(0, min(index, len(self.items) - 1))
        self._scroll()
        self.refresh()
        self._on_select(self.selected)

    def _scroll(self) -> None:
        room = max(1, self.size.height - self._header)
        self._top = max(0, self.index - room + 1, min(self._top, self.index, len(self.items) - room))
        position = say("{n:,} of {total:,}", n=self.index + 1, total=len(self.items))
        self.retitle(note=self.note() or (position if len(self.items) > room else ""))

    def _columns(self, cells: Sequence[Line], width: int) -> list[Span]:
        gap = 2 if width >= 60 else 1
        left = width - sum(self._widths) - gap * (len(self.columns) - 1)
        widths = list(self._widths)
        for number, column in enumerate(self.columns):
            given = max(0, min(_READABLE - left, widths[number] - column.least)) if column.least else 0
            widths[number], left = widths[number] - given, left + given
        share = max(4, left // max(1, sum(not column.most for column in self.columns)))
        pieces: list[Span] = []
        for column, own, cell in zip(self.columns, widths, cells, strict=True):
            pieces += [Span(" " * gap), *fit(cell, own if column.most else share, column.right)]
        return pieces[1:]
