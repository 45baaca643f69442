"""The selected session: its facts, and below them its story."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.node.sessions import Session
from sofagent_tui.core.node.values import key_of
from sofagent_tui.tui.loading import Loader
from sofagent_tui.tui.panes.sessions.facts import facts, file_rows
from sofagent_tui.tui.panes.sessions.feed import STATES_FIRST
from sofagent_tui.tui.panes.sessions.rows import title_of
from sofagent_tui.tui.panes.sessions.story_page import StoryPage
from sofagent_tui.widgets.blocks import Heading
from sofagent_tui.widgets.page import Page
from sofagent_tui.widgets.text import Span, joined
from sofagent_tui.widgets.view import Dimmable, set_titles

if TYPE_CHECKING:
    from sofagent_tui.core.node.interface import Node
    from sofagent_tui.core.node.review import ChangedFile
    from sofagent_tui.tui.app import Panel


class SessionView(Dimmable):
    DEFAULT_CSS = """
    SessionView #facts { height: auto; }
    SessionView.framed:focus-within { border: round $primary; border-title-color: $primary; }
    """

    def __init__(self, panel: Panel) -> None:
        self._facts, self.story = Page(None, id="facts"), StoryPage(panel)
        self.files = Page(say("Changes"), id="changed")
        """The files that the session has changed, for the pane to place where it has room."""
        self._facts.can_focus = self.files.can_focus = False
        super().__init__(self._facts, self.story, classes="detail framed")
        self._panel = panel
        self.session: Session | None = None
        self._changed: list[ChangedFile] = []
        # If the checkpoints cannot be read, the review says why.
        self._changes = Loader(panel, self._show_changes, lambda why: None)

    def show(self, session: Session | None) -> None:
        before, self.session = self.session, session
        if not (before and session and key_of(before) == key_of(session)):
            self._changed, before = [], None
            self._changes.forget()
        set_titles(
            self,
            joined((Span(session.name, "dim"), title_of(session) if session.task else "")) if session else "",
        )
        self._show_changes(self._changed)
        self.story.follow(session)
        if session and (before is None or (before.state, before.since) != (session.state, session.since)):
            self.reload_changes()

    def reload_changes(self) -> None:
        # Comparing needs temporary files, which a read-only panel makes only when it is asked to.
        if (session := self.session) and not self._panel.services.read_only:

            def read(node: Node) -> list[ChangedFile]:
                from sofagent_tui.tui.panes.sessions.turns import changed_files

                return changed_files(node, session.id)

            self._changes.load(key_of(session), session.host, read)

    def story_revision(self) -> object:
        """Differs when a local session's story may have. A host sends a changed session instead."""
        time.sleep(STATES_FIRST)
        session = self.session
        return "" if session is None or session.host else self._panel.node.story_revision(session.id)

    def _show_changes(self, changed: list[ChangedFile]) -> None:
        self._changed, session = changed, self.session
        rows = facts(session, changed, self._panel.nodes.now(session.host)) if session else []
        self._facts.show([*rows, Heading("")] if rows else [])
        self.files.show(lambda width: file_rows(changed, width))
        self.files.set_class(bool(changed), "-filled")
