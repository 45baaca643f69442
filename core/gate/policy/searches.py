"""What a search of a whole folder would come upon."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase

from sofagent_tui.core.files import MB, read_bytes
from sofagent_tui.core.gate.policy.parts import Sieve, Touch
from sofagent_tui.core.problems import EXPECTED

MAX_ENTRIES = 200_000
_IGNORE_FILES = (".gitignore", ".ignore", ".rgignore")


class TooMany(Exception):
    """The folder holds more than can be looked through while an agent waits."""


def _ignore_lines(data: bytes) -> list[str]:
    """Only what every searching tool would heed. None reads UTF-16, and ripgrep stops at a line that is not
    UTF-8. An exception counts wherever it stands."""
    lines = [line.removesuffix("\r") for line in data.decode(errors="replace").split("\n")]
    end = next((n for n, line in enumerate(lines) if "\ufffd" in line or "\0" in line), len(lines))
    bare = (line.removeprefix("\ufeff") for line in lines)
    return [*lines[:end], *(line for line in bare if line.startswith("!"))]


class _Ignores:
    """The ignore files above a folder. pathspec takes longer to import than the whole hook may, so this reads
    only what is plain, and errs towards "not ignored", which at worst parks a search."""

    def __init__(self) -> None:
        self.names: set[str] = set()
        self.paths: set[str] = set()
        self.patterns: list[str] = []
        self.exceptions: list[str] = []

    def below(self, folder: str, present: Iterable[str] = _IGNORE_FILES) -> _Ignores:
        lines: list[str] = []
        for name in present:
            try:
                lines += _ignore_lines(read_bytes(os.path.join(folder, name), MB))
            except EXPECTED:
                continue
        if not lines:
            return self
        more = _Ignores()
        more.names, more.paths = set(self.names), set(self.paths)
        more.patterns, more.exceptions = list(self.patterns), list(self.exceptions)
        for line in (line.rstrip(" ").removeprefix("**/") for line in lines):
            if line.startswith("!"):
                more.exceptions.append(os.path.basename(line[1:].rstrip("/")))
            elif not line or line[0] == "#" or "\\" in line or "[" in line:
                continue
            elif "/" in line[:-1]:
                more.paths.add(os.path.join(folder, line.lstrip("/")))
            elif "*" in line or "?" in line:
                more.patterns.append(line)
            else:
                more.names.add(line)
        return more

    def excepts(self, name: str) -> bool:
        return any(_may_match(name, pattern) for pattern in self.exceptions)

    def has_folder(self, entry: os.DirEntry[str]) -> bool:
        named = {entry.name, entry.name + "/"} & self.names or {entry.path, entry.path + "/"} & self.paths
        return bool(named) and not self.excepts(entry.name)

    def has_file(self, entry: os.DirEntry[str]) -> bool:
        named = entry.name in self.names or entry.path in self.paths
        return named or any(fnmatchcase(entry.name, pattern) for pattern in self.patterns)


def found_by(search: Touch, root: str, matters: Callable[[str, str], bool]) -> list[Touch]:
    """The files that `search` would read and whose path and name matter, and the links that it would follow.

    `root` is the highest folder whose ignore files count.
    """
    sieve, ignores, folder = search.sieve, _Ignores(), root
    if not sieve.ignored or not sieve.hidden:
        for name in filter(None, search.path[len(root) :].split("/")):
            ignores = _Ignores() if os.path.lexists(os.path.join(folder, ".git")) else ignores
            ignores, folder = ignores.below(folder), os.path.join(folder, name)
    found, waiting, seen, count = [], [(search.path, ignores)], {search.path}, 0
    while waiting:
        folder, ignores = waiting.pop()
        try:
            entries = list(os.scandir(folder))
        except OSError:
            continue
        if (count := count + len(entries)) > MAX_ENTRIES:
            raise TooMany
        names = [entry.name for entry in entries if entry.name in (".git", *_IGNORE_FILES)]
        # Ignore files do not reach into another repository.
        ignores = (_Ignores() if ".git" in names else ignores).below(folder, set(names) - {".git"})
        for entry in entries:
            if entry.is_symlink():
                if sieve.links:
                    target = os.path.realpath(entry.path)
                    found.append(Touch("read", target, entry.path))
                    if target not in seen and target.startswith(root + "/"):
                        seen.add(target)
                        waiting.append((target, ignores))
            elif entry.is_dir():
                if _enters(entry, sieve, ignores):
                    waiting.append((entry.path, ignores))
            elif matters(entry.path, entry.name) and _reads(entry, sieve, ignores):
                found.append(Touch("find", entry.path, entry.path))
    return sorted(found)


def _enters(entry: os.DirEntry[str], sieve: Sieve, ignores: _Ignores) -> bool:
    name = entry.name
    if name == ".git" or any(fnmatchcase(name + "/", each) for each in sieve.skipped if each.endswith("/")):
        return False
    if not (name[0] == "." and not sieve.hidden or not sieve.ignored and ignores.has_folder(entry)):
        return True
    return _chosen(name, sieve) or ignores.excepts(name)


def _reads(entry: os.DirEntry[str], sieve: Sieve, ignores: _Ignores) -> bool:
    name = entry.name
    if sieve.only:
        return _chosen(name, sieve)
    if any(fnmatchcase(name, pattern) for pattern in sieve.skipped):
        return False
    left_out = name[0] == "." and not sieve.hidden or not sieve.ignored and ignores.has_file(entry)
    return not left_out or ignores.excepts(name)


def _chosen(name: str, sieve: Sieve) -> bool:
    return any(_may_match(name, pattern) for pattern in sieve.only)


def _may_match(name: str, pattern: str) -> bool:
    """Programs differ over case, escapes and classes, so in doubt it does."""
    before, brace, rest = pattern.partition("{")
    if brace:
        choices, _brace, after = rest.partition("}")
        plain = "{" not in choices and pattern.count("{") < 4
        return not plain or any(_may_match(name, before + each + after) for each in choices.split(","))
    last = os.path.basename(pattern.rstrip("/")).lower()
    return "\\" in pattern or "[" in pattern or fnmatchcase(name.lower(), last)
