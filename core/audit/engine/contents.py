"""Reads the changed files' contents from git, within limits."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable
from itertools import chain

from sofagent_tui.core.audit.engine.file import File
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.env.git import ChangedPath, Git
from sofagent_tui.core.files import MB

FILE_LIMIT = 32 * MB
TOTAL_LIMIT = 512 * MB
READ_AHEAD = 32 * MB

Group = list[ChangedPath]
"""One file, as it differs from each parent."""


def differing_from_all(*changes: list[ChangedPath]) -> list[Group]:
    """The files that differ from every parent. `changes` has the differences from each."""
    by_path: dict[str, Group] = {}
    for entry in chain(*changes):
        by_path.setdefault(entry.path, []).append(entry)
    # A file that one parent has under this name is neither new nor renamed.
    return [
        sorted(group, key=lambda entry: entry.status != "M")
        for group in by_path.values()
        if len(group) >= len(changes)
    ]


class Contents:
    """Starting git costs more than auditing a small commit, so it reads the files of `expected` at once."""

    def __init__(self, git: Git, expected: Iterable[Group] = ()) -> None:
        self._git = git
        self._ahead: dict[str, bytes] = {}
        # A missing object is an error of the commit that needs it, and is raised when that one is read.
        with contextlib.suppress(UserError):
            self._ahead = self._read(list(chain(*expected)), READ_AHEAD)

    def files(self, groups: list[Group]) -> list[File]:
        entries, contents, files = list(chain(*groups)), self._ahead, []
        if not all(blob in contents for blob in _blobs(entries)):
            contents = self._read(entries, TOTAL_LIMIT)
        for entry, *others in groups:
            old, *other_olds = (contents.get(each.old_blob or "", b"") for each in (entry, *others))
            files.append(File(entry, old, contents.get(entry.blob) if entry.blob else b"", other_olds))
        return files

    def _read(self, entries: list[ChangedPath], room: int) -> dict[str, bytes]:
        """The blobs on both sides, as far as the limits allow."""
        sizes, new, wanted = self._git.sizes(_blobs(entries)), {entry.blob for entry in entries}, []
        # New before old and small before large, so that ballast cannot crowd out what matters.
        for blob in sorted(sizes, key=lambda blob: (blob not in new, sizes[blob])):
            if sizes[blob] <= min(FILE_LIMIT, room):
                wanted.append(blob)
                room -= sizes[blob]
        return self._git.contents(wanted)


def _blobs(entries: list[ChangedPath]) -> set[str]:
    return {blob for entry in entries for blob in (entry.old_blob, entry.blob) if blob}
