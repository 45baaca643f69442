"""The Sessions pane."""

from __future__ import annotations

import time
from collections.abc import Hashable
from functools import cached_property
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.widget import Widget

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.node.sessions import Session
from sofagent_tui.core.node.values import key_of
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.actions.action import Action
from sofagent_tui.tui.live import if_different
from sofagent_tui.tui.panes.base import Pane
from sofagent_tui.tui.panes.sessions.feed import Feed
from sofagent_tui.tui.panes.sessions.rows import Row, SessionList, rows_of
from sofagent_tui.tui.panes.sessions.session_view import SessionView
from sofagent_tui.widgets.page import Page
from sofagent_tui.widgets.text import joined

if TYPE_CHECKING:
    from sofagent_tui.core.node.links import Subject
    from sofagent_tui.core.node.usage import UsageReport
    from sofagent_tui.tui.panes.sessions.review import ReviewView
    from sofagent_tui.tui.panes.sessions.turns import Work

SEEN_AFTER = 1.5
"""For how many seconds a finished turn must have been on screen to count as seen."""
_CHANGING = ("message", "stop", "undo", "undo_since")
_ON_A_SESSION = (*_CHANGING, "answer", "terminal", "changes", "audit", "find", "whole", "save")
_IN_THE_LIST = ("answer", "terminal", "usage", "find", "whole", "older", "filter")


