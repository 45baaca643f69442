"""Says in the status line how the gate stands."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.node.values import GateStatus, Inbox
from sofagent_tui.tui.live import if_different
from sofagent_tui.tui.monitors.calls import share_inbox
from sofagent_tui.widgets.text import Span

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel


def start(panel: Panel) -> None:
    halted, setup = False, Span("")

    def show() -> None:
        panel.set_status("gate", Span(say("HALTED"), "bad bold reverse") if halted else setup)

    def inbox_changed(inbox: Inbox) -> None:
        nonlocal halted
        halted = inbox.halted_by is not None
        show()

    def setup_changed(status: GateStatus) -> None:
        nonlocal setup
        setup = _status_words(status)
        show()

    share_inbox(panel, inbox_changed)
    panel.live.follow(if_different(panel.node.gate_status), setup_changed, gap=1, tick=5)


def _status_words(status: GateStatus) -> Span:
    return {
        "settings_broken": Span(say("settings broken: all calls park"), "bad"),
        "agent_not_gated": Span(say("an agent is not gated"), "bad"),
        "on": Span(say("gate on"), "ok"),
        "unused": Span(say("no agent connected"), "dim"),
    }[status]
