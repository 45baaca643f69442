"""Where OpenCode finds its settings when it is started at the top of this repository."""

from __future__ import annotations

from pathlib import Path

from sofagent_tui.core.vendors.installing.target import Target
from sofagent_tui.core.vendors.opencode import SETTINGS


def settings_folders(opencode: Target) -> list[Path]:
    """The folders from which it loads plugins and tools, the user's own first."""
    places, named = opencode.places, opencode.moved("OPENCODE_CONFIG_DIR")
    found = opencode.folder, places.repo / ".opencode", places.user_home / ".opencode", named
    return list(dict.fromkeys(filter(None, found)))


def settings_files(opencode: Target) -> list[Path]:
    """Each file that it would read. A later one overrides an earlier one."""
    own, *others = settings_folders(opencode)
    files = [
        *(own / name for name in ("config.json", *SETTINGS)),
        opencode.moved("OPENCODE_CONFIG"),
        *(folder / name for folder in (opencode.places.repo, *others) for name in SETTINGS),
    ]
    return [file for file in dict.fromkeys(files) if file and file.is_file()]
