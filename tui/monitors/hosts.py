"""Connects to the hosts in the settings, and counts them in the status line."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.files.reading import stamp
from sofagent_tui.core.files.watch import when_changed
from sofagent_tui.tui.monitors.calls import inboxes_of
from sofagent_tui.tui.monitors.doctor import rounds_of
from sofagent_tui.widgets.text import Span, joined

if TYPE_CHECKING:
    from sofagent_tui.core.env.hosts import Host
    from sofagent_tui.tui.app import Panel


def start(panel: Panel) -> None:
    services, nodes, inboxes = panel.services, panel.nodes, inboxes_of(panel)

    def read() -> dict[str, Host] | None:
        try:
            settings = services.settings()
        except EXPECTED:
            return None  # The links stay as they are. The status line says that the settings are broken.
        if settings.data.get("hosts") is None:
            return {}
        import sofagent_tui.core.remote.node  # noqa: F401  It is slow, so not for the key thread.
        from sofagent_tui.core.env.hosts import read_hosts

        return read_hosts(settings)

    def show_count() -> None:
        states = nodes.states.values()
        down, halted = sum(state.down for state in states), len(inboxes.halted_hosts)
        parts = (
            Span(
                say("{n} {n:host|hosts}", n=len(states)), "" if any(state.up for state in states) else "dim"
            ),
            Span(say("{n} down", n=down), "bad") if down else "",
            Span(say("{n} halted", n=halted), "bad bold") if halted else "",
        )
        panel.set_status("hosts", joined(parts, " ") if states else "")

    inboxes.listen(lambda _inbox: show_count())
    nodes.on_states(show_count)
    nodes.on_states(lambda: rounds_of(panel).look())
    panel.live.follow(when_changed(lambda: stamp(services.home.settings), read), nodes.connect, gap=1, tick=5)
