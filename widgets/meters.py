"""Figures drawn in one line, and the marks of state that all panes share."""

from __future__ import annotations

from collections.abc import Sequence

from sofagent_tui.widgets.text import Span

_LEVELS = "▁▂▃▄▅▆▇"
_MARKS = {"ok": "✓", "warn": "!", "bad": "✗", "accent": "●"}


def meter(share: float, width: int = 10, tone: str = "accent") -> list[Span]:
    """A bar that is `share` full, from 0 to 1. Anything above nothing shows."""
    full = 0 if share <= 0 else max(1, min(width, round(share * width)))
    return [Span("━" * full, tone), Span("╌" * (width - full), "frame")]


def sparkline(counts: Sequence[float], tone: str = "accent") -> list[Span]:
    """One cell for each count, scaled to the largest. Zero is a dot."""
    most = max(counts, default=0)
    return [Span(_LEVELS[round(n / most * 6)], tone) if n > 0 else Span("·", "frame") for n in counts]


def marked(tone: str, word: str = "") -> list[Span]:
    """A state as a sign and a word, so that it reads without colour. `dim` stands for unknown."""
    sign = Span(_MARKS.get(tone, "?"), tone)
    return [sign, Span(" "), Span(word, tone)] if word else [sign]
