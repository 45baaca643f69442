"""The Approvals pane."""

from __future__ import annotations

import time
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.widget import Widget

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import Problem
from sofagent_tui.core.files.watch import when_changed
from sofagent_tui.core.node.values import (
    GateStatus,
    Inbox,
    Offers,
    Record,
    Waiver,
    agent_of,
    key_of,
    same_agent,
)
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.actions.action import Action
from sofagent_tui.tui.live import if_different
from sofagent_tui.tui.monitors.calls import share_inbox
from sofagent_tui.tui.nodes import ByHost
from sofagent_tui.tui.panes.approvals.answers import Answers, brief
from sofagent_tui.tui.panes.approvals.call_page import CallPage
from sofagent_tui.tui.panes.approvals.detail import time_left
from sofagent_tui.tui.panes.approvals.empty import empty_queue, how_to_answer
from sofagent_tui.tui.panes.approvals.history import HistoryFeed, Search
from sofagent_tui.tui.panes.approvals.lists import HistoryList, QueueList, WaiverList
from sofagent_tui.tui.panes.approvals.recent import RecentList
from sofagent_tui.tui.panes.base import Pane
from sofagent_tui.widgets.records import RecordList
from sofagent_tui.widgets.text import Line, Span, joined

if TYPE_CHECKING:
    from sofagent_tui.core.node.links import Subject

HISTORY_ROWS, HOST_HISTORY_ROWS = 1000, 100
ARMED_SECONDS = 15
_ON_A_CALL = ("approve", "deny", "waive", "edit", "deny_all")
_CHANGING = (*_ON_A_CALL, "confirm", "save_rule", "teach", "revoke", "resume", "abort")
_APPROVING = ("approve", "confirm", "waive", "edit", "save_rule")


