"""Keeps what new lines send to the terminal under 100 KB a second, so that keys get through a slow link."""

from __future__ import annotations

from textual.widget import Widget

_IN_A_SECOND = 95_000
_AT_ONCE = 32_000
_BYTES_A_ROW = 300
"""What a row of a frame is sent beside its text, in a true-colour terminal."""


def repaint_cost(view: Widget) -> int:
    """About how many bytes a whole view takes to draw. A wide character takes three for its two cells."""
    return view.outer_size.height * (_BYTES_A_ROW + 3 * view.outer_size.width // 2)


class Pace:
    """A leaky bucket: a few small repaints go out at once, and a flood at a steady rate."""

    def __init__(self) -> None:
        self._empty_at = 0.0

    def rest_after(self, cost: int, now: float) -> float:
        """How long to wait, after a repaint of `cost` bytes, before another one like it."""
        room = max(_AT_ONCE, cost)
        rate = max(_IN_A_SECOND - room, _AT_ONCE)
        # What the operator's own keys repaint is not held against the lines that follow.
        self._empty_at = min(max(self._empty_at, now) + cost / rate, now + (room + cost) / rate)
        return max(0.0, self._empty_at - now - (room - cost) / rate)
