"""The page beside the lists, which shows the selected call or waiver."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.node.values import CallContext, Habit, Record, Teachable, Waiver, key_of
from sofagent_tui.tui.loading import Loader
from sofagent_tui.tui.panes.approvals.context import Extras, earlier_blocks, read_extras, session_facts
from sofagent_tui.tui.panes.approvals.detail import Shown, labelled, show_call, waiver_blocks
from sofagent_tui.tui.panes.approvals.long_text import size_of
from sofagent_tui.widgets.blocks import Block
from sofagent_tui.widgets.page import Layout, lay_out
from sofagent_tui.widgets.proof import ProofPage
from sofagent_tui.widgets.text import Span

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel

_QUICK_CHARACTERS = 20_000
"""The work on a longer call pauses for each key."""
_QUICK_ROWS = 300
"""A call of more rows is wrapped in a thread when the page's width changes too."""


class _Prepared(NamedTuple):
    record: Record
    context: CallContext
    shown: Shown
    layout: Layout


class CallPage(ProofPage):
    """Reads and wraps a call in a thread. Meanwhile it is empty, and never shows another call."""

    def __init__(self, panel: Panel) -> None:
        super().__init__("", classes="detail")
        self._panel = panel
        self._selected: Record | None = None
        self._on_page: _Prepared | None = None
        self._stale = False
        """Its host is down, so it is shown without what only the host knows, and afresh when that is back."""
        self._extras = Extras()
        self._extras_loader = Loader(panel, self._add_extras, lambda cause: panel.tell(cause, "bad"))

    def why_unread(self, record: Record) -> str | None:
        """Why the operator cannot have seen all of this call, if that is so."""
        if self._on_page is None or self._on_page.record != record:
            return say("The call is not on screen yet.")
        if not self.unseen:
            return None
        key = self._panel.actions["pane.detail_down"].key
        return say(
            "Read to the end first: {n:,} {n:row is|rows are} unseen. {key} reads on.", n=self.unseen, key=key
        )

    @property
    def teachable(self) -> Teachable | None:
        return self._on_page.context.teachable if self._on_page else None

    @property
    def habit(self) -> Habit | None:
        """The rule that can be saved for the call on screen."""
        return self._extras.habit

    def show_waiver(self, waiver: Waiver) -> None:
        self.show_text(say("Waiver"), waiver_blocks(self._panel.services, waiver))

    def show_text(self, title: str = "", blocks: Sequence[Block] = ()) -> None:
        """Shows something other than a call, or nothing."""
        self._selected = self._on_page = self.prepared = None
        self._extras = Extras()
        self._extras_loader.forget()
        self.retitle(title)
        self.present([], blocks, None)

    def load(self, record: Record) -> None:
        """Starts to show a call."""
        panel, stale = self._panel, self._panel.nodes.stale(record.host)
        if (record, stale) == (self._selected, self._stale):
            return
        if self._on_page is None or key_of(self._on_page.record) != key_of(record) or self._stale:
            self.show_text(record.call.tool)
        self._selected, self._stale, width = record, stale, self.size.width or 80
        node = None if stale else panel.nodes.of(record.host)
        large = size_of(record.call.input) > _QUICK_CHARACTERS

        def wanted() -> bool:
            return self._selected is record and self._stale == stale and panel.is_running

        def still_wanted() -> bool:
            if large:
                panel.keyboard.give_way()
            return wanted()

        def prepare() -> _Prepared | None:
            if not still_wanted():
                return None
            context = node.context(record.id) if node else CallContext([], {})
            if not still_wanted():
                return None
            shown = show_call(panel.services, record, context, panel.keyboard.give_way)
            layout = lay_out(shown.call, width, wanted=still_wanted)
            return _Prepared(record, context, shown, layout) if layout.blocks is shown.call else None

        def arrived(prepared: _Prepared | None) -> None:
            if prepared and wanted():
                self._on_page, self._extras = prepared, self._extras._replace(habit=None)
                self._present(prepared)
                if node and record.state == "parked" and record.seq:
                    self._extras_loader.load(record, record.host, lambda node: read_extras(node, record))

        panel.requests.read(prepare, arrived, record.host)

    def reload(self) -> None:
        """Shows the call afresh, after a change of the settings."""
        if record := self._selected:
            self._selected = None
            self.load(record)

    def _add_extras(self, extras: Extras) -> None:
        if self._on_page:
            self._extras = extras
            self._present(self._on_page)

    def _present(self, prepared: _Prepared) -> None:
        record, context, shown, self.prepared = prepared
        below: list[Block] = ["", *labelled(session_facts(record, context, self._extras))]
        if self.habit:
            hint = say(
                "You approved this {n} times in a week. {key} saves a rule for it.",
                n=self.habit.approvals,
                key=self._panel.actions["approvals.save_rule"].key,
            )
            below += ["", Span(hint, "accent")]
        below += [*shown.reports, *earlier_blocks(record, context)]
        parts = (shown.call, below) if record.state in ("parked", "expired") else ([], shown.call + below)
        self.retitle(shown.title)
        self.present(*parts, (key_of(record), record.fingerprint, self._stale))

    def _wrap(self, width: int) -> None:
        layout = self.prepared
        if (
            layout
            and layout.width != width
            and layout.starts[-1] > _QUICK_ROWS
            and (record := self._selected)
        ):
            self.show_text(record.call.tool)
            self.load(record)
        super()._wrap(width)
