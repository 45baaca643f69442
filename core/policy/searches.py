"""What a search of a whole folder would come upon."""

from __future__ import annotations

import os
from collections.abc import Callable
from fnmatch import fnmatchcase

from sofagent_tui.core.policy.ignore_files import IGNORE_FILES, Ignores
from sofagent_tui.core.policy.parts import FileFilter, Touch

MAX_ENTRIES = 200_000


class TooMany(Exception):
    """The folder holds more than can be looked through while an agent waits."""


def found_by(search: Touch, root: str, matters: Callable[[str, str], bool]) -> list[Touch]:
    """The files that `search` would read and whose path and name matter, and the links that it would follow.

    `root` is the highest folder whose ignore files count.
    """
    file_filter, ignores, folder = search.file_filter, Ignores(), root
    if heeds_ignores := not file_filter.ignored or not file_filter.hidden:
        for name in filter(None, search.path[len(root) :].split("/")):
            ignores = Ignores() if os.path.lexists(os.path.join(folder, ".git")) else ignores
            ignores, folder = ignores.below(folder), os.path.join(folder, name)
        # A tool that is told to search an ignored folder does search it.
        if ignores.verdict(search.path + "/"):
            ignores = Ignores()
    found, waiting, seen, count = [], [(search.path, ignores)], {search.path}, 0
    while waiting:
        folder, ignores = waiting.pop()
        try:
            entries = list(os.scandir(folder))
        except OSError:
            continue
        if (count := count + len(entries)) > MAX_ENTRIES:
            raise TooMany
        if heeds_ignores:
            names = [entry.name for entry in entries if entry.name in (".git", *IGNORE_FILES)]
            # Ignore files do not reach into another repository.
            ignores = (Ignores() if ".git" in names else ignores).below(folder, set(names) - {".git"})
        for entry in entries:
            if entry.is_symlink():
                if file_filter.links:
                    target = os.path.realpath(entry.path)
                    found.append(Touch("read", target, entry.path))
                    if target not in seen and target.startswith(root + "/"):
                        seen.add(target)
                        waiting.append((target, ignores))
            elif entry.is_dir():
                if _enters(entry, file_filter, ignores):
                    waiting.append((entry.path, ignores))
            elif matters(entry.path, entry.name) and _reads(entry, file_filter, ignores):
                found.append(Touch("find", entry.path, entry.path))
    return sorted(found)


def reaches(search: Touch, place: str) -> bool:
    """Whether a search may read a file below its folder, or any file in a folder there."""
    file_filter, is_folder = search.file_filter, os.path.isdir(place)
    names = place.split("/")[search.path.rstrip("/").count("/") + 1 :]
    if any(_left_out(name, None, file_filter) and not _chosen(name, file_filter) for name in names):
        return False
    if not file_filter.only:
        return True
    files = (name for _folder, _below, held in os.walk(place) for name in held) if is_folder else names[-1:]
    return any(_chosen(name, file_filter) for name in files)


def _enters(entry: os.DirEntry[str], file_filter: FileFilter, ignores: Ignores) -> bool:
    name = entry.name
    if name == ".git" or any(
        fnmatchcase(name + "/", each) for each in file_filter.skipped if each.endswith("/")
    ):
        return False
    return _chosen(name, file_filter) or not _left_out(name, ignores.verdict(entry.path + "/"), file_filter)


def _reads(entry: os.DirEntry[str], file_filter: FileFilter, ignores: Ignores) -> bool:
    name = entry.name
    if file_filter.only:
        return _chosen(name, file_filter)
    if any(fnmatchcase(name, pattern) for pattern in file_filter.skipped):
        return False
    return not _left_out(name, ignores.verdict(entry.path), file_filter)


def _left_out(name: str, ignored: bool | None, file_filter: FileFilter) -> bool:
    """Whether a search skips a name as hidden or ignored. An exception in an ignore file overrides both."""
    if ignored is False:
        return False
    return name[0] == "." and not file_filter.hidden or bool(ignored) and not file_filter.ignored


def _chosen(name: str, file_filter: FileFilter) -> bool:
    return any(_may_match(name, pattern) for pattern in file_filter.only)


def _may_match(name: str, pattern: str) -> bool:
    """Programs differ over case, escapes and classes, so in doubt it does."""
    before, brace, rest = pattern.partition("{")
    if brace:
        choices, _brace, after = rest.partition("}")
        plain = "{" not in choices and pattern.count("{") < 4
        return not plain or any(_may_match(name, before + each + after) for each in choices.split(","))
    last = os.path.basename(pattern.rstrip("/")).lower()
    return "\\" in pattern or "[" in pattern or fnmatchcase(name.lower(), last)
