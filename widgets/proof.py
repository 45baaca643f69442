"""A page that knows how much of its text has really been on screen."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from sofagent_tui.core.base.i18n import say
from sofagent_tui.widgets.blocks import Block
from sofagent_tui.widgets.page import Page
from sofagent_tui.widgets.text import Line, Span, joined


class ProofPage(Page):
    _required = 0
    _reached = False
    _deepest = (0, 0)
    """A width, and how many rows have been drawn at it."""
    _remark: Line = ""

    def present(self, required: Sequence[Block], optional: Sequence[Block], subject: Hashable) -> None:
        if subject != self._subject:
            self._reached, self._deepest = False, (0, 0)
        self._required = len(required)
        self.show([*required, *optional], subject)

    def remark(self, remark: Line) -> None:
        self._remark = remark
        self.retitle(note=self.position())

    @property
    def seen_to_end(self) -> bool:
        return self._reached or not self._required

    @property
    def unseen(self) -> int:
        """The required rows beyond what is, or has been, on screen."""
        drawn = self._deepest[1] if self._deepest[0] == self._width else 0
        return 0 if self._reached else max(0, self._end - max(drawn, self.top + self.size.height))

    @property
    def _end(self) -> int:
        return self._starts[min(self._required, len(self._starts) - 1)]

    def row(self, y: int, width: int) -> Line:
        line = super().row(y, width)
        drawn = self._deepest[1] if self._deepest[0] == width else 0
        self._deepest = width, max(drawn, self.top + y + 1)
        self._reached |= self._deepest[1] >= self._end
        return line

    def position(self) -> Line:
        unseen = Span(say("▼ {n:,} {n:row|rows} unseen", n=self.unseen), "warn bold")
        return joined((unseen if self.unseen else super().position(), self._remark))
