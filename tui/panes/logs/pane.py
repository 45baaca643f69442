"""Shows the timeline, and turns keys into requests to it."""

from __future__ import annotations

import time
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.widget import Widget

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import Problem
from sofagent_tui.core.logs.entries import RANKS, Query, Spot, TimelineEntry, words_of
from sofagent_tui.core.logs.timeline import MARGIN, Sight, Timeline
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.actions.action import Action
from sofagent_tui.tui.panes.base import Pane
from sofagent_tui.tui.panes.logs import views
from sofagent_tui.tui.panes.logs.pace import Pace
from sofagent_tui.widgets.bar import Bar, apart
from sofagent_tui.widgets.logview import LogView
from sofagent_tui.widgets.page import Page
from sofagent_tui.widgets.text import Line, Span, joined

if TYPE_CHECKING:
    from sofagent_tui.core.node.links import Subject
_UNSEEN_REST = 0.2
_PAN, _FAR = 20, 1 << 30


class LogsPane(Pane):
    scopes = ("logs", "pane")
    has_trail = True

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.timeline, self.sight = Timeline(services), Sight(busy=True)
        self.log_view = LogView[TimelineEntry](
            self._draw, lambda entry: entry.key, self._move, classes="main"
        )
        self.page, self._bar = Page("", classes="detail"), Bar()
        self.page.display = False
        self._alone: str | None = None
        self._sought = ""
        self._rank = self._pan = self._time_width = 0
        self._whole: TimelineEntry | None = None
        self._pace = Pace()

    def compose(self) -> ComposeResult:
        yield Widget(self.log_view, self.page, classes="split")
        yield self._bar

    def on_mount(self) -> None:
        first = self.read_at_launch(self.timeline.poll)
        self._follower = self.follow(self.timeline.poll, self._show, gap=0.005)
        if first:
            self._show(first)
        self.log_view.retitle(note=say("{key} opens a record", key=self.panel.actions["pane.open"].key))
        self._show_state()

    @property
    def problems(self) -> Sequence[Problem]:
        return self.sight.problems

    # Drawing

    def _show(self, sight: Sight) -> None:
        view = self.log_view
        if sight.busy:
            self._follower.wake()
        # It was read before the pause, and would take the selected line away.
        if sight.following != view.following:
            return
        self.sight, self._whole = sight, sight.whole or self._whole
        self._show_state()
        if (width := views.time_width(sight.entries, self.services.clock())) != self._time_width:
            self._time_width = width
            view.forget_rows()
        rest = self._pace.rest_after(view.show(sight.entries, sight.focus), time.monotonic())
        self.timeline.rest(rest if self.display else _UNSEEN_REST)
        self._selection_moved()
        if sight.missed:
            self.panel.tell(sight.missed, "warn")

    @property
    def _raw(self) -> bool:
        return self._alone is not None and self._alone.startswith("/")

    def _draw(self, entry: TimelineEntry, width: int) -> Line:
        words = words_of(f"{self.filter} {self._sought}")
        if self._raw:
            return views.raw_row(entry, width, words, self._pan)
        return views.record_row(entry, width, self.services.clock(), self._time_width, words, self._pan)

    def _show_state(self) -> None:
        sight, view = self.sight, self.log_view
        name = views.source_name(self._alone, self.services.places) if self._alone else say("Timeline")
        level = ("", say("warnings and failures"), say("failures"))[self._rank]
        self.caption(view, joined((name, level)), self._why_empty())
        if sight.busy:
            view.empty = ""
        state = views.state(sight, view.following)
        sought = self._sought and say("search: {text}", text=self._sought)
        count = say("{n:,} {n:source|sources}", n=len(sight.sources)) if not self._alone else ""
        facts = joined((Span(sought, "accent") if sought else "", count and Span(count, "dim")))
        self._bar.show(lambda width: [apart(state, facts, width)])

    def _why_empty(self) -> str:
        if self._rank:
            return say("Nothing of this level is in the log.")
        if self._alone:
            return say("This source is empty, or no longer there.")
        return say(
            "Nothing has been logged yet. Calls appear here once an agent is connected "
            "('sofagent-tui connect claude'), and so do sofagent's task logs and daemon notices."
        )

    def _selection_moved(self) -> None:
        entry = self.timeline.selected = self.log_view.selected
        if not self.page.display:
            return
        if entry and entry.cut and not (self._whole and self._whole.key == entry.key):
            self._whole = entry
            self.timeline.read_whole(entry)
            self._follower.wake()
        elif entry and entry.cut:
            entry = self._whole
        self.page.retitle(say("Line") if self._raw else say("Record"))
        self.page.show(
            views.detail(entry, self.services.places, self._raw) if entry else [], entry and entry.key
        )

    def _changed(self) -> None:
        """Has the screen catch up after a request to the timeline."""
        self._show_state()
        self.log_view.forget_rows()
        self.log_view.repaint()
        self._follower.wake()

    def trail_subject(self) -> Subject | None:
        from sofagent_tui.core.node.links import Subject

        entry = self.log_view.selected
        if entry is None or entry.gist is None or entry.gist.time is None:
            return None
        gist = entry.gist
        return Subject(None, gist.call, gist.report, entry.spot, gist.title, entry.text)

    def reveal(self, key: Hashable) -> None:
        """Selects the record at a `Spot`, and opens it."""
        if isinstance(key, Spot):
            self._pause()
            self._alone, self.filter, self._sought, self._rank, self._pan = None, "", "", 0, 0
            self.timeline.go_to(key)
            self._changed()
            self.page.display = True
            self.give_focus(self.page)

    # Moving

    def _move(self, rows: int) -> None:
        view = self.log_view
        past_end = rows > 0 and view.index >= len(view.items) - 1 and self.sight.at_end
        if rows > _FAR or (past_end and not self.sight.new and not self.page.display):
            return self._follow()
        if not view.items:
            return
        self._pause()
        if rows < -_FAR:
            self.timeline.to_first()
        elif past_end:
            self.timeline.take_in_new()
        view.go(view.index + rows)
        self._selection_moved()
        if min(view.index, len(view.items) - view.index) < MARGIN:
            self.timeline.hurry()
            self._follower.wake()

    def _pause(self) -> None:
        if self.log_view.following:
            self.log_view.following = False
            self.timeline.pause(self.sight.ends)
            self._changed()

    def _follow(self) -> None:
        if not self.log_view.following:
            self._close_detail()
            self.log_view.following = True
            self.timeline.follow()
            self._changed()

    def _close_detail(self) -> None:
        self.page.display, self._whole = False, None
        self.give_focus(self.log_view)

    # Actions

    def offers(self, verb: str) -> bool:
        return super().offers(verb) and (bool(self._sought) or not verb.endswith("_match"))

    def label(self, action: Action) -> str:
        return say("follow") if action.verb == "follow" and not self.log_view.following else action.label

    def why_not(self, verb: str) -> str | None:
        if verb == "open" and not self.log_view.items:
            return say("There is no record to open.")
        return super().why_not(verb)

    def copied(self) -> str:
        if self.page.display:
            return self.page.as_text()
        return entry.text if (entry := self.log_view.selected) else ""

    def filter_changed(self) -> None:
        self.timeline.narrow(Query(words_of(self.filter), self._rank))
        self._changed()

    def do_level(self) -> None:
        self._rank = (self._rank + 1) % (RANKS["error"] + 1)
        self.filter_changed()

    def do_follow(self) -> None:
        self._pause() if self.log_view.following else self._follow()

    def do_open(self) -> None:
        if self.page.display:
            return self.do_trail()
        self._pause()
        self.page.display = True
        self._selection_moved()
        self.give_focus(self.page)

    def do_back(self) -> None:
        if self.page.display:
            self._close_detail()
        elif self._sought or (self.sight.searched is not None and not (self.filter or self._rank)):
            self._sought = ""
            self.timeline.stop_search()
            self._changed()
        elif self.filter or self._rank:
            self._rank = 0
            self.set_filter("")
        elif self._alone:
            self._open_alone(None)
        else:
            self._follow()

    def do_source(self) -> None:
        from sofagent_tui.tui.dialogs.common import Choose, Option

        options = [Option[str | None](None, say("Timeline"), say("every source, by time"))]
        # Task logs are many, and named by date: they come last, the newest first.
        tasks = sorted((s for s in self.sight.sources if s[1] == "tasks"), key=_file_name, reverse=True)
        others = [source for source in self.sight.sources if source[1] != "tasks"]
        for name, kind in others + tasks:
            options.append(Option(name, views.source_name(name, self.services.places), views.kind_name(kind)))
        selected = None if self._alone else self.log_view.selected
        start = next(
            (n for n, option in enumerate(options) if selected and option.value == selected.source), 0
        )
        self.panel.open(Choose(say("Sources"), [], say("open"), options, self._open_alone, start=start))

    def _open_alone(self, source: str | None) -> None:
        self._alone, self._pan = source, 0
        self.timeline.open_alone(source)
        self._changed()

    def do_search(self) -> None:
        from sofagent_tui.tui.dialogs.prompt import Prompt

        def accept(text: str) -> None:
            self._sought = text.strip()
            if self._sought:
                missed = say("'{text}' is nowhere in this log.", text=self._sought)
                self._search(Query(words_of(text)), True, missed, anywhere=True)
            self._changed()

        self.panel.open(Prompt(say("search: {text}", text=""), accept=accept))

    def do_older_match(self) -> None:
        self._search(Query(words_of(self._sought)), True, say("There is no match above."))

    def do_newer_match(self) -> None:
        self._search(Query(words_of(self._sought)), False, say("There is no match below."))

    def do_older_failure(self) -> None:
        self._search(Query(rank=RANKS["error"]), True, say("There is no failure above."))

    def do_newer_failure(self) -> None:
        if self.log_view.following:
            return self.do_older_failure()
        self._search(Query(rank=RANKS["error"]), False, say("There is no failure below."))

    def _search(self, query: Query, back: bool, missed: str, anywhere: bool = False) -> None:
        # While following, no line looks selected, so the last one must not be passed over.
        anywhere |= self.log_view.following and back
        self._pause()
        self.timeline.search(query, back, missed, anywhere)
        self._follower.wake()

    def do_right(self) -> None:
        longest = max((len(entry.gist.title) for entry in self.log_view.in_view if entry.gist), default=0)
        if self._pan + _PAN < longest:
            self._pan += _PAN
        self._changed()

    def do_left(self) -> None:
        self._pan = max(0, self._pan - _PAN)
        self._changed()


def _file_name(source: tuple[str, str]) -> str:
    return source[0].rpartition("/")[2]
