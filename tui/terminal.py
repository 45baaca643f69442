"""Runs the panel in a real terminal."""

from __future__ import annotations

import os

from sofagent_tui.core.services import Services


def run_panel(services: Services, pane: str | None, theme: str | None) -> int:
    # With the Kitty keyboard protocol on, some terminals deliver no text from a Chinese input method.
    os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")
    from sofagent_tui.tui.app import Panel

    panel = Panel(services, pane, theme)
    panel.run()
    return panel.return_code or 0
