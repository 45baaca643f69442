"""Looking through folders, without opening a file."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from sofagent_tui.core.files import AnyPath, stamp
from sofagent_tui.core.services import Services

MOST_WALKED = 20_000
_SKIPPED = (".git", ".git-shadow", "node_modules")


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
