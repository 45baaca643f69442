"""Wrapped text that scrolls: the detail beside a list, or the body of a dialog."""

from __future__ import annotations

from array import array
from bisect import bisect_right
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from textual.geometry import Size

from sofagent_tui.core.base.i18n import say
from sofagent_tui.widgets.blocks import Block, Cut, Heading, Indented, rows_of
from sofagent_tui.widgets.text import Line, Span, plain
from sofagent_tui.widgets.view import View

Contents = Sequence[Block] | Callable[[int], Sequence[Block]]
"""Blocks, or a function that makes them for a width."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Excerpt(Indented):
    """A piece of a very long text, which is made into blocks only when it is measured, drawn or copied."""

    set_out: Callable[[str], list[Block]]
    goes_on: bool = False
    """Whether it starts in the middle of a line."""

    @property
    def blocks(self) -> list[Block]:
        return self.set_out(str(self.line))


class Layout(NamedTuple):
    """Blocks wrapped to a width."""

    width: int
    blocks: Sequence[Block]
    starts: array[int]
    wrapped: dict[int, list[list[Span]]]


def lay_out(
    blocks: Sequence[Block],
    width: int,
    start: Layout | None = None,
    wanted: Callable[[], bool] = lambda: True,
) -> Layout:
    """Wraps blocks for a page of this width. It touches no widget, so any thread may do it.

    `start` spares the work for the first blocks, if it is of those at this width. Once the layout is no
    longer `wanted`, an empty one is returned.
    """
    starts, wrapped = array("L", [0]), {}
    if start and start.width == width and blocks[: len(start.blocks)] == start.blocks:
        starts, wrapped = start.starts[:], dict(start.wrapped)
    for index in range(len(starts) - 1, len(blocks)):
        if not wanted():
            return lay_out((), width)
        if len(rows := _rows_of(blocks[index], width)) > 1 and not isinstance(blocks[index], Excerpt):
            wrapped[index] = rows
        starts.append(starts[-1] + len(rows))
    return Layout(width, blocks, starts, wrapped)


def _rows_of(block: Block, width: int) -> list[list[Span]]:
    parts = block.blocks if isinstance(block, Excerpt) else [block]
    return [row for part in parts for row in rows_of(part, width - 2)]


_excerpt_rows = lru_cache(4)(_rows_of)
"""So that an excerpt is not set out again for each of its rows."""


class Page(View, can_focus=True):
    """A scrolling page of wrapped text. With `height: auto` in its stylesheet it is as tall as its text."""

    def __init__(
        self, title: Line | None = None, contents: Contents = (), *, classes: str = "", id: str | None = None
    ) -> None:
        super().__init__(title, classes=classes, id=id)
        self._contents = contents
        self._subject: Hashable = None
        self._width = -1
        self._blocks: Sequence[Block] = ()
        self._starts = array("L", [0])
        """The row at which each block starts, and then the number of rows."""
        self._wrapped: dict[int, list[list[Span]]] = {}
        """The blocks that take several rows. To keep the others too would double the cost of a long text."""
        self._wanted: int | None = None
        self.top = 0
        self.prepared: Layout | None = None
        """A layout made beforehand, which is used if the contents start with it at this width."""

    def show(self, contents: Contents, subject: Hashable = None, at: int | None = None) -> None:
        """The position holds while `subject` stays the same. `at` scrolls to the block with that index."""
        if subject != self._subject:
            self._subject, self.top, self._wanted = subject, 0, None
        elif at is None and contents == self._contents:
            return
        self._contents, self._width = contents, -1
        self._wanted = self._wanted if at is None else at
        self._settle()
        self.refresh(layout=self.styles.is_auto_height)

    def as_text(self) -> str:
        """All of the page, unwrapped and without its margins of decoration, for copying."""
        return "".join(map(_copied, self._blocks))[1:]

    @property
    def length(self) -> int:
        """The page's length in rows."""
        return self._starts[-1]

    @property
    def below(self) -> int:
        """How many rows lie below the screen."""
        return max(0, self.length - self.top - self.size.height)

    def step(self, rows: int) -> None:
        # While it is hidden it has no size to keep the position within.
        if self.size.width:
            self.top += rows
            self._settle()
            self.refresh()

    def row(self, y: int, width: int) -> Line:
        if width != self._width:
            self._place()
            # A note that is changed while the page is being drawn would not reach the screen.
            self.call_later(self._settle)
        if (row := self.top + y) >= self.length:
            return ""
        index = bisect_right(self._starts, row) - 1
        block = self._blocks[index]
        if isinstance(block, Excerpt):
            rows = _excerpt_rows(block, width)
        else:
            rows = self._wrapped.get(index) or _rows_of(block, width)
        return [" ", *rows[row - self._starts[index]]]

    def position(self) -> Line:
        """The note on the frame."""
        if self.length <= self.size.height:
            return ""
        last = self.top + self.size.height
        return say("{first}-{last} of {total}", first=self.top + 1, last=last, total=self.length)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        self._wrap(width)
        return self.length

    def on_resize(self) -> None:
        self._settle()

    def _settle(self) -> None:
        if self.size.width:
            self._place()
            self.retitle(note=self.position())

    def _place(self) -> None:
        self._wrap(self.size.width)
        if self._wanted is not None and self.length:
            self.top, self._wanted = self._starts[min(self._wanted, len(self._starts) - 2)] - 2, None
        self.top = max(0, min(self.top, self.length - self.size.height))

    def _wrap(self, width: int) -> None:
        if width == self._width:
            return
        blocks = self._contents(width - 2) if callable(self._contents) else self._contents
        self._width, self._blocks, self._starts, self._wrapped = lay_out(blocks, width, self.prepared)


def _copied(block: Block) -> str:
    """A block's text, after the line break that leads to it."""
    if isinstance(block, Excerpt):
        return plain(block.line) if block.goes_on else "".join(map(_copied, block.blocks))
    return "\n" + plain(_line_of(block))


def _line_of(block: Block) -> Line:
    if isinstance(block, Indented):
        return (block.sign if block.rest else plain(block.first)) + plain(block.line)
    return block.title if isinstance(block, Heading) else block.line if isinstance(block, Cut) else block
