"""What a newcomer's machine has: for the first run, which says what it found and what could be connected."""

from __future__ import annotations

import os
from typing import NamedTuple

from sofagent_tui.core import connect
from sofagent_tui.core.env.locations import DataFolder, Places


class Survey(NamedTuple):
    repository: bool
    data: list[DataFolder]
    installed: list[str]
    connected: list[str]

    @property
    def unconnected(self) -> list[str]:
        return [vendor for vendor in self.installed if vendor not in self.connected]


def survey(places: Places) -> Survey:
    """Looks at files only. No agent's program is run."""
    repository = os.path.lexists(places.repo / ".git")
    return Survey(repository, places.data(), connect.installed(places), connect.connected(places))
