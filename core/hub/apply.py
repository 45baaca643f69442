"""Carries out a plan, wholly or not at all.

The new folder is built aside, and the step is stored with that folder's inode. One rename moves the old
folder aside, and a second puts the new one in its place. After a kill, the inode of the deployed folder tells
whether the step took effect; if the kill fell between the renames, the old folder is moved back. The active
workflow changes after the folder on the way in and before it on the way out, so it never names a workflow
that is yet to be deployed.
"""

from __future__ import annotations

import contextlib
import os
import tempfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.masked_json import mask_json
from sofagent_tui.core.base.problems import EXPECTED, UserError
from sofagent_tui.core.env.home import operator
from sofagent_tui.core.files.writing import write_atomic
from sofagent_tui.core.hub import steps
from sofagent_tui.core.hub.activation import present_content
from sofagent_tui.core.hub.locking import locked
from sofagent_tui.core.hub.plan import DEPLOYED_LIMITS, Plan, read_deployed
from sofagent_tui.core.hub.steps import Activation, Step, StepState
from sofagent_tui.core.hub.tree import TreeItem, read_tree, remove_tree, write_tree
from sofagent_tui.core.store import ledger
from sofagent_tui.core.store.services import Services


def apply(services: Services, plan: Plan) -> Path | None:
    """Carries out `plan`.

    Returns the folder in which a rollback has saved the changes that it discards, if it did.
    """
    services.require_writable()
    if plan.blocked:
        raise UserError(say("nothing was changed: {cause}", cause=plan.blocked))
    if plan.idle:
        return None
    with locked(services.home.make("hub")):
        _settle(services)
        _require_current(services, plan)
        target = steps.folder_of(services, plan.name)
        made = _missing(target.parent, plan.swap.file.parent) if plan.swap else _missing(target.parent)
        try:
            if plan.kind == "rollback" and plan.last:
                made = sorted({*made, *plan.last.made}, reverse=True)
                return _roll_back(services, plan, plan.last)
            _deploy(services, plan, made)
            return None
        finally:
            _settle(services)
            _remove_empty(made)


def recover(services: Services) -> list[str]:
    """Finishes the record of a change that was cut short by a kill, and clears away its draft.

    Returns the names of the workflows that had been rolled back in this way.
    """
    services.require_writable()
    if not _drafts(services).exists() and all(row.state == "done" for row in steps.rows(services)):
        return []
    with locked(services.home.make("hub")):
        undone = [r.step.name for r in steps.rows(services) if r.state == "undoing" and not r.in_force]
        _settle(services)
    return undone


def _require_current(services: Services, plan: Plan) -> None:
    """Refuses a plan if anything has changed since it was made."""
    last, swap = steps.last_step(services, plan.name), plan.swap
    if (
        (last and last.id) != (plan.last and plan.last.id)
        or read_deployed(services, plan.name) != plan.before
        or (swap and present_content(swap.file) != swap.before)
    ):
        raise UserError(say("nothing was changed: the files are no longer as the preview showed them"))


def _deploy(services: Services, plan: Plan, made: list[str]) -> None:
    store, swap, witness = services.store, plan.swap, _draft(services, plan)
    with store.writing():
        activation = None
        if swap:
            old, new = (None if data is None else steps.keep(store, TreeItem(0, data)) for data in swap[1:])
            activation = Activation(str(swap.file), old, new or "")
        base, after = steps.keep_tree(store, plan.base), steps.keep_tree(store, plan.after or {})
        before = None if plan.before is None else steps.keep_tree(store, plan.before)
        step = Step(
            id=0,
            name=plan.name,
            kind="deploy" if plan.kind == "deploy" else "activate",
            who=operator(),
            at=services.clock(),
            origin=plan.origin,
            base=base,
            before=before,
            after=after,
            activation=activation,
            made=made,
        )
        steps.begin(services, step, witness)
    with _folder_swapped(services, plan):
        if swap:
            _write_active(swap.file, swap.after)


def _roll_back(services: Services, plan: Plan, step: Step) -> Path | None:
    saved, swap, witness = None, plan.swap, _draft(services, plan)
    if plan.discarded:
        saved = _place_for_discarded(services)
        write_tree(saved, plan.discarded)
    with contextlib.ExitStack() as undo:
        if swap:
            _write_active(swap.file, swap.after)
            undo.callback(_write_active, swap.file, swap.before)
        steps.begin_undoing(services.store, step, witness)
        with _folder_swapped(services, plan):
            undo.pop_all()
    return saved


