"""Announces parked calls in any pane, and tells the gate that somebody is here."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import _
from sofagent_tui.core.node.values import SOFAGENT, Inbox, Record, key_of, on_host
from sofagent_tui.tui.live import if_different
from sofagent_tui.widgets.text import Span

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel
    from sofagent_tui.tui.nodes import ByHost

_inboxes: dict[Panel, Inboxes] = {}


class Inboxes:
    """The inboxes of all machines as one. Its `runs` go by `key_of`; `halted_by` is this machine's."""

    def __init__(self, panel: Panel) -> None:
        self.merged: Inbox | None = None
        self.halted_hosts: dict[str, str] = {}
        """Who has halted each."""
        self.heard_from: set[str | None] = set()
        self._nodes, node = panel.nodes, panel.node
        self._listeners: list[Callable[[Inbox], None]] = []
        here = if_different(lambda: node.inbox(tidy=True))
        panel.nodes.gather(lambda node: node.inbox(tidy=True), self._merge, here, gap=0.02, tick=1.5)

    def listen(self, show: Callable[[Inbox], None]) -> None:
        self._listeners.append(show)
        if self.merged:
            show(self.merged)

    def _merge(self, found: ByHost[Inbox]) -> None:
        parked = [record for inbox in found.values() for record in inbox.parked]
        self.merged = Inbox(
            sorted(parked, key=lambda record: record.asked_at - self._nodes.ahead(record.host)),
            [record for inbox in found.values() for record in inbox.to_resume],
            {key_of(run): run for inbox in found.values() for run in inbox.runs.values()},
            [
                problem._replace(file=on_host(host, problem.file))
                for host, inbox in found.items()
                for problem in inbox.problems
            ],
            found[None].halted_by if None in found else None,
        )
        self.halted_hosts = {host: each.halted_by for host, each in found.items() if host and each.halted_by}
        self.heard_from = set(found)
        for show in list(self._listeners):
            show(self.merged)


def inboxes_of(panel: Panel) -> Inboxes:
    if panel not in _inboxes:
        _inboxes[panel] = Inboxes(panel)
        panel.held.callback(_inboxes.pop, panel)
    return _inboxes[panel]


def share_inbox(panel: Panel, show: Callable[[Inbox], None]) -> None:
    inboxes_of(panel).listen(show)


def _announcement(new: list[Record]) -> str:
    """One line about the calls that have just parked. A summary has its secrets masked."""
    if len(new) > 1:
        return _("{n} calls wait for you", n=len(new))
    call, project = new[0].call, os.path.basename(new[0].workspace)
    return _(
        "{vendor} waits in {project}: {call}",
        vendor=call.vendor,
        project=on_host(new[0].host, project),
        call=f"{call.tool} {new[0].summary}",
    )


def start(panel: Panel) -> None:
    known: set[tuple[str, float]] = set()
    heard_from: set[str | None] = set()

    def inbox_changed(inbox: Inbox) -> None:
        nonlocal known, heard_from
        parked = {(key_of(record), record.asked_at) for record in inbox.parked}
        # A loop run that was waiting in the project which has just come into view is no news.
        fresh = (r for r in inbox.parked if r.call.vendor != SOFAGENT or r.asked_at > panel.desks.switched_at)
        if new := [r for r in fresh if r.host in heard_from and (key_of(r), r.asked_at) not in known]:
            panel.alert(_announcement(new))
        known, heard_from = parked, inboxes_of(panel).heard_from
        panel.set_badge("approvals", Span(f"●{len(parked)}", "warn bold") if parked else "")

    share_inbox(panel, inbox_changed)
    # A read-only panel can answer nothing, so for `unattended` it does not count as somebody.
    if not panel.services.read_only:
        panel.live.follow(panel.node.be_present, lambda nothing: None, gap=2, tick=30)
