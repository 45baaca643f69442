"""A page whose text may be long, such as a diff or a README, and is therefore set out in another thread."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING

from sofagent_tui.core.base.problems import cause
from sofagent_tui.widgets.blocks import Block
from sofagent_tui.widgets.page import Contents, Layout, Page, lay_out
from sofagent_tui.widgets.text import Line, Span

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel


class LongPage(Page):
    """Only what it was given last is shown, and only one text at a time is being set out."""

    def __init__(self, panel: Panel, title: Line = "", *, classes: str = "", id: str | None = None) -> None:
        super().__init__(title, classes=classes, id=id)
        self._panel, self._busy = panel, False
        self._next: tuple[Callable[[int], Sequence[Block]], Hashable, Callable[[], object]] | None = None

    def show(self, contents: Contents, subject: Hashable = None, at: int | None = None) -> None:
        self._next = None
        super().show(contents, subject, at)

    def show_soon(
        self,
        make: Callable[[int], Sequence[Block]],
        subject: Hashable,
        then: Callable[[], object] = lambda: None,
    ) -> None:
        """Shows the blocks that `make` gives for a width, and calls `then`. The old text stays until then."""
        self._next = make, subject, then
        self._start()

    def _start(self) -> None:
        if self._busy or (job := self._next) is None:
            return
        (make, subject, then), width = job, self.size.width or self._panel.size.width - 2

        def finish(outcome: Layout | Exception) -> None:
            self._busy = False
            if self._next is not job:
                return self._start()
            if isinstance(outcome, Exception):
                return self.show([Span(cause(outcome), "warn")], subject)
            self.prepared, blocks = outcome, outcome.blocks
            self.show(lambda room: blocks if room == width - 2 else make(room), subject)
            then()

        self._busy = True
        self._panel.work(lambda: lay_out(make(width - 2), width), finish, finish, wake=False)
