"""Says in the status line how the daemon stands, and turns each change into a notice."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.notify.daemon_changes import follow_daemons
from sofagent_tui.core.sofagent.daemon import Daemon, foremost
from sofagent_tui.widgets.text import Line, Span

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel


def start(panel: Panel) -> None:
    panel.set_status("daemon", "")
    panel.desk.live.share(
        follow_daemons, lambda found: panel.set_status("daemon", _status(found)), gap=0.5, tick=3
    )


def _status(found: list[Daemon]) -> Line:
    if not (daemon := foremost(found)):
        return ""
    return {
        "up": Span(say("daemon up"), "ok"),
        "degraded": Span(say("daemon degraded"), "warn"),
        "stale": Span(say("daemon silent"), "warn"),
        "stopped": Span(say("daemon stopped"), "dim"),
        "dead": Span(say("daemon dead"), "bad bold"),
        "unknown": Span(say("daemon unknown"), "warn"),
    }[daemon.state]
