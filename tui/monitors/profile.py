"""Names the profile in the status line."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sofagent_tui.tui.live import if_different
from sofagent_tui.widgets.text import Span

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel


def start(panel: Panel) -> None:
    def show(profile: str) -> None:
        panel.set_status("profile", Span(profile, "warn" if profile == "watch" else "") if profile else "")

    panel.live.follow(if_different(panel.node.profile), show, gap=1, tick=5)
