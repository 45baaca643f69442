"""What OpenCode loads: one file of the user's, the project's files of one name, and its `instructions`."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterator
from pathlib import Path

from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.vendors.installing.document import Document
from sofagent_tui.core.vendors.instructions import Load, down_to, existing
from sofagent_tui.core.vendors.opencode.installer import OpenCode
from sofagent_tui.core.vendors.opencode.settings import settings_files

_WITHOUT_CLAUDE = ("OPENCODE_DISABLE_CLAUDE_CODE", "OPENCODE_DISABLE_CLAUDE_CODE_PROMPT")


def loads(places: Places) -> Iterator[Load]:
    opencode, folders = OpenCode(places), down_to(places.repo, [".git"])[::-1]
    without_claude = any(os.environ.get(name, "").lower() in ("1", "true") for name in _WITHOUT_CLAUDE)
    names = [name for name in opencode.vendor.instructions if not (without_claude and name == "CLAUDE.md")]
    own = (opencode.moved("OPENCODE_CONFIG_DIR") or opencode.folder) / "AGENTS.md"
    yield from existing([own if own.exists() or without_claude else places.user_home / ".claude/CLAUDE.md"])
    for name in names:
        if found := list(existing(folder / name for folder in folders)):
            yield from found
            break
    for file in settings_files(opencode):
        patterns = Document(file).get("instructions")
        for pattern in patterns if isinstance(patterns, list) else ():
            if isinstance(pattern, str) and not pattern.startswith(("http://", "https://")):
                yield from existing(_matches(pattern, folders, places.user_home))


def _matches(pattern: str, folders: list[Path], home: Path) -> list[Path]:
    """In a path from the root or the home, only the last name may be a pattern."""
    if pattern.startswith(("/", "~/")):
        whole = home / pattern.removeprefix("~/")
        folders, pattern = [whole.parent], whole.name
    return [
        folder / name
        for folder in folders
        for name in sorted(glob.glob(pattern, root_dir=folder, recursive=True, include_hidden=True))
    ]
