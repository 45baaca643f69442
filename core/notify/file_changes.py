"""Turns changes to the files that steer agents into notices, with no daemon.

The store remembers each file's digest, so a change made while nobody looked is noticed at the next look.
"""

from __future__ import annotations

import hashlib
import os
from pathlib import Path

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, cause
from sofagent_tui.core.files.reading import open_regular
from sofagent_tui.core.store import storable
from sofagent_tui.core.store.notices import NoticeLevel, add_notice
from sofagent_tui.core.store.own_writes import is_own_change
from sofagent_tui.core.store.services import Services

_MISSING, _UNREADABLE = "", "unreadable"


def watched_files(services: Services) -> list[Path]:
    places = services.places
    folders = [*(folder.path for folder in places.candidates()), places.repo / ".sofagent"]
    memory = [folder / name for folder in folders for name in ("think.md", "fde.md")]
    return list(dict.fromkeys([*memory, *places.sofagent_configs(), Path(services.home.settings)]))


def notice_changes(services: Services) -> None:
    """The first look at a file only remembers it. Our own writes to the settings raise no notice."""
    if services.read_only:
        return
    for path in watched_files(services):
        key = storable(str(path))
        known = "SELECT digest FROM watched_files WHERE path = ?"
        if services.store.value(known, (key,)) == _look(path)[0]:
            continue
        # Looked at again under the lock, or two panels could each announce it, or announce it backwards.
        with services.store.writing(durable=False) as db:
            before, (digest, changed_at, fault) = services.store.value(known, (key,)), _look(path)
            db.execute("INSERT OR REPLACE INTO watched_files (path, digest) VALUES (?, ?)", (key, digest))
            is_ours = path == Path(services.home.settings) and is_own_change(services.store, before, digest)
            if before not in (None, digest) and not is_ours:
                text, now = _what_happened(str(path), before, digest, fault), services.clock()
                level: NoticeLevel = "warn" if fault or path.name == "config.yml" else "info"
                add_notice(services.store, min(changed_at or now, now), level, "files", text)


def _look(path: Path) -> tuple[str, float | None, str]:
    try:
        with open(open_regular(path), "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest(), os.fstat(file.fileno()).st_mtime, ""
    except (FileNotFoundError, NotADirectoryError):
        return _MISSING, None, ""
    except EXPECTED as error:
        return _UNREADABLE, None, cause(error)


def _what_happened(path: str, before: str, digest: str, fault: str) -> str:
    name, folder = os.path.basename(path), os.path.dirname(path)
    if digest == _MISSING:
        return say("{name} was deleted from {folder}", name=name, folder=folder)
    if before == _MISSING and not fault:
        return say("{name} was created in {folder}", name=name, folder=folder)
    return fault or say("{name} changed in {folder}", name=name, folder=folder)
