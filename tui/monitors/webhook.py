"""Posts to the operator's webhook, if one is set."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from sofagent_tui.core.notify import URL_VARIABLE

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel


def start(panel: Panel) -> None:
    if os.environ.get(URL_VARIABLE) and not panel.services.read_only:
        from sofagent_tui.core.notify.watching import Watch

        watched = set()

        def watch_project() -> None:
            """A project stays watched when the panel leaves it."""
            if (places := panel.services.places) not in watched:
                watched.add(places)
                panel.live.follow(Watch(panel.services).look, lambda _nothing: None, gap=1.0)

        panel.desks.in_every_project(watch_project)
