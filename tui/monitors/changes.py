"""Notices changes to `think.md`, `fde.md` and `config.yml`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sofagent_tui.core.files.reading import stamp
from sofagent_tui.core.files.watch import when_changed
from sofagent_tui.core.notify.file_changes import notice_changes, watched_files

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel


def start(panel: Panel) -> None:
    services = panel.services
    files = watched_files(services)
    poll = when_changed(lambda: [stamp(file) for file in files], lambda: notice_changes(services))
    panel.desk.live.follow(poll, lambda nothing: None, gap=1, tick=5)
