"""A share from 0 to 1 over time, drawn to scale, with some moments marked."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

from sofagent_tui.widgets.blocks import Block, Cut
from sofagent_tui.widgets.text import Span, width_of

_MARGIN = 5
_EIGHTHS = " ▁▂▃▄▅▆▇█"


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
    step = (end - start) / (columns - 1)

    def column_of(moment: float) -> int:
        return max(0, min(columns - 1, round((moment - start) / step)))

    marked, today = {column_of(mark.at): mark for mark in reversed(marks)}, column_of(now)
    # A marked column shows its mark's own moment, so today's is as high as today's figure.
    values = values_at([marked[x].at if x in marked else start + x * step for x in range(columns)])
    levels = [max(1, round(value * 8 * height)) if value else 0 for value in values]
    blocks: list[Block] = []
    for y in range(height):
        row = [Span({0: "  1 ┤", height - 1: "  0 ┤"}.get(y, "    │"), "dim")]
        for x, level in enumerate(levels):
            filled = max(0, min(8, level - 8 * (height - 1 - y)))
            if filled:
                row.append(Span(_EIGHTHS[filled], "accent" if x <= today else "frame"))
            else:
                row.append(Span("┊", marked[x].tone) if x in marked and x else Span(" "))
        blocks.append(_merged(row))
    axis = [Span(marked[x].sign, marked[x].tone) if x in marked else Span("─", "dim") for x in range(columns)]
    return [*blocks, _merged([Span("    └", "dim"), *axis]), *_legend(marks, columns)]


def _merged(cells: Sequence[Span]) -> Cut:
    runs = groupby(cells, lambda cell: cell.tone)
    return Cut([Span("".join(cell.text for cell in run), tone) for tone, run in runs])


def _legend(marks: Sequence[Mark], columns: int) -> list[Block]:
    rows: list[list[Span]] = [[]]
    for mark in sorted(marks, key=lambda mark: mark.at):
        item = [Span(f"{mark.sign} ", mark.tone), Span(mark.label, "dim")]
        if rows[-1] and width_of([*rows[-1], *item]) > columns:
            rows.append([])
        rows[-1] += [*item, Span("   ")]
    return [Cut([Span(" " * _MARGIN), *row[:-1]]) for row in rows]
