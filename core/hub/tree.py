"""A folder's contents as one value: read within limits, compared, written and removed."""

from __future__ import annotations

import hashlib
import os
import stat
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.files import MB
from sofagent_tui.core.files.reading import read_bytes

FILE, PROGRAM, FOLDER = stat.S_IFREG | 0o644, stat.S_IFREG | 0o755, stat.S_IFDIR | 0o755


class TreeItem(NamedTuple):
    """A file, link or folder."""

    mode: int
    data: bytes = b""
    """A file's bytes, or what a link points to."""

    @property
    def hash(self) -> str:
        return hashlib.sha256(self.data).hexdigest()


Tree = dict[str, TreeItem]
"""By path from the folder, with `/` between names. The folder itself is `.`."""


class Limits(NamedTuple):
    entries: int
    size: int


def files_of(tree: Mapping[str, TreeItem] | None) -> Tree:
    """The tree without its folders."""
    return {path: entry for path, entry in (tree or {}).items() if not stat.S_ISDIR(entry.mode)}


def alike(one: TreeItem | None, other: TreeItem | None) -> bool:
    """Whether both have the same content and kind. Permissions are not compared."""
    if one is None or other is None:
        return one is other
    return one.data == other.data and stat.S_IFMT(one.mode) == stat.S_IFMT(other.mode)


def differing(one: Mapping[str, TreeItem] | None, other: Mapping[str, TreeItem] | None) -> list[str]:
    """The paths of the files that differ between two trees."""
    old, new = files_of(one), files_of(other)
    return [path for path in sorted({*old, *new}) if not alike(old.get(path), new.get(path))]


def read_tree(folder: Path, limits: Limits, skip: tuple[str, ...] = ()) -> Tree:
    """Reads all that is in `folder`. Follows no link. Sizes are added up before anything is read."""
    modes, size, waiting = {".": os.stat(folder).st_mode}, 0, [""]
    while waiting:
        with os.scandir(folder / (prefix := waiting.pop())) as items:
            for item in (item for item in items if item.name not in skip):
                status = item.stat(follow_symlinks=False)
                modes[prefix + item.name] = status.st_mode
                if stat.S_ISDIR(status.st_mode):
                    waiting.append(f"{prefix}{item.name}/")
                else:
                    size += status.st_size
                if status.st_size > limits.size:
                    raise FileError(
                        item.path, say("larger than the limit of {size} MB", size=limits.size // MB)
                    )
                if len(modes) - 1 > limits.entries or size > limits.size:
                    raise too_large(folder, limits)
    return {
        path: TreeItem(mode, _content(folder / path, mode, limits)) for path, mode in sorted(modes.items())
    }


def too_large(folder: object, limits: Limits) -> FileError:
    message = say(
        "larger than the limit of {size} MB or {n:,} files and folders",
        size=limits.size // MB,
        n=limits.entries,
    )
    return FileError(folder, message)


def _content(path: Path, mode: int, limits: Limits) -> bytes:
    if stat.S_ISDIR(mode):
        return b""
    return os.fsencode(os.readlink(path)) if stat.S_ISLNK(mode) else read_bytes(path, limits.size)


def write_tree(folder: Path, tree: Mapping[str, TreeItem]) -> None:
    """Makes `folder`, which must not exist, and has it on disk before it returns."""
    folder.mkdir()
    # Links come last, so that nothing can be written through one.
    for path, entry in sorted(tree.items(), key=lambda item: stat.S_ISLNK(item[1].mode)):
        target = folder / path
        (target if stat.S_ISDIR(entry.mode) else target.parent).mkdir(parents=True, exist_ok=True)
        if stat.S_ISLNK(entry.mode):
            os.symlink(entry.data, target)
        elif stat.S_ISREG(entry.mode):
            with open(target, "xb") as file:
                os.fchmod(file.fileno(), stat.S_IMODE(entry.mode))
                file.write(entry.data)
                file.flush()
                os.fsync(file.fileno())
    for path, entry in sorted(tree.items(), reverse=True):
        if stat.S_ISDIR(entry.mode):
            os.chmod(folder / path, stat.S_IMODE(entry.mode))


def remove_tree(folder: Path) -> None:
    """Removes a folder of our own making if it is there, even with read-only folders in it."""
    if folder.is_symlink() or not folder.is_dir():
        return folder.unlink(missing_ok=True)
    folder.chmod(0o700)
    for path in list(folder.iterdir()):
        remove_tree(path)
    folder.rmdir()
