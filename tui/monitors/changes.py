"""Notices changes to instruction files, such as `think.md` and `CLAUDE.md`, and to settings."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sofagent_tui.core.files.reading import stamp
from sofagent_tui.core.files.watch import when_changed
from sofagent_tui.core.notify.file_changes import notice_changes, watched_files

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel


def start(panel: Panel) -> None:
    services = panel.services
    poll = when_changed(
        lambda: [(file, stamp(file)) for file in watched_files(services)], lambda: notice_changes(services)
    )
    panel.desk.live.follow(poll, lambda nothing: None, gap=1, tick=5)
