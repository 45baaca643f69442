"""What a pane or a command is handed, and passes on to the core."""

from __future__ import annotations

import time
from dataclasses import dataclass

from sofagent_tui.core.base.times import Clock
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.env.settings import Section, load_settings
from sofagent_tui.core.store import Store


@dataclass(frozen=True)
class Services:
    places: Places
    store: Store
    clock: Clock = time.time

    @property
    def home(self) -> Home:
        return self.store.home

    @property
    def read_only(self) -> bool:
        return self.store.read_only

    def require_writable(self) -> None:
        """Every function that changes a file, cache included, asks this first."""
        self.store.require_writable()

    def settings(self) -> Section:
        """The settings as the file has them now. Raises an error that names the line if it is broken."""
        return load_settings(self.home)
