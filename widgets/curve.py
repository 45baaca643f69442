"""A share from 0 to 1 over time, drawn to scale, with some moments marked."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sofagent_tui.widgets.blocks import Block, Cut
from sofagent_tui.widgets.text import Span, width_of

_MARGIN = 5
# A Braille cell has two columns of four dots. These are their bits, from the top.
_DOTS = ((0x01, 0x02, 0x04, 0x40), (0x08, 0x10, 0x20, 0x80))


class Mark(NamedTuple):
    at: float
    sign: str
    label: str
    tone: str


def curve(
    values_at: Callable[[Sequence[float]], Sequence[float | None]],
    start: float,
    end: float,
    now: float,
    marks: Sequence[Mark],
    width: int,
    height: int = 5,
) -> list[Block]:
    """What lies after `now` is a forecast, and is drawn faint. Where marks meet, the first one shows."""
    columns = max(8, width - _MARGIN)
    step = (end - start) / (2 * columns - 1)
    dots = _dots(values_at([start + n * step for n in range(2 * columns)]), height)

    def column_of(moment: float) -> int:
        return max(0, min(columns - 1, round((moment - start) / step) // 2))

    marked = {column_of(mark.at): mark for mark in reversed(marks)}
    blocks: list[Block] = []
    for y in range(height):
        row = [Span({0: "1.0 ┤", height - 1: "  0 ┤"}.get(y, "    │"), "dim")]
        for x in range(columns):
            if bits := dots.get((x, y)):
                row.append(Span(chr(0x2800 + bits), "accent" if x <= column_of(now) else "dim"))
            else:
                row.append(Span("┊", marked[x].tone) if x in marked else Span(" "))
        blocks.append(Cut(row))
    axis = [Span(marked[x].sign, marked[x].tone) if x in marked else Span("─", "dim") for x in range(columns)]
    return [*blocks, Cut([Span("    └", "dim"), *axis]), *_legend(marks, columns)]


def _dots(values: Sequence[float | None], height: int) -> dict[tuple[int, int], int]:
    cells: dict[tuple[int, int], int] = {}
    previous = None
    for x, value in enumerate(values):
        level = None if value is None else round((1 - min(1.0, value)) * (4 * height - 1))
        if level is not None:
            # A jump is joined up, so that the line stays one line.
            joined = level if previous is None or abs(level - previous) < 2 else previous
            for y in range(min(level, joined), max(level, joined) + 1):
                cells[x // 2, y // 4] = cells.get((x // 2, y // 4), 0) | _DOTS[x % 2][y % 4]
        previous = level
    return cells


def _legend(marks: Sequence[Mark], columns: int) -> list[Block]:
    rows: list[list[Span]] = [[]]
    for mark in sorted(marks, key=lambda mark: mark.at):
        item = [Span(f"{mark.sign} ", mark.tone), Span(mark.label, "dim")]
        if rows[-1] and width_of([*rows[-1], *item]) > columns:
            rows.append([])
        rows[-1] += [*item, Span("   ")]
    return [Cut([Span(" " * _MARGIN), *row[:-1]]) for row in rows]
