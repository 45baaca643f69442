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
from sofagent_tui.core.checkpoints.comparing import Version
from sofagent_tui.core.checkpoints.planning import Plan, Step
from sofagent_tui.core.checkpoints.records import Checkpoint, Snapshot
from sofagent_tui.core.checkpoints.shadow import LINK, PROGRAM, Shadow
from sofagent_tui.core.checkpoints.snapshots import usual_mode
from sofagent_tui.core.files.writing import Staged
from sofagent_tui.core.store import Store, ledger


class Undone(NamedTuple):
    restored: list[str]
    left: list[str]
    """Files that the session changed, and that could not be put back."""
    checkpoint: Checkpoint
    """Undoing this one takes the undo back."""


def carry_out(shadow: Shadow, store: Store, plan: Plan, current: Snapshot, who: str, now: float) -> Undone:
    target, changes = plan.checkpoint, plan.changes
    agent, result = (target.vendor, target.session), _planned(shadow, current, changes)
    with store.writing():
        before = records.add(
            store, target.workspace, current, "undo", say("before undoing {id}", id=target.id), agent, now
        )
        records.add(
            store, target.workspace, result, "undone", say("after undoing {id}", id=target.id), agent, now
        )
        body = {
            "workspace": target.workspace,
            "files": len(changes),
            "before": before.id,
            "tree": result.tree,
        }
        ledger.append(store, now, "checkpoint.undone", target.id, who, body)
    # Removals come first, as a folder may have to give way to a file, or a link to a folder.
    done = {step.path for step in changes if step.wanted is None and _remove(target.workspace, step)}
    writes = [(step, step.wanted) for step in changes if step.wanted]
    for (step, wanted), data in zip(
        writes, shadow.contents([wanted.blob for _step, wanted in writes]), strict=True
    ):
        if _write(target.workspace, step, wanted, data):
            done.add(step.path)
    failed = (step for step in plan.steps if step.outcome == "conflict" or step.wanted != step.now)
    return Undone(sorted(done), [step.path for step in failed if step.path not in done], before)


def _planned(shadow: Shadow, current: Snapshot, changes: list[Step]) -> Snapshot:
    """The snapshot that the workspace will have once these steps are made."""
    modes, lines = dict(current.modes), []
    for step in sorted(changes, key=lambda step: step.wanted is not None):
        modes.pop(step.path, None)
        mode, blob = step.wanted.blob if step.wanted else ("0", "0" * 40)
        lines.append(f"{mode} {blob}\t{step.path}\0")
        if (
            step.wanted
            and mode != LINK
            and step.wanted.permissions != usual_mode(mode == PROGRAM, current.umask)
        ):
            modes[step.path] = step.wanted.permissions
    index = os.path.join(shadow.folder, "planned")
    with contextlib.suppress(FileNotFoundError):
        os.unlink(f"{index}.lock")
    env = {"GIT_INDEX_FILE": index}
    shadow.git("read-tree", current.tree, env=env)
    shadow.git(
        "update-index", "--add", "--replace", "-z", "--index-info", stdin=os.fsencode("".join(lines)), env=env
    )
    tree = shadow.git("write-tree", env=env).decode().strip()
    os.unlink(index)
    return current._replace(tree=tree, modes=modes)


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


def _write(workspace: str, step: Step, wanted: Version, data: bytes) -> bool:
    whole = os.path.join(workspace, step.path)
    if not _stays_inside(whole):
        return False
    if os.path.isdir(whole) and not os.path.islink(whole):
        for folder, _inner, _files in os.walk(whole, topdown=False):
            with contextlib.suppress(OSError):
                os.rmdir(folder)
    if not _is_as_seen(whole, step.now):
        return False
    try:
        os.makedirs(os.path.dirname(whole), exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        return False
    with Staged(whole, b"" if wanted.blob.mode == LINK else data, 0o600, afresh=True) as draft:
        if wanted.blob.mode == LINK:
            os.unlink(draft.path)
            os.symlink(data, draft.path)
        else:
            os.chmod(draft.path, wanted.permissions)
        draft.commit()
    return True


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
    return hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest() == seen.blob.id
