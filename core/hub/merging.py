"""Merges a template's changes with the operator's: file by file, and by line where both changed one file."""

from __future__ import annotations

import stat
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, FileError, UserError, cause
from sofagent_tui.core.env.git import run_git
from sofagent_tui.core.files.encoding import to_text
from sofagent_tui.core.files.yamlfile import parse_yaml
from sofagent_tui.core.hub.filling import is_structured, text_in
from sofagent_tui.core.hub.tree import Tree, TreeItem, alike

Side = Literal["mine", "template"]


class Conflict(NamedTuple):
    """A file that was changed both in the deployment and in the template, and cannot be merged."""

    path: str
    base: TreeItem | None
    deployed: TreeItem | None
    incoming: TreeItem | None
    why: str
    clash: tuple[TreeItem, TreeItem] | None = None
    """If only some lines clash: the merged file with the operator's lines there, and with the template's."""


class Merge(NamedTuple):
    files: Tree
    by_line: tuple[str, ...]
    """The files that hold changes from both sides."""
    conflicts: tuple[Conflict, ...]


def merge_trees(
    base: Tree, deployed: Tree, incoming: Tree, keep: Mapping[str, bool], prefer: Mapping[str, Side]
) -> Merge:
    """Merges the template's changes since `base` with the operator's.

    `keep` settles a whole file. `prefer` settles only the lines of a file that clash.
    """
    files, by_line, conflicts, paths = {}, [], [], {*base, *deployed, *incoming}
    for path in keep.keys() - paths:
        raise FileError(path, say("neither the template nor the deployment has this file"))
    for path in sorted(paths):
        old, own, new = base.get(path), deployed.get(path), incoming.get(path)
        untouched = alike(own, old)
        if not (untouched or alike(new, old) or alike(new, own) or path in keep):
            merged = merge_file(path, old, own, new, prefer.get(path))
            if isinstance(merged, Conflict):
                conflicts.append(merged)
            else:
                own = merged
                by_line.append(path)
        elif not keep.get(path, not untouched):
            own = TreeItem(own.mode, new.data) if own and new and stat.S_ISREG(own.mode) else new
        if own:
            files[path] = own
    return Merge(files, tuple(by_line), tuple(conflicts))


def merge_file(
    path: str, old: TreeItem | None, own: TreeItem | None, new: TreeItem | None, prefer: Side | None = None
) -> TreeItem | Conflict:
    """The operator's file with the template's changes in it, in their encoding and with their line ends."""
    conflict = Conflict(path, old, own, new, "")
    if old is None:
        return conflict._replace(why=say("there is no record of an earlier version to merge from"))
    if own is None or new is None:
        return conflict._replace(why=say("one side changed it, and the other removed it"))
    read = [text_in(item) if stat.S_ISREG(item.mode) else None for item in (own, old, new)]
    if len(texts := [text for text in read if text is not None]) < len(read):
        return conflict._replace(why=say("it is not text"))
    try:
        mine, theirs = _merged_lines(texts, "--ours"), _merged_lines(texts, "--theirs")
    except EXPECTED as error:
        return conflict._replace(why=say("git could not merge it: {cause}", cause=cause(error)))
    if mine != theirs and not prefer:
        clash = _saved_like(own, mine), _saved_like(own, theirs)
        return conflict._replace(why=say("both changed the same or neighbouring lines"), clash=clash)
    text = theirs if prefer == "template" else mine
    if (
        is_structured(path)
        and (fault := _fault_in(text, path))
        and not any(_fault_in(t, path) for t in texts)
    ):
        return conflict._replace(why=say("merged, it would be broken: {cause}", cause=fault))
    return _saved_like(own, text)


def _merged_lines(texts: list[str], winner: str) -> str:
    """Merges the operator's text, the base and the template's. The flag `winner` settles any clash."""
    names = "mine", "base", "template"
    with tempfile.TemporaryDirectory() as folder:
        for name, text in zip(names, texts, strict=True):
            # An editor that adds or drops the last line end has not changed the last line.
            Path(folder, name).write_bytes((text.removesuffix("\n") + "\n" if text else "").encode())
        done = run_git(folder, "merge-file", "--stdout", winner, *names, timeout=30)
    if done.code:
        raise UserError(done.complaint)
    return done.text


def _saved_like(own: TreeItem, text: str) -> TreeItem:
    saved = to_text(own.data)
    return TreeItem(
        own.mode, saved.encoding.encode(text.replace("\n", "\r\n") if "\r\n" in saved.text else text)
    )


def _fault_in(text: str, path: str) -> str | None:
    try:
        parse_yaml(text, path)
    except FileError as error:
        return error.problem.message
    return None
