"""Runs the panel in a real terminal."""

from __future__ import annotations

import os

from sofagent_tui.core.i18n import say
from sofagent_tui.core.services import Services


def run_panel(services: Services, pane: str | None, theme: str | None, demo: bool = False) -> int:
    # With the Kitty keyboard protocol on, some terminals deliver no text from a Chinese input method.
    os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")
    from sofagent_tui.tui.app import Panel
    from sofagent_tui.widgets.text import Span

    panel = Panel(services, pane, theme)
    if demo:
        panel.set_status("demo", Span(say("DEMO"), "warn bold reverse"))
    panel.run()
    return panel.return_code or 0
