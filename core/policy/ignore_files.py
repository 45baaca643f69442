"""Which files a search leaves out because an ignore file names them.

Searching tools differ over which ignore file wins, so this errs towards "not ignored", which at worst parks a
search.
"""

import contextlib
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.files import MB
from sofagent_tui.core.files.reading import read_bytes

if TYPE_CHECKING:
    from pathspec import PathSpec

IGNORE_FILES = (".gitignore", ".ignore", ".rgignore")
_MOST_STARS = 6
"""Matching a pattern with more could keep an agent waiting."""


class Ignores:
    """The ignore files in force in one folder."""

    def __init__(self, files: "tuple[tuple[str, PathSpec[Any]], ...]" = ()) -> None:
        """Each of `files` is the folder in which it stands, and its patterns."""
        self._files = files

    def below(self, folder: str, names: Iterable[str] = IGNORE_FILES, as_git: bool = False) -> "Ignores":
        """These together with the ignore files that stand in `folder`. Only git skips a byte order mark."""
        files = list(self._files)
        for name in names:
            with contextlib.suppress(*EXPECTED):
                data = read_bytes(os.path.join(folder, name), MB)
                files.append((folder, _patterns(data.removeprefix(b"\xef\xbb\xbf") if as_git else data)))
        return Ignores(tuple(files))

    def verdict(self, path: str) -> bool | None:
        """True if a path is ignored, False if an exception names it, else None. A folder ends in a slash."""
        found = {spec.check_file(path[len(folder) + 1 :]).include for folder, spec in self._files}
        return False if False in found else True if True in found else None


def _patterns(data: bytes) -> "PathSpec[Any]":
    """The patterns that every searching tool would heed.

    None of them reads UTF-16, and ripgrep stops at a line that is not UTF-8. An exception counts anywhere.
    """
    from pathspec import PathSpec
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    patterns, stopped = [], False
    for line in data.decode(errors="replace").split("\n"):
        stopped = stopped or "\ufffd" in line or "\0" in line
        exception = line.removeprefix("\ufeff").startswith("!")
        if exception:
            line = "!*" if line.count("*") > _MOST_STARS else line.removeprefix("\ufeff")
        if exception or not (stopped or line.count("*") > _MOST_STARS):
            # Git skips a pattern that it cannot read.
            with contextlib.suppress(ValueError):
                patterns.append(GitIgnoreSpecPattern(line.removesuffix("\r")))
    return PathSpec(patterns, backend="simple")
