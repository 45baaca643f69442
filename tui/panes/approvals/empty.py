"""What Approvals says while nothing is parked."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.node.values import GateStatus
from sofagent_tui.widgets.blocks import Block, Indented
from sofagent_tui.widgets.text import Span, fit

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel


def empty_queue(gate: GateStatus | None, halted: bool, panel: Panel) -> str:
    """Names the next step. `gate` is None until it has been read."""
    if halted:
        key = panel.actions["app.halt"].key
        return say("Nothing is parked: the agents are halted. {key} resumes them.", key=key)
    if gate in ("settings_broken", "agent_not_gated"):
        key = panel.actions["tab.doctor"].key
        return say("Nothing is parked, but the gate needs mending. Press {key} for Doctor.", key=key)
    if gate == "unused" and not panel.nodes.states:
        tab, key = panel.actions["tab.overview"].key, panel.actions["overview.connect"].key
        return say("Nothing is parked. To connect your agents, press {tab} and then {key}.", tab=tab, key=key)
    return say("Nothing is parked. Give an agent a task: a call that needs you waits here.")


def how_to_answer(panel: Panel) -> list[Block]:
    actions = [panel.actions[f"approvals.{verb}"] for verb in ("approve", "deny", "waive", "edit", "history")]
    keys = [
        Indented(Span(each.help, "dim"), fit(Span(each.key, "accent"), max(3, len(each.key) + 1)))
        for each in actions
    ]
    return [Span(say("A parked call is shown here whole, with what it would do."), "dim"), "", *keys]
