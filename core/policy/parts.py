"""A call taken apart. It may run only if each of its parts passes or is waived."""

import os
from typing import TYPE_CHECKING, Literal, NamedTuple

from sofagent_tui.core.base.effects import Effect

if TYPE_CHECKING:
    from sofagent_tui.core.policy.scripts import Script

MAX_PATH = 4096
_MAC_DATA = "/system/volumes/data/"
Access = Literal["read", "list", "search", "find", "write", "remove", "name", "use"]
"""How a path is touched. `list` reads names only; `search` reads all that is below too; `find` is for a file
that a search comes upon; `remove` moves, deletes or re-permits all that is below too; `name` is for an
argument of a program that we do not know; and `use` is for a key that a program uses without showing it."""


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
    """Why it needs a person under the profile `strict`, whatever its paths are."""
    words: tuple[str, ...] = ()
    """The command, as a pass rule must spell it. Without them only a waiver of the call or tool covers it."""
    name: tuple[str, ...] = ()
    """Its program and subcommand, if a waiver can name them."""
    layers: tuple[tuple[str, ...], ...] = ()
    """The command with and without each wrapper, such as `sudo`. Rules that stop a command see them all."""
    unwaivable: bool = False
    """It may hide something that is refused, so only an answer to this very call lets it run."""
    refusal: str | None = None
    effects: tuple[Effect, ...] = ()
    """What it does apart from touching its paths. With none, a `park_reason` makes it `unknown`."""
    does: str | None = None
    """That in plain words, as the rest of a sentence that starts with "it"."""
    domains: tuple[str, ...] = ()
    """The hosts that it reaches."""
    invoked: tuple[str, ...] = ()
    """The program inside any wrappers, with its subcommand: what the operator can teach the gate."""
    folder: str | None = None
    """Where a command runs."""
    inner: tuple["Part", ...] = ()
    """What it runs in turn, such as the commands of a project's script. Whatever answers it answers them."""
    scripts: tuple["Script", ...] = ()
    prints: str = ""
    """The text that a command puts out, where the line spells it out."""
    unjudged: bool = False
    """A limit kept the gate from judging it fully, so no waiver or rule covers it."""

    def with_inner(self) -> "list[Part]":
        return [self, *(each for part in self.inner for each in part.with_inner())]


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


def folded(path: str) -> str:
    """A path in the form in which a Mac's disk compares it: without case, and with accents taken apart."""
    if not path.isascii():
        from unicodedata import normalize

        path = normalize("NFD", normalize("NFD", path).casefold())
    path = path.lower()
    # The whole of a Mac's data disk can also be reached through this folder.
    return path[len(_MAC_DATA) - 1 :] if path.startswith(_MAC_DATA) else path
