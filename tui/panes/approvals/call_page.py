"""The page beside the lists, which shows the selected call or waiver."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.node.values import CallContext, Habit, Record, Teachable, Waiver, key_of
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.loading import Loader
from sofagent_tui.tui.panes.approvals.detail import Shown, show_call, waiver_blocks
from sofagent_tui.widgets.page import Layout, lay_out
from sofagent_tui.widgets.proof import ProofPage
from sofagent_tui.widgets.text import Span

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel


class CallPage(ProofPage):
    """Reads and wraps a call in a thread. Meanwhile it is empty, and never shows another call."""

    _selected: Record | None = None
    _shown: Record | None = None
    _stale = False
    """Its host is down, so it is shown without what only the host knows, and afresh when that is back."""
    teachable: Teachable | None = None
    habit: Habit | None = None
    """What can be taught or saved for the call on screen."""
    _habits: Loader[tuple[Record, Shown, Habit | None]] | None = None

    def shows(self, record: Record) -> bool:
        return self._shown == record

    def show_waiver(self, services: Services, waiver: Waiver | None) -> None:
        """Shows a waiver, or nothing."""
        self._selected = self._shown = self.prepared = self.teachable = self.habit = None
        self.retitle(say("Waiver") if waiver else "")
        self.present([], waiver_blocks(services, waiver) if waiver else [], waiver and key_of(waiver))

    def load(self, panel: Panel, record: Record) -> None:
        """Starts to show a call."""
        stale = panel.nodes.stale(record.host)
        if (record, stale) == (self._selected, self._stale):
            return
        if self._shown is None or key_of(self._shown) != key_of(record) or self._stale:
            self.show_waiver(panel.services, None)
        self._selected, self._stale, width = record, stale, self.size.width
        node = None if stale else panel.nodes.of(record.host)

        def prepare() -> tuple[Shown, Layout | None, Teachable | None]:
            context = node.context(record.id) if node else CallContext([], {})
            shown = show_call(panel.services, record, context)
            return shown, lay_out(shown.call + shown.background, width) if width else None, context.teachable

        def arrived(prepared: tuple[Shown, Layout | None, Teachable | None]) -> None:
            if (record, stale) == (self._selected, self._stale):
                shown, layout, self.teachable = prepared
                self._show(record, shown, layout)
                if node and record.state == "parked" and record.seq:
                    self._look_for_habit(panel, record, shown)

        panel.requests.read(prepare, arrived, record.host)

    def reload(self, panel: Panel) -> None:
        """Shows the call afresh, after a change of the settings."""
        if record := self._selected:
            self._selected = None
            self.load(panel, record)

    def _look_for_habit(self, panel: Panel, record: Record, shown: Shown) -> None:
        """Goes through a week's approvals, for one call at a time. That holds back no call and no key."""
        if self._habits is None:
            self._habits = Loader(
                panel, lambda found: self._offer(panel, *found), lambda cause: panel.tell(cause, "bad")
            )
        self._habits.load(record, record.host, lambda node: (record, shown, node.habit(record.id)))

    def _offer(self, panel: Panel, record: Record, shown: Shown, habit: Habit | None) -> None:
        if habit and record == self._selected:
            hint = say(
                "You approved this {n} times in a week. {key} saves a rule for it.",
                n=habit.approvals,
                key=panel.actions["approvals.save_rule"].key,
            )
            self.habit = habit
            self._show(record, shown._replace(background=[*shown.background, "", Span(hint, "accent")]), None)

    def _show(self, record: Record, shown: Shown, layout: Layout | None) -> None:
        self._shown, self.prepared = record, layout
        title, call, background = shown
        parts = (call, background) if record.state in ("parked", "expired") else ([], call + background)
        self.retitle(title)
        self.present(*parts, (key_of(record), record.fingerprint, self._stale))
