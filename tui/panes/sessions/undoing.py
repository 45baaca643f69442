"""The dialogs of an undo: stop the agent first, preview, and put the files back."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.node.sessions import Session
from sofagent_tui.core.node.undo import Preview, Undone, Wish, outcome_phrase
from sofagent_tui.tui.dialogs.common import Choose, Option, Show
from sofagent_tui.tui.panes.sessions.steering import headline
from sofagent_tui.tui.requests import Request
from sofagent_tui.widgets.blocks import Block, Indented
from sofagent_tui.widgets.meters import marked
from sofagent_tui.widgets.text import Span, joined

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel

_MOST_LISTED = 500
_TONES = {"restore": "ok", "remove": "ok", "merge": "warn", "keep": "dim"}
"""By outcome. The others lose something or leave it undone."""


class Undoing:
    """One undo, from the key that asks for it to its result."""

    def __init__(
        self, panel: Panel, session: Session, title: str, checkpoint: str, done: Callable[[], None]
    ) -> None:
        self._panel, self._session, self._node = panel, session, panel.nodes.of(session.host)
        self._title, self._checkpoint, self._done = title, checkpoint, done

    def begin(self, wish: Wish) -> None:
        if self._session.state not in ("working", "waiting", "asking"):
            return self._preview(wish)
        session = self._session

        def accept(stop_first: bool) -> Request | None:
            if not stop_first:
                self._preview(wish)
                return None
            return self._panel.requests.change(
                lambda: self._node.stop_session(session.id), lambda _n: self._preview(wish), host=session.host
            )

        words = [headline(session), "", say("Its turn is not over, so it may change these files again."), ""]
        options = [Option(True, say("Stop it first")), Option(False, say("Let it go on"))]
        self._panel.open(Choose(self._title, words, say("preview"), options, accept, decides=True))

    def _preview(self, wish: Wish) -> None:
        self._panel.tell(say("Comparing the files…"))
        self._panel.requests.read(
            lambda: self._node.preview_undo(self._checkpoint, wish),
            lambda preview: self._offer(wish, preview),
            self._session.host,
        )

    def _offer(self, wish: Wish, preview: Preview) -> None:
        self._panel.tell("")
        own, others = (
            preview.having("restore", "remove", "merge", "overwrite"),
            preview.having("conflict", "keep"),
        )
        words = [headline(self._session), "", *_listing(preview), ""]
        options = []
        if own:
            options.append(Option(False, say("Put {n} {n:file|files} back", n=len(own))))
        if others:
            options.append(Option(True, say("Overwrite others' changes too…")))
        if not options:
            return self._panel.open(Show(self._title, words))

        def accept(overwrite: bool) -> Request | None:
            if overwrite:
                self._preview(wish._replace(overwrite=tuple(others)))
                return None
            return self._panel.requests.change(
                lambda: self._node.undo(self._checkpoint, wish, preview.token),
                self._report,
                host=self._session.host,
            )

        self._panel.open(Choose(self._title, words, say("choose"), options, accept, decides=True))

    def _report(self, undone: Undone) -> None:
        self._done()
        if undone.left:
            words = say(
                "Put {n} {n:file|files} back, and left {left} alone.",
                n=len(undone.restored),
                left=len(undone.left),
            )
            return self._panel.tell(words, "warn")
        self._panel.tell(
            say("Put {n} {n:file|files} back. This undo can be undone too.", n=len(undone.restored)), "ok"
        )


def _listing(preview: Preview) -> list[Block]:
    """The notes, and then the files. Those that somebody else touched come first."""
    files = sorted(preview.files, key=lambda file: file[1] in ("restore", "remove"))
    blocks: list[Block] = [Indented(note, [*marked("warn"), " "]) for note in preview.notes]
    blocks += [
        joined((path, Span(outcome_phrase(outcome), _TONES.get(outcome, "bad"))), "  ")
        for path, outcome in files[:_MOST_LISTED]
    ]
    if len(files) > _MOST_LISTED:
        blocks.append(Span(say("⋯ {n:,} more {n:file|files} not shown", n=len(files) - _MOST_LISTED), "dim"))
    return blocks if files else [*blocks, say("There is nothing to undo.")]
