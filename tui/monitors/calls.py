"""Announces parked calls in any pane, says how the gate stands, and tells it that somebody is here."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.times import HOUR
from sofagent_tui.core.calls import waiting
from sofagent_tui.core.files import AnyPath
from sofagent_tui.core.files.reading import stamp
from sofagent_tui.core.files.watch import Poll, when_changed
from sofagent_tui.core.node.inbox import Inbox, follow_inbox
from sofagent_tui.core.policy import load_policy
from sofagent_tui.core.sessions import seen
from sofagent_tui.core.store.services import Services
from sofagent_tui.widgets.text import Line, Span

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel


def share_inbox(panel: Panel, show: Callable[[Inbox], None]) -> None:
    panel.live.share(follow_inbox, show, gap=0.05, tick=1.5)


def start(panel: Panel) -> None:
    known: set[tuple[str, float]] | None = None
    halted, setup = False, Span("")

    def show_status() -> None:
        panel.set_status("gate", Span(say("HALTED"), "bad bold reverse") if halted else setup)

    def inbox_changed(inbox: Inbox) -> None:
        nonlocal known, halted
        parked = {(record.id, record.asked_at) for record in inbox.parked}
        if known is not None and parked - known:
            panel.bell()
        known, halted = parked, inbox.halted_by is not None
        panel.set_badge("approvals", Span(f"●{len(parked)}", "warn bold") if parked else "")
        show_status()

    def setup_changed(status: Span) -> None:
        nonlocal setup
        setup = status
        show_status()

    share_inbox(panel, inbox_changed)
    panel.live.follow(_follow_setup(panel.services), setup_changed, gap=1, tick=5)
    # A read-only panel can answer nothing, so for `unattended` it does not count as somebody.
    if not panel.services.read_only:
        panel.live.follow(_be_present(panel), lambda nothing: None, gap=2, tick=30)


def _follow_setup(services: Services) -> Poll[Span]:
    """The gate is on only if something comes through it: a connected agent, or lately a script or a proxy."""
    from sofagent_tui.core import connect

    files: list[AnyPath] = [services.home.settings, *connect.watched(services.places)]

    def in_use() -> bool:
        return seen.any_since(services.store, services.clock() - HOUR)

    def status() -> Span:
        if load_policy(services.store).broken:
            return Span(say("settings broken: all calls park"), "bad")
        connected = connect.connected(services.places)
        if any(not connect.inspect(services, vendor).in_force for vendor in connected):
            return Span(say("an agent is not gated"), "bad")
        if connected or in_use():
            return Span(say("gate on"), "ok")
        return Span(say("no agent connected"), "dim")

    # What makes a hook count lies in more files than these, such as the vendor's trust in it.
    return when_changed(lambda: ([*map(stamp, files)], in_use(), time.monotonic() // 15), status)


def _be_present(panel: Panel) -> Poll[Line]:
    """Holds a pipe open for as long as the panel lives, and again if our folder is replaced."""
    home, name = panel.services.home, f"{os.getpid()}-{os.urandom(3).hex()}"

    def poll() -> None:
        if not waiting.listening(home, waiting.PANELS, name):
            waiting.sweep(home, time.time())
            panel.held.enter_context(contextlib.closing(waiting.Listener(home, waiting.PANELS, name)))

    return poll
