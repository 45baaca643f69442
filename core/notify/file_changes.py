"""Turns changes to the files that steer agents into notices, with no daemon.

The store remembers each file's digest, so a change made while nobody looked is noticed at the next look.
Of an instruction file it also remembers the text, masked, so that the notice has a diff.
"""

from __future__ import annotations

import difflib
import hashlib
import json
import os
from pathlib import Path
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.personal import mask_private
from sofagent_tui.core.base.problems import EXPECTED, cause
from sofagent_tui.core.files.encoding import to_text
from sofagent_tui.core.files.reading import open_regular
from sofagent_tui.core.notify.instruction_files import last_writer, sofagent_files, vendor_files
from sofagent_tui.core.sessions.names import name_of
from sofagent_tui.core.store import storable
from sofagent_tui.core.store.facts import read_fact, set_fact
from sofagent_tui.core.store.notices import NoticeLevel, add_notice
from sofagent_tui.core.store.own_writes import is_own_change
from sofagent_tui.core.store.services import Services

_MISSING, _UNREADABLE = "", "unreadable"
_MOST_COMPARED, _LONGEST_DIFF = 128 * 1024, 20_000


class _Sight(NamedTuple):
    digest: str
    changed_at: float | None = None
    fault: str = ""
    data: bytes | None = None
    """None for a file that is too large to compare, or cannot be read."""


def watched_files(services: Services) -> list[Path]:
    places = services.places
    return list(
        dict.fromkeys([*sofagent_files(places), *vendor_files(places)[0], *_settings_files(services)])
    )


def _settings_files(services: Services) -> list[Path]:
    return [*services.places.sofagent_configs(), Path(services.home.settings)]


def notice_changes(services: Services) -> None:
    """Stores a notice for each file that has changed. The first look at a repository only remembers.

    Our own writes to the settings and to think.md raise no notice.
    """
    if services.read_only:
        return
    fact = storable(f"instruction files of {services.places.repo}")
    listed = read_fact(services.store, fact)
    known = [Path(name) for name in json.loads(listed or "[]")]
    loaded = {os.path.realpath(path): path for path in vendor_files(services.places)[0]}.values()
    deleted = [path for path in known if not os.path.exists(path)]
    for path in dict.fromkeys([*sofagent_files(services.places), *loaded, *deleted]):
        _notice(services, path, compare=True, is_new=listed is not None and path in loaded)
    for path in _settings_files(services):
        _notice(services, path, compare=False, is_new=False)
    if (names := json.dumps([str(path) for path in loaded])) != listed:
        set_fact(services.store, fact, names, durable=False)


def _notice(services: Services, path: Path, compare: bool, is_new: bool) -> None:
    """Looks at one file. With `is_new`, it is news even if the store has never seen it."""
    store, key = services.store, storable(str(path))
    query = "SELECT digest, text FROM watched_files WHERE path = ?"
    before, old = next(iter(store.rows(query, (key,))), (None, "" if is_new else None))
    sight = _look(path)
    has_text = compare and sight.data is not None
    if before == sight.digest and (old is not None or not has_text):
        return
    new = "\n".join(mask_private(to_text(sight.data or b"").text).splitlines()) if has_text else None
    diff = None if old is None or new is None else _diff(old, storable(new))
    writer = last_writer(store, path, sight.changed_at) if sight.changed_at else None
    with store.writing(durable=False) as db:
        # Another panel may have seen it meanwhile. Then it must not be announced twice, or backwards.
        if store.value(query, (key,)) != before:
            return
        values = key, sight.digest, new and storable(new)
        db.execute("INSERT OR REPLACE INTO watched_files (path, digest, text) VALUES (?, ?, ?)", values)
        is_ours = is_own_change(
            store, before, sight.digest, None if path == Path(services.home.settings) else path
        )
        if before != sight.digest and (is_new or before is not None) and not is_ours:
            text, now = _what_happened(path, before, sight), services.clock()
            if writer:
                text = say("{change}, by {session}", change=text, session=name_of(*writer))
            level: NoticeLevel = "warn" if sight.fault or path.name == "config.yml" else "info"
            add_notice(store, min(sight.changed_at or now, now), level, "files", text, diff=diff)


def _look(path: Path) -> _Sight:
    try:
        with open(open_regular(path), "rb") as file:
            start = file.read(_MOST_COMPARED + 1)
            digest = hashlib.file_digest(file, lambda: hashlib.sha256(start)).hexdigest()
            data = start if len(start) <= _MOST_COMPARED else None
            return _Sight(digest, os.fstat(file.fileno()).st_mtime, data=data)
    except (FileNotFoundError, NotADirectoryError):
        return _Sight(_MISSING, data=b"")
    except EXPECTED as error:
        return _Sight(_UNREADABLE, fault=cause(error))


def _diff(old: str, new: str) -> str | None:
    # Its first two lines would name the files.
    diff = "\n".join([*difflib.unified_diff(old.splitlines(), new.splitlines(), lineterm="")][2:])
    return diff[:_LONGEST_DIFF] + "\n…" if len(diff) > _LONGEST_DIFF else diff or None


def _what_happened(path: Path, before: str | None, sight: _Sight) -> str:
    name, folder = path.name, str(path.parent)
    if sight.digest == _MISSING:
        return say("{name} was deleted from {folder}", name=name, folder=folder)
    if before is None and not sight.fault:
        return say("Agents now load {name} in {folder}", name=name, folder=folder)
    if before == _MISSING and not sight.fault:
        return say("{name} was created in {folder}", name=name, folder=folder)
    return sight.fault or say("{name} changed in {folder}", name=name, folder=folder)
