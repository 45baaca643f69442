"""Packs the checkpoints' objects, and forgets checkpoints by their age and by the size of all together."""

import contextlib
import fcntl
import glob
import os
import shutil
import time

from sofagent_tui.core.checkpoints import records
from sofagent_tui.core.checkpoints.shadow import FOLDER, Shadow, folder_of, opened
from sofagent_tui.core.env.git import TIMEOUT
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.files.jsonfile import read_object
from sofagent_tui.core.files.reading import read_bytes
from sofagent_tui.core.files.writing import descriptor_of, write_atomic
from sofagent_tui.core.store import Store

_REPACK = "-c", "pack.threads=1", "-c", "pack.windowMemory=64m", "repack", "-a", "-d", "-q"
_FINISH_WITHIN = 86400
"""Seconds for which a first checkpoint that ran out of time may still be finished."""


def prune(store: Store, before: float, most_bytes: float) -> int:
    """Packs, and prunes by age and then by size. Returns how many checkpoints were forgotten.

    The newest checkpoint outlives the limit on size.
    """
    with descriptor_of(store.home.make(FOLDER)) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        every, used = records.oldest_first(store), set(_in_use(store))
        kept = [seq for seq, at in every if at >= before]
        records.forget(store, [seq for seq, at in every if at < before])
        _shrink(store, used)
        while len(kept) > 1 and size_of(store.home) > most_bytes:
            count = max(1, len(kept) // 3)
            records.forget(store, kept[:count])
            del kept[:count]
            _shrink(store, used)
    return len(every) - len(kept)


def size_of(home: Home) -> int:
    """How much of the disk the checkpoints take, in bytes."""
    total = 0
    for folder, _inner, names in os.walk(home.path(FOLDER)):
        for name in ".", *names:
            with contextlib.suppress(OSError):
                total += os.lstat(os.path.join(folder, name)).st_blocks * 512
    return total


def _in_use(store: Store) -> dict[str, str]:
    """By the folder of its repository, each workspace that has a checkpoint."""
    return {folder_of(store.home, each): each for each in records.workspaces(store)}


def _shrink(store: Store, once_used: set[str]) -> None:
    """Leaves in each repository just what its checkpoints need."""
    in_use = _in_use(store)
    for head in glob.glob("*/HEAD", root_dir=store.home.path(FOLDER)):
        folder = store.home.path(FOLDER, os.path.dirname(head))
        if folder in in_use:
            _pack(store, folder, in_use[folder])
        elif folder in once_used or os.path.getmtime(folder) < time.time() - _FINISH_WITHIN:
            _clear(store, folder)


def _pack(store: Store, folder: str, workspace: str) -> None:
    """Packs without the lock, for which agents wait. Dropping objects needs it, but is quick after that."""
    with opened(folder, folder) as shadow:
        unchanged = _write_refs(store, shadow, workspace)
    # Only we pack, and one at a time, so a kill has left these.
    for draft in glob.glob("objects/pack/.tmp-*", root_dir=folder):
        os.unlink(os.path.join(folder, draft))
    if glob.glob("objects/??/*", root_dir=folder):
        Shadow(folder, folder, time.monotonic() + TIMEOUT).git(*_REPACK, "--keep-unreachable")
    elif unchanged:
        return
    with opened(folder, folder) as shadow:
        _write_refs(store, shadow, workspace)
        shadow.git(*_REPACK)
        shadow.git("prune", "--expire=now")


def _write_refs(store: Store, shadow: Shadow, workspace: str) -> bool:
    """Tells git which objects are needed, beside those of the index. Returns whether it knew already."""
    every = records.of_workspace(store, workspace)
    needed = {name for each in every for name in (each.files.tree, each.files.modes)}
    if os.path.exists(state := os.path.join(shadow.folder, "state.json")):
        needed.add(read_object(state, 1 << 30)["modes_blob"])
    # Somebody may have deleted our folder, to make room.
    if lost := shadow.missing(filter(None, needed)):
        records.forget(store, [each.seq for each in every if each.files.tree in lost])
    refs = "".join(f"{name} refs/kept/{name}\n" for name in sorted(needed - lost) if name).encode()
    if (
        os.path.exists(file := os.path.join(shadow.folder, "packed-refs"))
        and read_bytes(file, 1 << 30) == refs
    ):
        return True
    write_atomic(file, refs, 0o600)
    return False


def _clear(store: Store, folder: str) -> None:
    """Empties a repository that has no checkpoint. Its folder stays, as others may wait for its lock."""
    with opened(folder, folder):
        if folder in _in_use(store):
            return
        for name in "index", "state.json", "packed-refs", "HEAD":
            with contextlib.suppress(FileNotFoundError):
                os.unlink(os.path.join(folder, name))
        shutil.rmtree(os.path.join(folder, "objects"))
