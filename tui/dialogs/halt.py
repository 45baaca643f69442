"""Halting every agent, and resuming them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import say
from sofagent_tui.tui.dialogs.common import Confirm
from sofagent_tui.tui.requests import Request

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel


def open_halt_dialog(panel: Panel) -> None:
    """Asks whether to halt the agents or, if they are halted, to resume them."""
    panel.requests.read(panel.node.halted_by, lambda who: panel.open(_dialog(panel, who)))


def _dialog(panel: Panel, who: str | None) -> Confirm:
    def halted(denied: int) -> None:
        panel.tell(say("Halted. {n} parked {n:call was|calls were} denied.", n=denied), "warn")

    def stop() -> Request:
        return panel.requests.change(panel.node.halt, halted)

    def go_on() -> Request:
        return panel.requests.change(panel.node.resume, lambda _ended: panel.tell(say("Resumed."), "ok"))

    if who:
        words = [say("Halted by {who}.", who=who), say("New calls will be judged by the policy again.")]
        return Confirm(say("Resume the agents?"), words, say("resume"), go_on)
    words = [say("Every call, parked or new, is denied until you resume. What is already running goes on.")]
    return Confirm(say("Halt every agent?"), words, say("halt"), stop)