class ApprovalsPane(Pane):
    scopes = ("approvals", "pane")
    has_trail = True
    DEFAULT_CSS = """
    ApprovalsPane #waivers { height: auto; }
    ApprovalsPane.-queue #history { display: none; }
    ApprovalsPane.-history #queue, ApprovalsPane.-history #waivers { display: none; }
    ApprovalsPane.-history .recent, .-narrow ApprovalsPane .recent { display: none; }
    ApprovalsPane #decisions { height: auto; max-height: 25%; }
    .-wide ApprovalsPane #queue { height: auto; min-height: 6; max-height: 55%; }
    .-wide ApprovalsPane #waivers { max-height: 25%; }
    .-wide ApprovalsPane .split > .main { width: 11fr; }
    .-wide ApprovalsPane.-history .split > .main { width: 17fr; }
    .-narrow ApprovalsPane.-queue .main { height: auto; }
    .-narrow ApprovalsPane #queue { height: auto; max-height: 7; }
    .-narrow ApprovalsPane #waivers { max-height: 4; }
    .-narrow ApprovalsPane #waivers.-none { display: none; }
    """

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.add_class("-queue")
        self.inbox = Inbox([], [], {}, [], None)
        self.page = CallPage(self.panel)
        self._machines = self.panel.nodes
        self.queue = QueueList(self._machines, self._moved, self._look_up)
        self.history = HistoryList(self._machines, self._moved)
        self.waivers = WaiverList(self._machines, self._moved)
        self.decisions = RecentList(self, passed=False)
        self._gate: GateStatus | None = None
        self._armed: tuple[Record, float] | None = None
        self._denied: Record | None = None
        self._wanted: Hashable = None
        self._in_history = self._hide_passed = self._on_waivers = False
        self._times: object = None

    def compose(self) -> ComposeResult:
        recent = self.decisions, RecentList(self, passed=True)
        lists = Widget(self.queue, self.history, *recent, self.waivers, classes="main")
        yield Widget(lists, self.page, classes="split")

    def on_mount(self) -> None:
        self._node = self.panel.node
        self._answers = Answers(self.panel, self._answered)
        self._ticker = self.set_interval(1, self._tick)
        share_inbox(self.panel, self._inbox_changed)
        self._machines.on_states(self._hosts_changed)
        waivers = when_changed(self._node.revision, self._node.waivers)
        self._machines.gather(lambda node: node.waivers(), self._waivers_changed, waivers, unseen=self.unseen)
        self._history_feed = HistoryFeed(self, self._show_history)
        self.follow(if_different(self._node.gate_status), self._gate_changed, gap=1, tick=5)

    # Showing

    @property
    def record(self) -> Record | None:
        """The call on screen."""
        return None if self._waiver else self._calls.selected

    @property
    def _calls(self) -> RecordList[Record]:
        return self.history if self._in_history else self.queue

    @property
    def _waiver(self) -> Waiver | None:
        return self.waivers.selected if self._on_waivers else None

    @property
    def problems(self) -> Sequence[Problem]:
        return self.inbox.problems

    @property
    def selected_host(self) -> str | None:
        row = self._waiver or self.record
        return row.host if row else None

    def _inbox_changed(self, found: Inbox) -> None:
        self.inbox = found
        self._show_queue()

    def _look_up(self, record: Record) -> None:
        def learn(now: Record | None) -> None:
            self.queue.learn_fate(now or record._replace(state="abandoned"))
            self._show_queue()

        if not self._machines.stale(record.host):
            node = self._machines.of(record.host)
            self.panel.requests.read(lambda: node.call(record.id), learn, record.host)

    def _hosts_changed(self) -> None:
        if (departed := self.queue.departed) and departed.state == "parked":
            self._look_up(departed)

    def _gate_changed(self, status: GateStatus) -> None:
        self._gate = status
        self._show_queue()

    def _show_queue(self) -> None:
        empty = empty_queue(self._gate, self.inbox.halted_by is not None, self.panel)
        self.caption(self.queue, say("Parked"), empty)
        self.queue.update(
            self.inbox, lambda r: self.matches(r.host, agent_of(r), r.call.tool, r.summary, r.call.cwd)
        )
        if self._wanted and self.queue.select(self._wanted):
            self._wanted = None

    def _ask_for_history(self) -> None:
        search = Search(self.filter, not self._hide_passed, HISTORY_ROWS, HOST_HISTORY_ROWS)
        self._history_feed.ask(search if self._in_history else None)

    def _show_history(self, found: list[Record], cut: bool) -> None:
        more = say("newest {n:,}; filter to search all", n=len(found)) if cut else ""
        empty = (
            say("No call has needed a person yet.")
            if self._hide_passed
            else say("No call has reached the gate yet.")
        )
        self.caption(self.history, joined((say("History"), more)), empty)
        self.history.show(found)

    def _waivers_changed(self, parts: ByHost[list[Waiver]]) -> None:
        self._show_waivers([waiver for part in parts.values() for waiver in part])

    def _show_waivers(self, found: Sequence[Waiver]) -> None:
        self.waivers.update(found)
        if self._on_waivers and not self.waivers.items:
            self._on_waivers = False
            self.give_focus(self._calls)

    def _moved(self, _item: object = None) -> None:
        record, waiver = self.record, self._waiver
        if self._armed and self._armed[0] != record:
            self.do_disarm()
        if record:
            self.page.load(record)
        elif waiver:
            self.page.show_waiver(waiver)
        else:
            self.page.show_text("", () if self._in_history else how_to_answer(self.panel))
        (self._ticker.resume if self.queue.items or self.waivers.items else self._ticker.pause)()
        self.page.remark(time_left(record, self._machines.now(self.selected_host)))
        if (
            (departed := self.queue.departed)
            and (chosen := self.queue.selected)
            and key_of(chosen) != key_of(departed)
        ):
            self._show_queue()

    def _tick(self) -> None:
        """Times left change by themselves. The screen is touched only when one of them reads differently."""
        if self._armed and time.monotonic() - self._armed[1] > ARMED_SECONDS:
            self.do_disarm()
        times = [*map(self.queue.cells, self.queue.items), *map(self.waivers.cells, self.waivers.items)]
        expired = any(each.expires_at <= self._machines.now(each.host) for each in self.waivers.items)
        if times != self._times or expired or self.queue.yielding:
            self._times = times
            self._show_waivers(self.waivers.items)
            self._show_queue()

    def focus_moved(self) -> None:
        if self.app.focused is not self.page:
            self._on_waivers = self.app.focused is self.waivers
            self._moved()

    def filter_changed(self) -> None:
        self._show_queue()
        self._ask_for_history()

    def trail_subject(self) -> Subject | None:
        from sofagent_tui.core.node.links import Subject

        # A loop run is no call of the gate's, and has no number.
        return Subject(call=record.id, host=record.host) if (record := self.record) and record.seq else None

    def reveal(self, key: Hashable) -> None:
        self._wanted = key
        if self._in_history:
            self.do_history()
        self.set_filter("")

    # What is on offer

    def offers(self, verb: str) -> bool:
        record = self.record
        run = self.inbox.runs.get(key_of(record)) if record else None
        return {
            **dict.fromkeys(("confirm", "disarm"), self._armed is not None),
            **dict.fromkeys(_ON_A_CALL, not self._waiver),
            "teach": record is not None and record.state == "parked" and self.page.teachable is not None,
            "save_rule": self.page.habit is not None,
            "revoke": bool(self._waiver),
            "resume": bool(run and run.to_resume),
            "abort": bool(run and run.waiting),
            "lesson": self._lesson_from is not None,
            "people": self._in_history,
        }.get(verb, super().offers(verb))

    def why_not(self, verb: str) -> str | None:
        if verb in _CHANGING and (reason := self._machines.why_not(self.selected_host)):
            return reason
        if verb not in (*_ON_A_CALL, "confirm", "save_rule"):
            return super().why_not(verb)
        if (record := self.record) is None:
            return say("No call is selected.")
        return self._answers.why_not(verb, record) or (
            self.page.why_unread(record) if verb in _APPROVING else None
        )

    def label(self, action: Action) -> str:
        if action.verb == "history" and self._in_history:
            return say("queue")
        return say("show passed") if action.verb == "people" and self._hide_passed else action.label

    def question(self) -> Line:
        if self._armed is None:
            return ""
        words = say("Press {key} to approve", key=self.panel.actions["approvals.confirm"].key)
        return joined((Span(words, "warn bold"), brief(self._armed[0])), "  ")

    def before_input(self, action: Action | None) -> None:
        if action is None or action.verb not in ("confirm", "disarm"):
            self._armed = None

    # Actions

    def _answered(self, record: Record) -> None:
        self._denied = record if record.state == "denied" else None
        self.queue.answered_here(record)
        self._show_queue()

    def do_approve(self) -> None:
        if record := self.record:
            self._armed = record, time.monotonic()

    def do_confirm(self) -> None:
        if self._armed and self.panel.deliberate() and self.page.seen_to_end:
            (record, _since), self._armed = self._armed, None
            self._answers.give(record, "approve")

    def do_disarm(self) -> None:
        self._armed = None
        self.panel.redraw()

    def do_deny(self) -> None:
        if record := self.record:
            self._answers.deny(record)

    def do_deny_all(self) -> None:
        if record := self.record:
            self._answers.deny_all([other for other in self.inbox.parked if same_agent(other, record)])

    def do_edit(self) -> None:
        if record := self.record:
            self._answers.edit(record)

    def do_abort(self) -> None:
        if record := self.record:
            self._answers.abort(record)

    def do_resume(self) -> None:
        if record := self.record:
            run = self.inbox.runs[key_of(record)]
            if reason := run.why_not_resume:
                return self.panel.tell(reason, "warn")
            self._answers.resume(run)

    def do_waive(self) -> None:
        from sofagent_tui.tui.dialogs.waive import Waive

        if record := self.record:

            def offer(offers: Offers) -> None:
                # The drafts may have taken so long that the operator has moved on.
                if self.panel.host is self and self.record and key_of(self.record) == key_of(record):
                    self.queue.waiving = key_of(record)
                    self.panel.open(Waive(record, offers))

            node = self._machines.of(record.host)
            self.panel.requests.read(lambda: node.offers(record.id), offer, record.host)

    def do_teach(self) -> None:
        from sofagent_tui.tui.dialogs.teach import teach_dialog

        if what := self.page.teachable:
            self.panel.open(teach_dialog(self.panel, what, self.selected_host, self.page.reload))

    def do_save_rule(self) -> None:
        if (record := self.record) and (habit := self.page.habit):
            self._answers.save_rule(record, habit.rule)

    def do_revoke(self) -> None:
        def revoked(ended: Waiver) -> None:
            self._show_waivers([other for other in self.waivers.items if key_of(other) != key_of(ended)])
            self.panel.tell(say("Revoked the waiver on {what}.", what=ended.label), "ok")

        if waiver := self._waiver:
            node = self._machines.of(waiver.host)
            self.panel.requests.change(lambda: node.revoke(waiver.id), revoked, host=waiver.host)

    @property
    def _lesson_from(self) -> Record | None:
        return self.record if self.record and self.record.state in ("denied", "refused") else self._denied

    def do_lesson(self) -> None:
        if record := self._lesson_from:
            self._answers.add_lesson(record)

    def do_open(self) -> None:
        """In the queue, Enter also confirms, so one too many must not lead away."""
        if self._in_history or self.app.focused is not self.page:
            super().do_open()

    def do_history(self) -> None:
        self._in_history, self._on_waivers = not self._in_history, False
        self.set_class(not self._in_history, "-queue")
        self.set_class(self._in_history, "-history")
        self.app.stylesheet.update(self)
        self.give_focus(self._calls)
        self._ask_for_history()
        self._moved()

    def do_people(self) -> None:
        self._hide_passed = not self._hide_passed
        self._ask_for_history()
