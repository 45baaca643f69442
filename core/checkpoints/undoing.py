"""Carries out an undo, so that a kill or a full disk at any moment loses nothing.

A checkpoint of the present comes first, then one of the planned result, and only then the files, each
replaced in one step. Running the undo again finds what is still to do.
"""

import contextlib
import hashlib
import os
import stat
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.checkpoints import records
from sofagent_tui.core.checkpoints.comparing import Version, compare, with_versions
from sofagent_tui.core.checkpoints.ignoring import DRAFT
from sofagent_tui.core.checkpoints.planning import Plan, Step
from sofagent_tui.core.checkpoints.records import Checkpoint, Snapshot
from sofagent_tui.core.checkpoints.shadow import LINK, Shadow
from sofagent_tui.core.store import Store, ledger

_IN_THE_WAY = PermissionError, FileExistsError, NotADirectoryError
"""Faults of one file's place. The other files are put back all the same."""


class Undone(NamedTuple):
    restored: list[str]
    left: list[str]
    """Files that the session changed, and that could not be put back."""
    checkpoint: Checkpoint
    """Undoing this one takes the undo back."""


def carry_out(shadow: Shadow, store: Store, plan: Plan, current: Snapshot, who: str, now: float) -> Undone:
    workspace, changes = plan.checkpoint.workspace, plan.changes
    writes = [(step, step.wanted) for step in changes if step.wanted]
    contents = shadow.contents([wanted.blob.id for _step, wanted in writes])
    if before := _cut_short(shadow, store, plan):
        ledger.move_head(store)
    else:
        before = _begin(shadow, store, plan, current, who, now)
    modes, done = shadow.modes(plan.checkpoint.files.modes), set()
    # Removals come first, as a folder may have to give way to a file, or a link to a folder.
    for step in changes:
        with contextlib.suppress(*_IN_THE_WAY):
            if step.wanted is None and _remove(workspace, step):
                done.add(step.path)
    for (step, wanted), data in zip(writes, contents, strict=True):
        with contextlib.suppress(*_IN_THE_WAY):
            if _make_room(workspace, step, modes):
                _write(os.path.join(workspace, step.path), wanted, data)
                done.add(step.path)
    due = (step for step in plan.steps if step.outcome in ("conflict", "blocked") or step.wanted != step.now)
    return Undone(sorted(done), [step.path for step in due if step.path not in done], before)


def _begin(shadow: Shadow, store: Store, plan: Plan, current: Snapshot, who: str, now: float) -> Checkpoint:
    """Writes down the present, the planned result and the ledger's entry at once. Returns the first."""
    target = plan.checkpoint
    result = with_versions(shadow, current, {step.path: step.wanted for step in plan.changes})
    labels = say("before undoing {id}", id=target.id), say("after undoing {id}", id=target.id)
    with store.writing():
        before = records.add(store, target.workspace, current, "undo", labels[0], target.agent, now)
        records.add(store, target.workspace, result, "undone", labels[1], target.agent, now)
        body = {"workspace": target.workspace, "before": before.id, "tree": result.tree}
        ledger.append(store, now, "checkpoint.undone", target.id, who, {**body, "files": len(plan.changes)})
    return before


def _cut_short(shadow: Shadow, store: Store, plan: Plan) -> Checkpoint | None:
    """The checkpoint from before the last undo, if this one only does the rest of that."""
    last = records.of_workspace(store, plan.checkpoint.workspace, plan.checkpoint.seq + 1)[-2:]
    if [each.kind for each in last] != ["undo", "undone"] or not last[0].label.endswith(plan.checkpoint.id):
        return None
    planned = compare(shadow, last[0].files, last[1].files)
    return (
        last[0] if all(planned.get(step.path) == (step.now, step.wanted) for step in plan.changes) else None
    )


def _remove(workspace: str, step: Step) -> bool:
    whole = os.path.join(workspace, step.path)
    if not (_stays_inside(whole) and _is_as_seen(whole, step.now)):
        return False
    os.unlink(whole)
    # Like git, a checkpoint holds no empty folder.
    with contextlib.suppress(OSError):
        while (whole := os.path.dirname(whole)) != workspace:
            os.rmdir(whole)
    return True


def _make_room(workspace: str, step: Step, modes: dict[str, int]) -> bool:
    """Prepares a file's place, and returns whether it may be written there."""
    whole = os.path.join(workspace, step.path)
    if not _stays_inside(whole):
        return False
    if os.path.isdir(whole) and not os.path.islink(whole):
        folders = list(os.walk(whole, topdown=False))
        for folder, _inner, _files in () if any(files for *_names, files in folders) else folders:
            with contextlib.suppress(OSError):
                os.rmdir(folder)
    if not _is_as_seen(whole, step.now):
        return False
    _make_folder(workspace, os.path.dirname(step.path), modes)
    return True


def _make_folder(workspace: str, folder: str, modes: dict[str, int]) -> None:
    """Makes a folder and those above it. One that was private is so again, but we must be able to fill it."""
    if not os.path.isdir(whole := os.path.join(workspace, folder)):
        _make_folder(workspace, os.path.dirname(folder), modes)
        os.mkdir(whole, 0o700 if (mode := modes.get(f"{folder}/")) else 0o777)
        if mode:
            os.chmod(whole, mode | 0o700)


def _write(whole: str, wanted: Version, data: bytes) -> None:
    """Replaces a file in one step. It is not flushed, as the checkpoints hold both of its versions."""
    draft = os.path.join(os.path.dirname(whole), DRAFT)
    try:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(draft)
        if wanted.blob.mode == LINK:
            os.symlink(data, draft)
        else:
            with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
                file.write(data)
            os.chmod(draft, wanted.permissions)
        os.replace(draft, whole)
    except OSError as error:
        with contextlib.suppress(OSError):
            os.unlink(draft)
        raise OSError(error.errno, error.strerror, whole) from None


def _stays_inside(whole: str) -> bool:
    """Whether no folder on the way to a path is a link, which could lead out of the workspace."""
    return os.path.realpath(folder := os.path.dirname(whole)) == folder


def _is_as_seen(whole: str, seen: Version | None) -> bool:
    """Whether a path holds just what the new checkpoint has of it, so that replacing it loses nothing."""
    if seen is None or not os.path.lexists(whole):
        return seen is None and not os.path.lexists(whole)
    if stat.S_ISLNK(kind := os.lstat(whole).st_mode):
        data = os.readlink(os.fsencode(whole))
    elif stat.S_ISREG(kind):
        with open(whole, "rb") as file:
            data = file.read()
    else:
        return False
    return hashlib.sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest() == seen.blob.id