class SessionsPane(Pane):
    scopes = ("sessions", "pane")
    has_trail = True
    DEFAULT_CSS = """
    SessionsPane #week { height: auto; max-height: 40%; }
    .-narrow SessionsPane #week { display: none; }
    SessionsPane #changed { display: none; height: auto; max-height: 25%; }
    .-wide SessionsPane #changed.-filled { display: block; }
    .-narrow SessionsPane #browse > .main { height: auto; }
    .-narrow SessionsPane #sessions { height: auto; max-height: 35vh; }
    .-wide SessionsPane #browse > .main { width: 11fr; }
    """

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.list = SessionList(self.panel.nodes, self._moved)
        self.view = SessionView(self.panel)
        self._week = Page(say("Cost"), id="week")
        self._week.can_focus = False
        self._browse = Widget(
            Widget(self.list, self.view.files, self._week, classes="main"),
            self.view,
            classes="split",
            id="browse",
        )
        self._sessions: list[Session] = []
        self._wanted: Hashable = None
        self._shown_since = 0.0
        self._reviewing = False

    def compose(self) -> ComposeResult:
        yield self._browse

    def on_mount(self) -> None:
        self._feed = Feed(self.panel, self._show_sessions, self.unseen)
        self._feed.start()
        self.panel.after_first_screen(lambda: None, lambda _nothing: self._start_following())

    def _start_following(self) -> None:
        self._moved(self.list.selected)
        self.follow(if_different(self.view.story_revision), lambda _new: self.view.story.reload(), tick=1)
        self._follow_week()
        self.panel.nodes.on_states(self._hosts_changed)

    # Showing

    @property
    def session(self) -> Session | None:
        return self.list.selected.session if self.list.selected else None

    @property
    def selected_host(self) -> str | None:
        return self.session.host if self.session else None

    @cached_property
    def review(self) -> ReviewView:
        """Made when it is first needed, as it loads the audit."""
        from sofagent_tui.tui.panes.sessions.review import ReviewView

        return ReviewView(self.panel)

    def _show_sessions(self, sessions: list[Session]) -> None:
        self._sessions = sessions
        self.filter_changed()
        if self._wanted and self.list.select(self._wanted):
            self._wanted = None
        elif self._wanted and not self._feed.everything:
            self.do_older()

    def _hosts_changed(self) -> None:
        """Reads again what could not be read while the selected session's host was down."""
        if self.selected_host and not self.panel.nodes.stale(self.selected_host):
            self.view.story.reload()
            self.view.reload_changes()
            if self._reviewing:
                self.review.reload()

    def filter_changed(self) -> None:
        empty = say("No session in the last day. One shows here when a connected agent starts.")
        self.caption(self.list, joined((say("Sessions"), say("all") if self._feed.everything else "")), empty)
        self.list.show(rows_of([each for each in self._sessions if self._matches(each)]))

    def _matches(self, each: Session) -> bool:
        return self.matches(each.name, each.id, each.task, each.place, each.host, each.model, each.state)

    def _moved(self, row: Row | None) -> None:
        if not (self._feed.loaded and self.panel.launch.drawn):
            return  # Reading a story would hold back the first screen.
        before, session = self.view.session, row.session if row else None
        if (before and key_of(before)) != (session and key_of(session)):
            if before and self.display and time.monotonic() - self._shown_since > SEEN_AFTER:
                self._mark_seen(before)
            self._shown_since = time.monotonic()
            if self._reviewing:
                self._leave_review()
        elif self._reviewing and session and before and session.last_seen != before.last_seen:
            self.review.reload()
        self.view.show(session)

    def _mark_seen(self, session: Session) -> None:
        if session.unseen and not self.services.read_only and not self.panel.nodes.why_not(session.host):
            node = self.panel.nodes.of(session.host)
            self.panel.requests.change(
                lambda: node.mark_seen(session.id, session.since), id, host=session.host
            )

    def _follow_week(self) -> None:
        def read() -> tuple[UsageReport, bool]:
            from sofagent_tui.tui.panes.sessions.costs import WEEK

            week = self.panel.node.usage(self.services.clock() - WEEK, "day", 0.05)
            return week, bool(self.panel.nodes.states)

        def show(found: tuple[UsageReport, bool]) -> None:
            from sofagent_tui.tui.panes.sessions.costs import caption, chart

            report, has_hosts = found
            title = say("Cost on this machine") if has_hosts else say("Cost")
            self._week.retitle(joined((title, caption(report))))
            self._week.show(lambda width: chart(report, "day", width))

        self.follow(if_different(read), show, gap=3, tick=10)

    def trail_subject(self) -> Subject | None:
        from sofagent_tui.core.node.links import Subject

        return Subject(session=self.session.id, host=self.session.host) if self.session else None

    def reveal(self, key: Hashable) -> None:
        self._wanted, self.filter = key, ""
        if self._feed.loaded:
            self._show_sessions(self._sessions)

    def detail(self) -> Page:
        return self.review.page if self._reviewing else self.view.story

    # What is on offer

    def offers(self, verb: str) -> bool:
        if self._reviewing:
            return verb not in _IN_THE_LIST and super().offers(verb)
        if verb == "answer":
            return self.session is not None and self.session.state in ("asking", "waiting")
        return verb != "undo_since" and super().offers(verb)

    def why_not(self, verb: str) -> str | None:
        if verb not in _ON_A_SESSION:
            return super().why_not(verb)
        if (session := self.session) is None:
            return say("No session is selected.")
        if verb in _CHANGING and (reason := self.panel.nodes.why_not(session.host)):
            return reason
        if verb == "message" and not session.can.say:
            return (
                say("It has ended.") if session.state == "gone" else say("This agent cannot take a message.")
            )
        if verb == "terminal" and not session.can.jump:
            return say("Its tmux pane is not known for sure.")
        return None

    def label(self, action: Action) -> str:
        if action.verb == "stop" and self.session and self.session.stopped_by:
            return say("resume")
        if self._reviewing and action.verb == "undo":
            if not self.review.turns.has_focus:
                return say("undo file")
            work = self.review.turns.selected
            return say("undo session") if work and work.span.reach == "session" else say("undo turn")
        return say("back") if self._reviewing and action.verb == "changes" else action.label

    # Actions

    def do_open(self) -> None:
        if self._reviewing:
            self.give_focus(self.review.files if self.review.turns.has_focus else self.review.page)
        elif self.session and self.offers("answer"):
            self.do_answer()
        elif self.session:
            self._mark_seen(self.session)
            super().do_open()

    def do_back(self) -> None:
        if self._reviewing and self.review.turns.has_focus:
            self._leave_review()
        elif not self._reviewing and self.view.story.words:
            self.view.story.search("")
        else:
            super().do_back()

    def do_answer(self) -> None:
        from sofagent_tui.tui.panes.sessions import steering

        if (session := self.session) and session.parked and not session.can.answer:
            self.panel.go("approvals", key_of(session._replace(id=session.parked[0])))
        elif session:
            steering.answer(self.panel, session)

    def do_message(self) -> None:
        from sofagent_tui.tui.panes.sessions import steering

        if self.session:
            steering.message(self.panel, self.session)

    def do_stop(self) -> None:
        from sofagent_tui.tui.panes.sessions import steering

        if self.session:
            (steering.resume if self.session.stopped_by else steering.stop)(self.panel, self.session)

    def do_terminal(self) -> None:
        from sofagent_tui.tui.panes.sessions import steering

        if self.session:
            self._mark_seen(self.session)
            steering.jump(self.panel, self.session)

    def do_changes(self, audit: bool = False) -> None:
        if self._reviewing:
            return self._leave_review()
        if session := self.session:
            self._mark_seen(session)
            self._reviewing, self._browse.display, self.review.display = True, False, True
            self.review.open(session, audit)
            if self.review.is_mounted:
                self.give_focus(self.review.turns)
            else:
                self.panel.mount_then(self.review, lambda: self.give_focus(self.review.turns), self)

    def _leave_review(self) -> None:
        self._reviewing, self._browse.display, self.review.display = False, True, False
        self.give_focus(self.list)

    def do_audit(self) -> None:
        if self._reviewing:
            self.review.audit()
        else:
            self.do_changes(audit=True)

    def do_undo(self, since: bool = False) -> None:
        from sofagent_tui.core.node.undo import Wish
        from sofagent_tui.tui.panes.sessions.turns import last_change, work_of
        from sofagent_tui.tui.panes.sessions.undoing import Undoing

        if (session := self.session) is None:
            return

        def undone() -> None:
            self.view.reload_changes()
            if self._reviewing:
                self.review.reload()

        def begin(title: str, checkpoint: str, wish: Wish) -> None:
            Undoing(self.panel, session, title, checkpoint, undone).begin(wish)

        def undo_last(works: list[Work]) -> None:
            if work := last_change(works):
                begin(say("Undo: {what}", what=work.name), work.span.checkpoint, Wish(one_turn=True))
            else:
                self.panel.tell(say("There is nothing to undo."), "warn")

        if not self._reviewing:
            node = self.panel.nodes.of(session.host)
            self.panel.requests.read(lambda: work_of(node, session.id), undo_last, session.host)
        elif chosen := self.review.wish(since):
            begin(*chosen)

    def do_undo_since(self) -> None:
        self.do_undo(since=True)

    def do_usage(self) -> None:
        from sofagent_tui.tui.panes.sessions.costs import open_costs

        open_costs(self.panel, self.selected_host)

    def do_find(self) -> None:
        from sofagent_tui.tui.dialogs.prompt import Prompt

        self.panel.open(Prompt("/", self.view.story.words, on_change=self.view.story.search))

    def do_filter(self) -> None:
        if self.view.story.has_focus:
            self.do_find()
        else:
            super().do_filter()

    def do_whole(self) -> None:
        self.view.story.whole = not self.view.story.whole
        self.view.story.reload()

    def do_older(self) -> None:
        self._feed.ask_for(not self._feed.everything)

    def do_save(self) -> None:
        from sofagent_tui.tui.dialogs.save import save_dialog
        from sofagent_tui.tui.story import markdown, whole_story

        if self._reviewing or (session := self.session) is None:
            return super().do_save()
        node = self.panel.nodes.of(session.host)
        story = lambda: "\n".join(markdown(*whole_story(node, session.id)))  # noqa: E731
        self.panel.open(save_dialog(self.panel, "session", story, ".md"))
