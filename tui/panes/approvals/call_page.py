"""The page beside the lists, which shows the selected call or waiver."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.node.values import Record, Waiver
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.panes.approvals.detail import Shown, show_call, waiver_blocks
from sofagent_tui.widgets.page import Layout, lay_out
from sofagent_tui.widgets.proof import ProofPage

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel


class CallPage(ProofPage):
    """Reads and wraps a call in a thread. Meanwhile it is empty, and never shows another call."""

    _selected: Record | None = None
    _shown: Record | None = None

    def shows(self, record: Record) -> bool:
        return self._shown == record

    def show_waiver(self, services: Services, waiver: Waiver | None) -> None:
        """Shows a waiver, or nothing."""
        self._selected = self._shown = self.prepared = None
        self.retitle(say("Waiver") if waiver else "")
        self.present([], waiver_blocks(services, waiver) if waiver else [], waiver and waiver.id)

    def load(self, panel: Panel, record: Record) -> None:
        """Starts to show a call."""
        if record == self._selected:
            return
        if self._shown is None or self._shown.id != record.id:
            self.show_waiver(panel.services, None)
        self._selected = record
        node, width = panel.node, self.size.width

        def prepare() -> tuple[Shown, Layout | None]:
            shown = show_call(panel.services, record, node.context(record.id))
            return shown, lay_out(shown.call + shown.background, width) if width else None

        panel.requests.read(prepare, lambda prepared: self._arrived(record, *prepared))

    def _arrived(self, record: Record, shown: Shown, layout: Layout | None) -> None:
        if record != self._selected:
            return
        self._shown, self.prepared = record, layout
        title, call, background = shown
        parts = (call, background) if record.state in ("parked", "expired") else ([], call + background)
        self.retitle(title)
        self.present(*parts, (record.id, record.fingerprint))
