"""Forgets checkpoints that are too old, or the oldest while all together are too large."""

import contextlib
import os
import shutil

from sofagent_tui.core.checkpoints import records
from sofagent_tui.core.checkpoints.shadow import FOLDER, opened
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.store import Store


def prune(store: Store, before: float, most_bytes: float, seconds: float) -> None:
    """Prunes by age, then by size.

    The newest checkpoint outlives the limit on size. `seconds` is for each step.
    """
    every = records.ages(store)
    _forget(store, [each for each in every if each[1] < before], seconds)
    every = [each for each in every if each[1] >= before]
    while len(every) > 1 and size_of(store.home) > most_bytes:
        count = max(1, len(every) // 3)
        _forget(store, every[:count], seconds)
        del every[:count]


def size_of(home: Home) -> int:
    """How much of the disk the checkpoints take, in bytes."""
    total = 0
    for folder, _inner, names in os.walk(home.path(FOLDER)):
        for name in names:
            with contextlib.suppress(OSError):
                total += os.lstat(os.path.join(folder, name)).st_blocks * 512
    return total


def _forget(store: Store, chosen: list[tuple[int, float, str, str]], seconds: float) -> None:
    for workspace in dict.fromkeys(each[2] for each in chosen):
        with opened(store.home, workspace, seconds) as shadow:
            records.forget(store, [each[0] for each in chosen if each[2] == workspace])
            if trees := records.trees_of(store, workspace):
                shadow.git("prune", "--expire=now", *trees)
                continue
            # The folder itself stays, as other processes may be waiting for its lock.
            for name in "HEAD", "index", "state.json":
                with contextlib.suppress(FileNotFoundError):
                    os.unlink(os.path.join(shadow.folder, name))
            shutil.rmtree(os.path.join(shadow.folder, "objects"))
