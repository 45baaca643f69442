"""The report's charts, as inline SVG. The page's stylesheet gives them their colours."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, timedelta
from html import escape
from typing import NamedTuple

from sofagent_tui.core.audit.period.gathering import Period, Standing
from sofagent_tui.core.audit.period.tables import TONES, standing_word
from sofagent_tui.core.base.i18n import _
from sofagent_tui.core.usage.sums import dollars

_WIDTH, _HEIGHT, _LEFT, _TOP, _BOTTOM = 520, 190, 52, 12, 24
_MOST_BARS, _MOST_LABELS = 62, 8
_STACKED: tuple[Standing, ...] = ("pass", "warn", "fail", "unaudited")


class Series(NamedTuple):
    name: str
    tone: str
    values: Iterable[tuple[date, float]]


def charts(period: Period) -> Iterator[str]:
    """A figure for the commits and one for the cost, each only if it has something to show."""
    first, last = (date.fromtimestamp(at) for at in (period.since, period.until - 1))
    dated = [(made.standing, date.fromtimestamp(made.judged.commit.time)) for made in period.commits]
    if any(standing in _STACKED for standing, _day in dated):
        series = [
            Series(standing_word(each), TONES.get(each, "dim"), [(d, 1) for s, d in dated if s == each])
            for each in _STACKED
        ]
        yield _figure(_("Commits and verdicts"), series, first, last, lambda n: f"{n:,.0f}", 2)
    costs = [(date.fromisoformat(g.key), g.spent.cost) for g in period.days.groups if g.key and g.spent.cost]
    if costs:
        yield _figure(_("Cost"), [Series(_("Cost"), "accent", costs)], first, last, dollars, 0)


def _figure(
    title: str, series: Sequence[Series], first: date, last: date, shown: Callable[[float], str], least: float
) -> str:
    """Stacked bars over time. `least` is the lowest top of the scale."""
    labels, length = _steps(first, last)
    sums: defaultdict[tuple[str, str], float] = defaultdict(float)
    for each in series:
        for day, value in each.values:
            sums[day.isoformat()[:length], each.name] += value
    top = _round_up(max(least, *(sum(sums[label, each.name] for each in series) for label in labels)))
    floor, step = _HEIGHT - _BOTTOM, (_WIDTH - _LEFT) / len(labels)
    scale, width = (floor - _TOP) / top, min(44, step * 0.72)
    parts = []
    for value in 0, top / 2, top:
        y = floor - value * scale
        parts.append(f'<line x1="{_LEFT}" x2="{_WIDTH}" y1="{y:.1f}" y2="{y:.1f}"/>')
        parts.append(f'<text x="{_LEFT - 6}" y="{y + 4:.1f}" text-anchor="end">{shown(value)}</text>')
    for number, label in enumerate(labels):
        middle, y = _LEFT + (number + 0.5) * step, float(floor)
        for each in series:
            if value := sums[label, each.name]:
                y -= (height := value * scale)
                box = f'x="{middle - width / 2:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}"'
                tip = escape(f"{label} · {each.name} · {shown(value)}")
                parts.append(f'<rect class="{each.tone}" {box}><title>{tip}</title></rect>')
        if number % math.ceil(len(labels) / _MOST_LABELS) == 0:
            short = label[5:] if length == 10 else label
            parts.append(f'<text x="{middle:.1f}" y="{_HEIGHT - 6}" text-anchor="middle">{short}</text>')
    legend = "".join(f'<span class="key {s.tone}">{escape(s.name)}</span>' for s in series if len(series) > 1)
    return (
        f"<figure><figcaption><b>{escape(title)}</b>{legend}</figcaption>"
        f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{escape(title)}">'
        f"{''.join(parts)}</svg></figure>"
    )


def _steps(first: date, last: date) -> tuple[list[str], int]:
    """The days of the period, or its months or years if they are too many, and the length of their names."""
    days = [(first + timedelta(n)).isoformat() for n in range((last - first).days + 1)]
    for length in 10, 7:
        if len(labels := list(dict.fromkeys(day[:length] for day in days))) <= _MOST_BARS:
            return labels, length
    return list(dict.fromkeys(day[:4] for day in days)), 4


def _round_up(value: float) -> float:
    """The top of a scale whose half is a round figure too."""
    unit = 10.0 ** math.floor(math.log10(value or 1))
    return next(unit * factor for factor in (1, 2, 4, 6, 8, 10) if unit * factor >= value)
