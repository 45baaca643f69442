"""A call taken apart. It may run only if each of its parts passes or is waived."""

import os
from typing import Literal, NamedTuple

MAX_PATH = 4096
Access = Literal["read", "list", "search", "find", "write", "remove", "name"]
"""How a path is touched. `list` reads names only; `search` reads all that is below too; `find` is for a file
that a search comes upon; `remove` moves, deletes or re-permits all that is below too; and `name` is for an
argument of a program that we do not know."""


class FileFilter(NamedTuple):
    """Which files below a folder a search reads."""

    hidden: bool = True
    ignored: bool = True
    """Also those that `.gitignore` names."""
    links: bool = False
    only: tuple[str, ...] = ()
    """Patterns for file names. A file that one matches is read even if it is hidden or ignored."""
    skipped: tuple[str, ...] = ()
    """Patterns for names of files, or with a final slash of folders, that are left out."""


EVERYTHING = FileFilter()


class Touch(NamedTuple):
    """One path that a call touches."""

    how: Access
    path: str
    """After `..` and links."""
    spelt: str
    """Absolute, with its links still in it."""
    file_filter: FileFilter = EVERYTHING


class Part(NamedTuple):
    """One command of a line, one redirect, or all that a file tool does."""

    touches: tuple[Touch, ...] = ()
    park_reason: str | None = None
    """Why it needs a person, whatever its paths are."""
    words: tuple[str, ...] = ()
    """The command, as a pass rule must spell it. Without them only a waiver of the call or tool covers it."""
    name: tuple[str, ...] = ()
    """Its program and subcommand, if a waiver can name them."""
    layers: tuple[tuple[str, ...], ...] = ()
    """The command with and without each wrapper, such as `sudo`. Rules that stop a command see them all."""
    unwaivable: bool = False
    """It may hide something that is refused, so only an answer to this very call lets it run."""
    refusal: str | None = None


def touches(how: Access, given: str, folder: str, file_filter: FileFilter = EVERYTHING) -> tuple[Touch, ...]:
    """The touch of a path as a call gives it.

    There are two for `link/..`: the system follows the link first, but many tools drop the `..` first.
    """
    if len(given) > MAX_PATH:
        raise ValueError(given[:80])
    whole = os.path.join(folder, given)
    spelt = os.path.normpath(whole)
    ways = (whole, spelt) if ".." in whole else (whole,)
    return tuple(Touch(how, path, spelt, file_filter) for path in dict.fromkeys(map(os.path.realpath, ways)))


def within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")
