"""Halting every agent, and resuming them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.env.home import operator
from sofagent_tui.core.gate.halt import halt, halted_by, resume
from sofagent_tui.tui.dialogs.common import Confirm

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel


def halt_dialog(panel: Panel) -> Confirm:
    store, clock = panel.services.store, panel.services.clock

    def stop() -> None:
        denied = halt(store, operator(), clock())
        panel.tell(say("Halted. {n} parked {n:call was|calls were} denied.", n=denied), "warn")
        panel.live.wake()

    def go_on() -> None:
        resume(store, operator(), clock())
        panel.tell(say("Resumed."), "ok")
        panel.live.wake()

    if who := halted_by(store):
        words = [say("Halted by {who}.", who=who), say("New calls will be judged by the policy again.")]
        return Confirm(say("Resume the agents?"), words, say("resume"), go_on)
    words = [say("Every call, parked or new, is denied until you resume. What is already running goes on.")]
    return Confirm(say("Halt every agent?"), words, say("halt"), stop)
