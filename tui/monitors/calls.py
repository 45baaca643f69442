"""Announces parked calls in any pane, says how the gate stands, and tells it that somebody is here."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import _, say
from sofagent_tui.core.files.watch import Poll
from sofagent_tui.core.node.values import SOFAGENT, GateStatus, Inbox, Record
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.live import if_different
from sofagent_tui.widgets.text import Span

if TYPE_CHECKING:
    from sofagent_tui.core.node.interface import Node
    from sofagent_tui.tui.app import Panel


@dataclass(frozen=True)
class _InboxOf:
    """Makes the poll of a node's inbox. It is equal for one node, so that all who show it share one poll."""

    node: Node

    def __call__(self, _services: Services) -> Poll[Inbox]:
        return if_different(lambda: self.node.inbox(tidy=True))


def share_inbox(panel: Panel, show: Callable[[Inbox], None]) -> None:
    panel.live.share(_InboxOf(panel.node), show, gap=0.05, tick=1.5)


def _announcement(new: list[Record]) -> str:
    """One line about the calls that have just parked. A summary has its secrets masked."""
    if len(new) > 1:
        return _("{n} calls wait for you", n=len(new))
    call, project = new[0].call, os.path.basename(new[0].workspace)
    return _(
        "{vendor} waits in {project}: {call}",
        vendor=call.vendor,
        project=project,
        call=f"{call.tool} {new[0].summary}",
    )


def start(panel: Panel) -> None:
    known: set[tuple[str, float]] | None = None
    halted, setup = False, Span("")

    def show_status() -> None:
        panel.set_status("gate", Span(say("HALTED"), "bad bold reverse") if halted else setup)

    def inbox_changed(inbox: Inbox) -> None:
        nonlocal known, halted
        parked = {(record.id, record.asked_at) for record in inbox.parked}
        # A loop run that was waiting in the project which has just come into view is no news.
        fresh = (r for r in inbox.parked if r.call.vendor != SOFAGENT or r.asked_at > panel.desks.switched_at)
        if new := [r for r in fresh if known is not None and (r.id, r.asked_at) not in known]:
            panel.alert(_announcement(new))
        known, halted = parked, inbox.halted_by is not None
        panel.set_badge("approvals", Span(f"●{len(parked)}", "warn bold") if parked else "")
        show_status()

    def setup_changed(status: GateStatus) -> None:
        nonlocal setup
        setup = _status_words(status)
        show_status()

    share_inbox(panel, inbox_changed)
    panel.live.follow(if_different(panel.node.gate_status), setup_changed, gap=1, tick=5)
    # A read-only panel can answer nothing, so for `unattended` it does not count as somebody.
    if not panel.services.read_only:
        panel.live.follow(panel.node.be_present, lambda nothing: None, gap=2, tick=30)


def _status_words(status: GateStatus) -> Span:
    return {
        "settings_broken": Span(say("settings broken: all calls park"), "bad"),
        "agent_not_gated": Span(say("an agent is not gated"), "bad"),
        "on": Span(say("gate on"), "ok"),
        "unused": Span(say("no agent connected"), "dim"),
    }[status]
