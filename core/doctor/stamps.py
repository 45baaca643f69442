"""Cheap ways to tell that something has changed, and the walk through a folder that they need."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from sofagent_tui.core.audit.reports.latest import reports_stamp
from sofagent_tui.core.files import AnyPath
from sofagent_tui.core.files.reading import stamp
from sofagent_tui.core.sofagent.history_files import data_key_file, history_files
from sofagent_tui.core.store.services import Services

MOST_WALKED = 20_000
_SKIPPED = (".git", ".git-shadow", "node_modules")
_last_audits: dict[object, object] = {}


def walk(folders: Iterable[AnyPath], failed: Callable[[OSError], object] | None = None) -> Iterator[str]:
    """Every file and folder below these, up to the limit. A link to a folder is not followed."""

    def paths() -> Iterator[str]:
        for folder in folders:
            for parent, inner, names in os.walk(folder, onerror=failed):
                inner[:] = sorted(name for name in inner if name not in _SKIPPED)
                yield from (os.path.join(parent, name) for name in (*sorted(names), *inner))

    return islice(paths(), MOST_WALKED)


def stamps(paths: Iterable[AnyPath]) -> int:
    return hash(tuple((path, stamp(path)) for path in paths))


def store_files(services: Services) -> list[str]:
    return [services.store.path, f"{services.store.path}-wal"]


def store_stamp(services: Services) -> object:
    # Without the time of the last change of owner, which SQLite renews whenever root opens the store.
    return tuple(found and found[:3] for found in map(stamp, store_files(services)))


def audits_stamp(services: Services) -> object:
    """Opens the store only if it has changed: opening can be a file event, which would bring us back here."""
    places = services.places
    files = (
        services.store.path,
        store_stamp(services),
        stamps([*history_files(places), data_key_file(places)]),
    )
    if (known := _last_audits.get(files)) is None:
        _last_audits.clear()
        known = _last_audits[files] = reports_stamp(services)
    return known