def _place_for_discarded(services: Services) -> Path:
    """A new path in our own folder, for files of the operator's that would otherwise be lost."""
    prefix = f"{datetime.fromtimestamp(services.clock()):%Y%m%d-%H%M%S}-"
    return Path(tempfile.mkdtemp(prefix=prefix, dir=services.home.make("hub", "discarded")), "files")


def _drafts(services: Services) -> Path:
    return services.places.repo / ".sofagent" / ".hub-draft"


def _draft(services: Services, plan: Plan) -> str | None:
    """Builds the new folder aside, and returns the inode that the deployed folder is to have."""
    if plan.after == plan.before:
        return steps.inode(steps.folder_of(services, plan.name))
    _drafts(services).mkdir(parents=True)
    if plan.after is not None:
        write_tree(_drafts(services) / "new", plan.after)
    return steps.inode(_drafts(services) / "new")


@contextlib.contextmanager
def _folder_swapped(services: Services, plan: Plan) -> Iterator[None]:
    """Puts the draft in place, and the old folder back if the block fails."""
    target = steps.folder_of(services, plan.name)
    new, old = _drafts(services) / "new", _drafts(services) / "old"
    with contextlib.ExitStack() as undo:
        if plan.after != plan.before:
            target.parent.mkdir(parents=True, exist_ok=True)
            for start, end in (target, old), (new, target):
                if start.exists():
                    os.rename(start, end)
                    undo.callback(os.rename, end, start)
        yield
        undo.pop_all()


def _write_active(file: Path, data: bytes | None) -> None:
    if data is None:
        return file.unlink(missing_ok=True)
    file.parent.mkdir(parents=True, exist_ok=True)
    write_atomic(file, data)


def _settle(services: Services) -> None:
    """Closes each step that is open: our own just now, or one that a killed process has left."""
    old = _drafts(services) / "old"
    for step, state, in_force in steps.rows(services):
        if state == "done":
            continue
        happened, target = in_force == (state == "applying"), steps.folder_of(services, step.name)
        if not happened and old.is_dir():
            _restore(services, old, target)
        _close(services, step, state, happened)
    remove_tree(_drafts(services))


def _restore(services: Services, old: Path, target: Path) -> None:
    """Moves the old folder back after a kill between the two renames, or saves it if its place is taken."""
    if os.path.lexists(target):
        write_tree(_place_for_discarded(services), read_tree(old, DEPLOYED_LIMITS))
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        os.rename(old, target)


def _close(services: Services, step: Step, state: StepState, happened: bool) -> None:
    """Stores how an open step has ended, and writes what it did into the ledger, in one transaction."""
    store = services.store
    if state == "applying" and step.activation and not _holds(step.activation):
        step = step._replace(activation=None)
    events = _ledger_events(step, state) if happened else []
    body = {
        "step": step.id,
        "repository": str(services.places.repo),
        "source": step.origin.source,
        "commit": step.origin.commit,
        "digest": step.origin.digest,
        "values": mask_json(step.origin.values),
        "active": step.activation and step.activation._asdict(),
    }
    with store.writing():
        if state == "undoing":
            steps.finish(store, step, "undone" if happened else "done")
        elif events:
            steps.finish(store, step, "done")
        else:
            steps.forget(store, step)
        for event in events:
            ledger.append(store, services.clock(), event, step.name, operator(), body)


def _ledger_events(step: Step, state: StepState) -> list[str]:
    if state == "undoing":
        return ["workflow.rolled_back"]
    events = ["workflow.deployed"] if step.kind == "deploy" else []
    if step.activation:
        events.append("workflow.activated")
    return events


def _holds(activation: Activation) -> bool:
    """Whether the active workflow's file holds what the activation wrote."""
    try:
        return TreeItem(0, present_content(Path(activation.file)) or b"").hash == activation.after
    except EXPECTED:
        return False


def _missing(*folders: Path) -> list[str]:
    """The folders, with their parents, that do not exist yet, innermost first."""
    paths = {str(path) for folder in folders for path in (folder, *folder.parents) if not path.exists()}
    return sorted(paths, reverse=True)


def _remove_empty(folders: list[str]) -> None:
    for folder in folders:
        with contextlib.suppress(OSError):
            os.rmdir(folder)
