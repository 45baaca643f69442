"""Loads the code of every pane and dialog in the background, so that no key has to wait for an import."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel

_PACKAGES = "sofagent_tui.tui.panes", "sofagent_tui.tui.dialogs"
_ALSO = "tui.trail", "widgets.dimming", "widgets.markdown", "core.think.standing"
"""What else a key would import."""
_LONGEST_WAIT_SECONDS = 1.0


def start(panel: Panel, loaded: Callable[[], None]) -> None:
    """Begins once the first polls are on screen, as it would slow them, or after a second."""

    def run() -> None:
        latest = time.monotonic() + _LONGEST_WAIT_SECONDS
        while not panel.live.caught_up and time.monotonic() < latest:
            time.sleep(0.02)
        load_screens(panel.keyboard.give_way)
        loaded()

    threading.Thread(target=run, name="preloading", daemon=True).start()


def load_screens(give_way: Callable[[], None]) -> None:
    import pkgutil

    for package in _PACKAGES:
        for module in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
            give_way()
            import_module(module.name)
    for name in _ALSO:
        import_module(f"sofagent_tui.{name}")
