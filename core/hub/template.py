"""One template, read whole into memory, so that what is checked and shown is what is deployed."""

from __future__ import annotations

import hashlib
import os
import stat
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError, UserError
from sofagent_tui.core.base.safetext import visible
from sofagent_tui.core.files import MB
from sofagent_tui.core.hub.params import PARAMS, Param, read_params
from sofagent_tui.core.hub.tree import FILE, PROGRAM, Limits, Tree, TreeItem, files_of, read_tree, too_large
from sofagent_tui.core.sofagent.workflow import FILE as WORKFLOW

LIMITS = Limits(entries=500, size=5 * MB)
README = "README.md"
BUILT_IN = "built-in"


@dataclass(frozen=True)
class Found:
    """Where a template lies, and what it is called."""

    name: str
    folder: Path
    source: str
    """A folder, a git URL without its credentials, or `built-in`."""
    commit: str | None = None


@dataclass(frozen=True)
class Template:
    found: Found
    files: Tree

    @cached_property
    def params(self) -> list[Param]:
        """The template's parameters. Raises an error that names the line if `params.yml` is broken."""
        return read_params(self.files[PARAMS].data) if PARAMS in self.files else []

    @cached_property
    def digest(self) -> str:
        listing = [(path, entry.hash) for path, entry in sorted(self.files.items())]
        return hashlib.sha256(ascii(listing).encode()).hexdigest()


def read_template(found: Found) -> Template:
    return Template(found, read_files(found.folder))


def read_files(folder: Path) -> Tree:
    """Reads a template's files.

    A link to a file of the same template counts as a copy of it. Any other link is refused.
    """
    tree = read_tree(folder, LIMITS, skip=(".git", ".DS_Store"))
    root, files = os.path.realpath(folder), files_of(tree)
    # Taken for missing, a `params.yml` would leave every placeholder unfilled.
    for path in {WORKFLOW, PARAMS, README} & (tree.keys() - files.keys()):
        raise FileError(folder / path, say("not a regular file"))
    plain = {path: entry for path, entry in files.items() if stat.S_ISREG(entry.mode)}
    for path in sorted(files.keys() - plain.keys()):
        if (end := os.path.relpath(os.path.realpath(folder / path), root)) not in plain:
            raise FileError(folder / path, say("a link may only lead to a file of the same template"))
        files[path] = plain[end]
    if sum(len(entry.data) for entry in files.values()) > LIMITS.size:
        raise too_large(folder, LIMITS)
    return {path: TreeItem(PROGRAM if e.mode & stat.S_IXUSR else FILE, e.data) for path, e in files.items()}


def require_name(name: str) -> None:
    """Refuses a name that would not be exactly two folders below `.sofagent/workflows`."""
    parts = name.split("/")
    if len(parts) != 2 or not all(map(is_folder_name, parts)):
        raise UserError(say("'{name}' is not a name like <industry>/<scenario>", name=name))
    if parts[0].casefold() == "hub":
        raise UserError(say("'{name}' would be deployed into sofagent's own hub folder", name=name))


def is_folder_name(text: str) -> bool:
    plain = visible(text) == text and not {"/", "\\"} & set(text)
    return plain and text[:1] not in ("", ".") and len(text.encode()) <= 255
