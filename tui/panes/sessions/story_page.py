"""The selected session's story. It stays at its end while that grows, and reads back on demand."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from textual.widget import Widget

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.node.sessions import Session
from sofagent_tui.core.node.values import key_of
from sofagent_tui.tui.loading import Loader
from sofagent_tui.widgets.page import Layout, Page, lay_out
from sofagent_tui.widgets.text import Line, Span, joined
from sofagent_tui.widgets.view import set_titles

if TYPE_CHECKING:
    from sofagent_tui.core.node.interface import Node
    from sofagent_tui.tui.app import Panel

STEPS_AT_ONCE, MOST_STEPS = 100, 2000
_SOUGHT_WORDS = 8


class _Read(NamedTuple):
    layout: Layout
    starts: dict[str, int]
    """By a step's key, the block at which it starts."""
    has_earlier: bool


class StoryPage(Page):
    """It has no frame of its own, so its position stands on its parent's."""

    def __init__(self, panel: Panel) -> None:
        super().__init__(None, id="story")
        self._panel, self._loader = panel, Loader(panel, self._arrived, self._failed)
        self.session: Session | None = None
        self.words, self.whole = "", False
        self._limit = STEPS_AT_ONCE
        self._read: _Read | None = None
        self._at_end = True
        self._sought: tuple[str, str, str] | None = None

    @property
    def loaded(self) -> bool:
        return self._read is not None

    def follow(self, session: Session | None) -> None:
        """Shows this session's story, and reads it again if the session has changed."""
        before, self.session = self.session, session
        if session is None or before is None or key_of(session) != key_of(before):
            self.words, self._limit, self._read, self._at_end = "", STEPS_AT_ONCE, None, True
            self._loader.forget()
            self.show(
                () if session else [Span(say("What a session was asked, did and changed shows here."), "dim")]
            )
        if session != before:
            self.reload()

    def search(self, words: str) -> None:
        self.words, self._at_end = words.strip(), True
        self.reload()

    def seek(self, session_key: str, step_key: str, text: str) -> None:
        """Shows a step as soon as its session is selected. One too far back is searched for by `text`."""
        self._sought, self.words = (session_key, step_key, text), ""
        self.reload()

    def reload(self) -> None:
        if (session := self.session) is None:
            return
        words, limit, whole, width = self.words, self._limit, self.whole, self.size.width or 80
        now = self._panel.nodes.now(session.host)

        def read(node: Node) -> _Read:
            from sofagent_tui.core.node.usage import Wanted
            from sofagent_tui.tui.panes.sessions.story_text import story_blocks

            story = node.story(session.id, Wanted(words, limit=limit))
            blocks, starts = story_blocks(story, whole, now)
            if not story.steps:
                nothing = say("No step mentions that.") if words else say("It has done nothing yet.")
                blocks.append(Span(nothing, "dim"))
            return _Read(lay_out(blocks, width), starts, story.start > 0)

        self._loader.load((key_of(session), words), session.host, read)

    def step(self, rows: int) -> None:
        super().step(rows)
        self._at_end = not self.below
        if rows < 0 and not self.top and self._read and self._read.has_earlier:
            if self._limit >= MOST_STEPS:
                key = self._panel.actions["pane.save"].key
                return self._panel.tell(
                    say("For earlier steps, search the story, or save it with {key}.", key=key)
                )
            self._limit += STEPS_AT_ONCE
            self.reload()

    def position(self) -> Line:
        return joined((self.words and Span(f"/{self.words}", "accent"), super().position()))

    def retitle(self, title: Line | None = None, note: Line | None = None) -> None:
        if isinstance(self.parent, Widget):
            set_titles(self.parent, title, note)

    def on_resize(self) -> None:
        if self._at_end:
            super().step(self.length)

    def _arrived(self, read: _Read) -> None:
        """Steps come at the end and go at the start, so the place is held by the step on screen."""
        before, self._read, self.prepared = self._read, read, read.layout
        top = self.top
        self.show(read.layout.blocks)
        if self._show_sought(read):
            return
        if self._at_end or before is None:
            return super().step(self.length)
        rows = ((key, before.layout.starts[block]) for key, block in before.starts.items())
        if held := next(((key, row) for key, row in rows if row >= top and key in read.starts), None):
            super().step(read.layout.starts[read.starts[held[0]]] - (held[1] - top) - self.top)

    def _show_sought(self, read: _Read) -> bool:
        """Goes to the step that `seek` asked for, or reads further back. Returns whether it is on screen."""
        if not (self._sought and self.session and key_of(self.session) == self._sought[0]):
            return False
        _session, key, text = self._sought
        if key in read.starts:
            self._sought, self._at_end = None, False
            super().step(read.layout.starts[read.starts[key]] - self.top)
            return True
        if read.has_earlier and self._limit < MOST_STEPS:
            self._limit = min(4 * self._limit, MOST_STEPS)
            self.reload()
        else:
            self._sought = None
            self.search(" ".join(text.split()[:_SOUGHT_WORDS]))
        return False

    def _failed(self, why: str) -> None:
        if self._read is None:
            self.show([Span(why, "warn")])
