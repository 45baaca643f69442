"""Audits by day on a true time axis, and how often each rule fires."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

from sofagent_tui.core.base.i18n import say
from sofagent_tui.widgets.blocks import Block, Cut
from sofagent_tui.widgets.meters import meter
from sofagent_tui.widgets.text import Line, Span, fit, joined, width_of

Day = tuple[date, int, int, int]
"""A date, and its passes, warnings and failures."""
# Each verdict has a texture of its own, so that the chart reads without colour.
_PASS, _WARN, _FAIL = Span("░", "ok"), Span("▒", "warn"), Span("█", "bad")
_LABEL = len("12-25")
_FEWEST_DAYS = 14


def trend_blocks(days: Sequence[Day], width: int, height: int = 4) -> list[Block]:
    """The totals, columns of `height` rows and an axis. Of `days`, which has no gaps, the newest that fit."""
    margin = len(f"{max((sum(day[1:]) for day in days), default=0):,}") + 1
    room = max(1, width - margin)
    first = next((n for n, day in enumerate(days) if any(day[1:])), len(days))
    cells = max(1, min(4, room // max(_FEWEST_DAYS, len(days) - first)))
    days = days[-(room // cells) :]
    totals = [sum(counts) for counts in zip(*(day[1:] for day in days), strict=True)]
    if not (most := max((sum(day[1:]) for day in days), default=0)):
        return [Span(say("No audited work in the last {n} days.", n=len(days)), "dim")]
    columns = [_column(day, most, height) for day in days]
    thick = max(1, cells - 1)
    rows: list[Block] = []
    for level in reversed(range(height)):
        row = fit(Span(f"{most:,} " if level == height - 1 else "", "dim"), margin, right=True)
        for column in columns:
            mark = column[level] if level < len(column) else None
            drawn = Span(mark.text * thick, mark.tone) if mark else Span(" " if level else "·", "frame")
            row += fit(drawn, cells)
        rows.append(Cut(row))
    words = say("{n:,} pass", n=totals[0]), say("{n:,} warn", n=totals[1]), say("{n:,} fail", n=totals[2])
    legend: list[Line] = [[mark, " ", word] for mark, word in zip((_PASS, _WARN, _FAIL), words, strict=True)]
    whole = Span(say("in {n} days", n=len(days)), "dim")
    # The totals come first: where the box cuts the chart short, its top alone shows only the passes.
    return [joined([*legend, whole], "  "), *rows, Cut([" " * margin, Span(_axis(days, cells), "dim")])]


def _column(day: Day, most: int, height: int) -> list[Span]:
    """One day's column of the chart.

    From the bottom. Each verdict gets a cell while there is one, the failures first.
    """
    counts = {
        mark: count
        for mark, count in zip((_FAIL, _WARN, _PASS), (day[3], day[2], day[1]), strict=True)
        if count
    }
    tall = max(1, round(sum(counts.values()) / most * height)) if counts else 0
    cells = dict.fromkeys(list(counts)[:tall], 1)
    while sum(cells.values()) < tall:
        cells[max(cells, key=lambda mark: counts[mark] / (cells[mark] + 0.5))] += 1
    return [mark for mark, count in cells.items() for _cell in range(count)]


def _axis(days: Sequence[Day], cells: int) -> str:
    """Dates at even steps back from the newest, each ending under its column."""
    step = 7 if cells < 3 else 3
    axis = [" "] * (len(days) * cells)
    for position in range(len(days) - 1, -1, -step):
        end = position * cells + max(1, cells - 1)
        if end >= _LABEL:
            axis[end - _LABEL : end] = f"{days[position][0]:%m-%d}"
    return "".join(axis)


def rate_blocks(rates: Sequence[tuple[str, int, int]], width: int, names: Sequence[str] = ()) -> list[Block]:
    """A row for each rule: how often it fired, and in how many audits it ran. `names` go with `rates`."""
    counts = [say("{n:,} of {total:,}", n=fired, total=of) for _rule, fired, of in rates]
    count_width = max(map(width_of, counts), default=0)
    rule_width = min(12, max((width_of(rate[0]) for rate in rates), default=0))
    bar = 10 if width >= 50 else 5
    name_width = max(0, min(max(map(width_of, names), default=0), width - rule_width - bar - count_width - 4))
    return [
        Cut(
            [
                *fit(Span(rule, "bold"), rule_width + 1),
                *fit(names[n] if names else "", name_width),
                " ",
                *meter(fired / of, bar, "warn"),
                *fit(counts[n], count_width + 2, right=True),
            ]
        )
        for n, (rule, fired, of) in enumerate(rates)
    ]
