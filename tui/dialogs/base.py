"""The box that every dialog is."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import ClassVar

from textual.app import ComposeResult
from textual.widget import Widget

from sofagent_tui.core.base.i18n import say
from sofagent_tui.tui.actions.action import Action
from sofagent_tui.tui.desks import Desk
from sofagent_tui.tui.host import Host
from sofagent_tui.tui.requests import Request, waiting_words
from sofagent_tui.widgets.text import Line
from sofagent_tui.widgets.view import Dimmable, set_titles


class Dialog(Host):
    """A subclass gives `parts`, and `do_confirm` or `do_submit`. Open it with `panel.open`."""

    DEFAULT_CLASSES = "dialog"
    scopes: ClassVar[tuple[str, ...]] = ("dialog",)
    dims: ClassVar[bool] = True
    """Whether what lies behind it fades."""
    desk: Desk
    """The project that it is about. Set by the panel."""

    def __init__(self, title: Line, verb: str = "", large: bool = False) -> None:
        """Makes an empty dialog.

        `verb` says in the footer what confirming does. A `large` dialog fills the pane.
        """
        super().__init__(classes="dialog large" if large else "dialog")
        self._title, self._verb = title, verb
        self._finishing: Request | None = None
        self.on_cancel: Callable[[], None] = lambda: None

    def parts(self) -> Iterable[Widget]:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        self.box = Dimmable(*self.parts(), classes="box")
        set_titles(self.box, self._title)
        yield self.box

    def label(self, action: Action) -> str:
        if action.verb in ("confirm", "submit"):
            return self._verb or action.label
        decides = self.offers("confirm") or self.offers("submit")
        return say("close") if action.verb == "cancel" and not decides else action.label

    def finish(self, accept: Callable[[], object]) -> None:
        """Closes, unless `accept` returns False or raises: then the error shows, and what is typed stays.

        If `accept` returns a request, the dialog closes once that has succeeded.
        """
        if self._finishing and self._finishing.pending:
            return self.panel.tell(waiting_words(), "warn")
        outcome = accept()
        if isinstance(outcome, Request):
            self._finishing, outcome.on_success = outcome, self.close
        elif outcome is not False:
            self.close()

    def close(self) -> None:
        self.panel.close(self)

    def do_cancel(self) -> None:
        self.close()
        self.on_cancel()
