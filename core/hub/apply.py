"""Carries out a plan, wholly or not at all.

The new folder is built aside, the step is stored with that folder's inode, and one rename puts it in place.
So after a kill, the inode of the deployed folder tells which side of the rename it fell on. The active
workflow changes after the folder on the way in and before it on the way out: the one state in between is
"deployed, not active".
"""

from __future__ import annotations

import contextlib
import os
import tempfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, UserError
from sofagent_tui.core.base.secrets import mask_json
from sofagent_tui.core.env.home import operator
from sofagent_tui.core.files.writing import write_atomic
from sofagent_tui.core.hub import steps
from sofagent_tui.core.hub.activation import present_content
from sofagent_tui.core.hub.locking import locked
from sofagent_tui.core.hub.plan import Plan, read_deployed
from sofagent_tui.core.hub.steps import Activation, Step
from sofagent_tui.core.hub.tree import Entry, exchange, remove_tree, write_tree
from sofagent_tui.core.store import ledger
from sofagent_tui.core.store.services import Services


def apply(services: Services, plan: Plan) -> Path | None:
    """Returns the folder in which a rollback has saved the changes that it discards, if it did."""
    services.require_writable()
    if plan.blocked:
        raise UserError(say("nothing was changed: {cause}", cause=plan.blocked))
    if plan.idle:
        return None
    with locked(services.home.make("hub")):
        _settle(services)
        _require_current(services, plan)
        target = steps.folder_of(services, plan.name)
        made = _missing(target.parent, *([plan.swap.file.parent] if plan.swap else []))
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
    last, swap = steps.last_step(services, plan.name), plan.swap
    if (
        (last and last.id) != (plan.last and plan.last.id)
        or read_deployed(services, plan.name) != plan.before
        or (swap and present_content(swap.file) != swap.before)
    ):
        raise UserError(say("nothing was changed: the files are no longer as the preview showed them"))


def _deploy(services: Services, plan: Plan, made: list[str]) -> None:
    store, swap, witness = services.store, plan.swap, _draft(services, plan)
    with store.writing() as db:
        activation = None
        if swap:
            old, new = (None if data is None else steps.keep(store, Entry(0, data)) for data in swap[1:])
            activation = Activation(str(swap.file), old, new or "")
        base, after = steps.keep_tree(store, plan.base), steps.keep_tree(store, plan.after or {})
        before = None if plan.before is None else steps.keep_tree(store, plan.before)
        facts = plan.kind, operator(), services.clock(), plan.origin, base, before, after, activation, made
        db.execute(
            "INSERT INTO hub_steps (repo, name, state, witness, record) VALUES (?, ?, 'applying', ?, ?)",
            (steps.repo_key(services), plan.name, witness, Step(0, plan.name, *facts).packed()),
        )
    with _folder_swapped(services, plan):
        if swap:
            _write_active(swap.file, swap.after)


def _roll_back(services: Services, plan: Plan, step: Step) -> Path | None:
    saved, swap, witness = None, plan.swap, _draft(services, plan)
    if plan.discarded:
        prefix = f"{datetime.fromtimestamp(services.clock()):%Y%m%d-%H%M%S}-"
        saved = Path(tempfile.mkdtemp(prefix=prefix, dir=services.home.make("hub", "discarded")), "files")
        write_tree(saved, plan.discarded)
    with contextlib.ExitStack() as undo:
        if swap:
            _write_active(swap.file, swap.after)
            undo.callback(_write_active, swap.file, swap.before)
        with services.store.writing() as db:
            db.execute("UPDATE hub_steps SET state = 'undoing', witness = ? WHERE id = ?", (witness, step.id))
        with _folder_swapped(services, plan):
            undo.pop_all()
    return saved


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
    target, new, old = steps.folder_of(services, plan.name), *(_drafts(services) / n for n in ("new", "old"))
    with contextlib.ExitStack() as undo:
        if plan.after != plan.before:
            target.parent.mkdir(parents=True, exist_ok=True)
            if target.exists() and new.exists() and exchange(new, target):
                undo.callback(exchange, new, target)
            else:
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
        if not happened and old.is_dir() and not os.path.lexists(target):
            # Killed between the two renames, on a file system that cannot swap.
            os.rename(old, target)
        _close(services, step, state, happened)
    remove_tree(_drafts(services))


def _close(services: Services, step: Step, state: str, happened: bool) -> None:
    store = services.store
    if state == "applying" and step.activation and not _holds(step.activation):
        step = step._replace(activation=None)
    with store.writing() as db:
        if state == "undoing":
            db.execute(
                "UPDATE hub_steps SET state = ? WHERE id = ?", ("undone" if happened else "done", step.id)
            )
            kinds = ["rolled_back"] if happened else []
        else:
            kinds = ["deployed"] * (step.kind == "deploy") + ["activated"] * bool(step.activation)
            kinds = kinds if happened else []
            db.execute(
                "UPDATE hub_steps SET state = 'done', record = ? WHERE id = ?", (step.packed(), step.id)
            )
            if not kinds:
                db.execute("DELETE FROM hub_steps WHERE id = ?", [step.id])
        origin = step.origin
        body = {
            **{"step": step.id, "repository": str(services.places.repo), "source": origin.source},
            **{"commit": origin.commit, "digest": origin.digest, "values": mask_json(origin.values)},
            "active": step.activation and step.activation._asdict(),
        }
        for kind in kinds:
            ledger.append(store, services.clock(), f"workflow.{kind}", step.name, operator(), body)


def _holds(activation: Activation) -> bool:
    try:
        return Entry(0, present_content(Path(activation.file)) or b"").hash == activation.after
    except EXPECTED:
        return False


def _missing(*folders: Path) -> list[str]:
    paths = {str(path) for folder in folders for path in (folder, *folder.parents) if not path.exists()}
    return sorted(paths, reverse=True)


def _remove_empty(folders: list[str]) -> None:
    for folder in folders:
        with contextlib.suppress(OSError):
            os.rmdir(folder)
