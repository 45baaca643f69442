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
from sofagent_tui.tui.live import if_different
from sofagent_tui.tui.panes.base import Pane
from sofagent_tui.tui.panes.logs import rows
from sofagent_tui.tui.panes.logs.pace import Pace, repaint_cost
from sofagent_tui.tui.panes.logs.preview import Preview
from sofagent_tui.tui.panes.logs.sources import SourceList, in_order, kind_name, source_name
from sofagent_tui.widgets.bar import Bar, apart
from sofagent_tui.widgets.logview import LogView
from sofagent_tui.widgets.meters import marked
from sofagent_tui.widgets.text import Line, Span, joined

if TYPE_CHECKING:
    from sofagent_tui.core.node.links import Subject
_UNSEEN_REST = 0.2
_PAN, _FAR = 20, 1 << 30
_ROWS_FOR_PREVIEW = 30
"""From this height of the terminal on, the selected record shows without being opened."""


class LogsPane(Pane):
    scopes = ("logs", "pane")
    has_trail = True
    DEFAULT_CSS = """
    LogsPane #timeline { height: 3fr; }
    LogsPane #below { height: 2fr; layout: horizontal; }
    LogsPane.-opened #timeline { height: 2fr; }
    LogsPane.-opened #below { height: 3fr; }
    LogsPane #sources { width: 32%; max-width: 60; }
    .-narrow LogsPane #sources { display: none; }
    """

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.timeline, self.sight = Timeline(services), Sight(busy=True)
        self.log_view = LogView[TimelineEntry](self._draw, lambda entry: entry.key, self._move, id="timeline")
        self.page, self.sources, self._bar = Preview(self.panel), SourceList(services), Bar()
        self._below = Widget(self.page, self.sources, id="below")
        self._below.display = self._has_room
        self._opened = self._unconnected = False
        self._alone: str | None = None
        self._sought = ""
        self._rank = self._pan = 0
        self._columns = rows.columns_for((), 0, 0)
        self._whole: TimelineEntry | None = None
        self._pace = Pace()

    def compose(self) -> ComposeResult:
        yield from (self.log_view, self._below, self._bar)

    def on_mount(self) -> None:
        self._follower = self.follow(self.timeline.poll, self._show, gap=0.005)
        lacks_agent = if_different(self._lacks_agent)
        self.panel.launch.afterwards(lambda: self.follow(lacks_agent, self._agent_lacking, gap=1))
        self._show_state()

    def on_resize(self) -> None:
        self._fit_columns(self.log_view.items)
        self.log_view.repaint()
        self._set_opened(self._opened)

    @property
    def _has_room(self) -> bool:
        return self.panel.size.height >= _ROWS_FOR_PREVIEW

    def _lacks_agent(self) -> bool:
        """Whether the log is empty and no agent is connected."""
        if self.log_view.items:
            return False
        from sofagent_tui.core.connect import connected

        return not connected(self.services.places)

    def _agent_lacking(self, unconnected: bool) -> None:
        self._unconnected = unconnected
        self._changed()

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
        self._fit_columns(sight.entries)
        cost = view.show(sight.entries, sight.focus)
        cost += self._selection_moved() * repaint_cost(self.page)
        cost += self.sources.update(sight) * repaint_cost(self.sources)
        rest = self._pace.rest_after(cost, time.monotonic())
        self.timeline.rest(rest if self.display else _UNSEEN_REST)
        if sight.missed:
            self.panel.tell(sight.missed, "warn")

    @property
    def _raw(self) -> bool:
        return self._alone is not None and self._alone.startswith("/")

    def _fit_columns(self, entries: Sequence[TimelineEntry]) -> None:
        # The timeline fills the terminal's width, less its frame and margins, even before it is laid out.
        columns = rows.columns_for(
            () if self._raw else entries, self.panel.size.width - 4, self.services.clock()
        )
        self.log_view.header = "" if self._raw else rows.header(columns)
        if columns != self._columns:
            self._columns = columns
            self.log_view.forget_rows()

    def _draw(self, entry: TimelineEntry, width: int) -> Line:
        words = words_of(f"{self.filter} {self._sought}")
        if self._raw:
            return rows.raw_row(entry, width, words, self._pan)
        return rows.record_row(entry, self._columns, width, self.services.clock(), words, self._pan)

    def _show_state(self) -> None:
        sight, view = self.sight, self.log_view
        name = source_name(self._alone, self.services.places) if self._alone else say("Timeline")
        level = ("", say("warnings and failures"), say("failures"))[self._rank]
        self.caption(view, joined((name, level)), self._why_empty())
        view.retitle(
            note=say("{key} opens a record", key=self.panel.actions["pane.open"].key) if sight.entries else ""
        )
        if sight.busy:
            view.empty = ""
        state = _state(sight, view.following)
        sought = self._sought and say("search: {text}", text=self._sought)
        count = say("{n:,} {n:source|sources}", n=len(sight.sources)) if not self._alone else ""
        facts = joined((Span(sought, "accent") if sought else "", count and Span(count, "dim")))
        self._bar.show(lambda width: [apart(state, facts, width)])

    def _why_empty(self) -> Line:
        if self._rank:
            return say("Nothing of this level is in the log.")
        if self._alone:
            return say("This source is empty, or no longer there.")
        nothing = say(
            "Nothing has been logged yet. Each call of a connected agent shows here, "
            "and so do audits, and sofagent's task logs and daemon notices."
        )
        return joined(
            (nothing, say("To connect one: sofagent-tui connect claude") if self._unconnected else ""), " "
        )

    def _selection_moved(self) -> bool:
        """Shows the selected record below, if there is a place for it. Returns whether that has changed."""
        entry = self.timeline.selected = self.log_view.selected
        if not self._below.display:
            return False
        if self._opened and entry and entry.cut:
            if not (self._whole and self._whole.key == entry.key):
                self._whole = entry
                self.timeline.read_whole(entry)
                self._follower.wake()
            entry = self._whole
        newest = say("Newest line") if self._raw else say("Newest record")
        self.page.retitle(newest if self.log_view.following else say("Line") if self._raw else say("Record"))
        return self.page.show_record(entry, self._raw, self._opened)

    def _set_opened(self, opened: bool) -> None:
        """Gives the record most of the pane, or takes that back."""
        self._opened, self._whole = opened, self._whole if opened else None
        self.set_class(opened, "-opened")
        self._below.display = opened or self._has_room
        self._selection_moved()
        if not self._below.display:
            self.give_focus(self.log_view)

    def focus_moved(self) -> None:
        if self.page.has_focus and self.log_view.items and not self._opened:
            self._open_record()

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
            self._open_record()

    # Moving

    def _move(self, rows: int) -> None:
        view = self.log_view
        past_end = rows > 0 and view.index >= len(view.items) - 1 and self.sight.at_end
        if rows > _FAR or (past_end and not self.sight.new and not self._opened):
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
            self._selection_moved()
            self._changed()

    def _follow(self) -> None:
        if not self.log_view.following:
            self.log_view.following = True
            self._close_record()
            self.timeline.follow()
            self._changed()

    def _open_record(self) -> None:
        self._pause()
        self._set_opened(True)
        self.give_focus(self.page)

    def _close_record(self) -> None:
        self._set_opened(False)
        self.give_focus(self.log_view)

    # Actions

    def offers(self, verb: str) -> bool:
        return super().offers(verb) and (bool(self._sought) or not verb.endswith("_match"))

    def label(self, action: Action) -> str:
        return say("follow") if action.verb == "follow" and not self.log_view.following else action.label

    def why_not(self, verb: str) -> str | None:
        if verb == "open" and not (self.sources if self.sources.has_focus else self.log_view).items:
            return say("There is no record to open.")
        return super().why_not(verb)

    def copied(self) -> str:
        if self._opened:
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
        if self.sources.has_focus and self.sources.selected:
            self._open_alone(self.sources.selected.name)
            self._close_record()
        elif self._opened:
            self.do_trail()
        else:
            self._open_record()

    def do_back(self) -> None:
        if self._opened or not self.log_view.has_focus:
            self._close_record()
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
        for source in in_order(self.sight.sources):
            options.append(
                Option(source.name, source_name(source.name, self.services.places), kind_name(source))
            )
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


def _state(sight: Sight, following: bool) -> Line:
    if following:
        parts: list[Line] = [marked("accent", say("following"))]
    else:
        new = say("▼ {n} new", n=f"{sight.new:,}+" if sight.counting else f"{sight.new:,}")
        parts = [Span(say("‖ paused"), "warn"), Span(new, "warn bold") if sight.new else ""]
    if sight.searched is not None:
        parts.append(say("searching, {n}% read", n=int(100 * min(sight.searched, 0.99))))
    return joined(parts, Span(" · ", "dim"))
