"""Works out what deploying, activating or rolling back would change. It writes nothing."""

from __future__ import annotations

import os
import stat
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError, Problem, UserError
from sofagent_tui.core.env.home import operator
from sofagent_tui.core.files import MB
from sofagent_tui.core.hub import steps
from sofagent_tui.core.hub.activation import (
    active_file,
    as_active,
    machine_wide,
    present_content,
    why_unenforced,
)
from sofagent_tui.core.hub.check import check_files, failures, undeclared
from sofagent_tui.core.hub.filling import fill
from sofagent_tui.core.hub.merging import Conflict, Side, merge_trees
from sofagent_tui.core.hub.params import Value
from sofagent_tui.core.hub.repeats import Repeat, find_repeats
from sofagent_tui.core.hub.sources import commit_of
from sofagent_tui.core.hub.steps import Origin, Step, StepKind
from sofagent_tui.core.hub.template import Template, require_name
from sofagent_tui.core.hub.tree import FOLDER, Limits, Tree, TreeItem, differing, files_of, read_tree
from sofagent_tui.core.sofagent.workflow import FILE, Workflow
from sofagent_tui.core.store.services import Services

DEPLOYED_LIMITS = Limits(entries=5000, size=64 * MB)
"""With the operator's own files. All of it is stored, for rolling back."""


@dataclass(frozen=True)
class Request:
    """What the operator wants deployed, and their choices so far."""

    template: Template
    values: dict[str, Value]
    activate: bool = False
    keep_mine: Mapping[str, bool] = field(default_factory=dict)
    """For a file that was changed here: whether it stays, or the template's replaces it."""
    edits: Mapping[str, bytes] = field(default_factory=dict)
    """Staged files as the operator edited them. They count as local changes from then on."""
    prefer: Mapping[str, Side] = field(default_factory=dict)
    """For a file in which some lines clash: whose lines stand there. The rest of it is merged."""


class Swap(NamedTuple):
    """A change to the active workflow. None stands for no file."""

    file: Path
    before: bytes | None
    after: bytes | None


@dataclass(frozen=True)
class Plan:
    """The deployed folder before and after a change, and all else that the preview shows."""

    kind: StepKind | Literal["rollback"]
    name: str
    last: Step | None
    origin: Origin
    base: Tree
    before: Tree | None
    after: Tree | None
    swap: Swap | None = None
    conflicts: tuple[Conflict, ...] = ()
    kept: tuple[str, ...] = ()
    """The files whose local changes stay."""
    merged: tuple[str, ...] = ()
    """The files that were changed on both sides, and merged by line."""
    repeats: tuple[Repeat, ...] = ()
    """Values that the operator has changed in one place, and not in others."""
    discarded: Tree = field(default_factory=dict)
    """What was written since the step that is rolled back, and must be saved first."""
    problems: tuple[Problem, ...] = ()
    notes: tuple[str, ...] = ()
    """What the operator must know before agreeing."""

    @property
    def blocked(self) -> str | None:
        """Why it cannot be carried out."""
        if self.conflicts:
            paths = ", ".join(conflict.path for conflict in self.conflicts)
            return say("changed both here and in the template: {files}", files=paths)
        return next((problem.text for problem in failures(self.problems)), None)

    @property
    def idle(self) -> bool:
        """Whether there is nothing to do."""
        return self.kind == "activate" and not self.swap


def read_deployed(services: Services, name: str) -> Tree | None:
    """The deployed folder's contents, or None if there is no such folder."""
    require_name(name)
    folder = steps.folder_of(services, name)
    for path in folder, *folder.parents[:2]:
        if path.is_symlink():
            raise FileError(path, say("this is a link, and nothing is written through one; remove it first"))
    return read_tree(folder, DEPLOYED_LIMITS) if os.path.lexists(folder) else None


def plan_deploy(services: Services, request: Request) -> Plan:
    """Plans to deploy a template, merging its changes with the operator's."""
    template, found = request.template, request.template.found
    before, last = read_deployed(services, found.name), steps.last_step(services, found.name)
    filled = fill(template.files, request.values)
    # With the whole folder gone there is no edit to keep, and it is deployed afresh.
    base = steps.tree_of(services.store, last.base) if last and before else {}
    files, merged, conflicts = merge_trees(base, files_of(before), filled, request.keep_mine, request.prefer)
    for path in request.edits.keys() & files.keys():
        files[path] = TreeItem(files[path].mode, request.edits[path])
    workflow, problems = check_files(files)
    version = workflow.about("version") if workflow else ""
    origin = Origin(
        source=found.source,
        folder=str(found.folder),
        commit=commit_of(template),
        version=version,
        digest=template.digest,
        values=request.values,
        who=operator(),
        at=services.clock(),
    )
    after = _with_folders(files, before or {})
    known = last and (last.origin.source, last.origin.digest) == (origin.source, origin.digest)
    kind: StepKind
    if last and known and last.origin.values == origin.values and after == before:
        kind, origin = "activate", last.origin
    else:
        kind = "deploy"
    disputed = {conflict.path for conflict in conflicts}
    plan = Plan(
        kind=kind,
        name=found.name,
        last=last,
        origin=origin,
        base=filled,
        before=before,
        after=after,
        conflicts=conflicts,
        kept=tuple(path for path in differing(filled, after) if path not in {*disputed, *request.edits}),
        merged=merged,
        repeats=() if conflicts else tuple(find_repeats(filled, files)),
        problems=(*undeclared(template), *problems),
    )
    if request.activate and not plan.blocked:
        return _activating(services, plan, workflow)
    if FILE in differing(before, after) and is_active(services, found.name):
        note = say("The active workflow stays the earlier version until this one is activated.")
        return replace(plan, notes=(note,))
    return plan


def is_active(services: Services, name: str) -> bool:
    """Whether the active workflow is some version of `name`."""
    latest = steps.last_activation(services.store, str(active_file(services.places)))
    return latest is not None and any(step.id == latest[0] for step in steps.history(services).get(name, ()))


def _with_folders(files: Tree, before: Tree) -> Tree:
    """Adds the folders that hold the files, and those that the operator has left empty."""
    filled = {str(parent) for path in before for parent in PurePosixPath(path).parents}
    empty = before.keys() - files_of(before).keys() - filled - files.keys()
    folders = {*empty, *(str(parent) for path in (*files, *empty) for parent in PurePosixPath(path).parents)}
    for path in sorted(folders & files.keys()):
        raise FileError(path, say("one side has a file here and the other a folder; move yours away"))
    modes = {path: entry for path, entry in before.items() if stat.S_ISDIR(entry.mode)}
    return {**files, **{path: modes.get(path, TreeItem(FOLDER)) for path in folders}}


def _require_last(services: Services, name: str) -> Step:
    if not (last := steps.last_step(services, name)):
        raise UserError(say("'{name}' is not deployed here (see 'sofagent-tui hub status')", name=name))
    return last


def plan_activate(services: Services, name: str) -> Plan:
    """Activates the deployed workflow as it stands, with its local changes."""
    last, tree = _require_last(services, name), read_deployed(services, name)
    workflow, problems = check_files(files_of(tree))
    base = steps.tree_of(services.store, last.base)
    plan = Plan("activate", name, last, last.origin, base, tree, tree, problems=tuple(failures(problems)))
    return plan if plan.blocked else _activating(services, plan, workflow)


def _activating(services: Services, plan: Plan, workflow: Workflow | None) -> Plan:
    file = active_file(services.places)
    notes: list[str] = []
    swap = Swap(file, present_content(file), as_active(files_of(plan.after)[FILE].data))
    if unenforced := why_unenforced(services.places, plan.name, file, workflow):
        notes.append(say("It will be active, not enforced: {why}. Fix: {fix}", **unenforced._asdict()))
    return _with_swap(services, plan, swap, notes)


def _with_swap(services: Services, plan: Plan, swap: Swap, notes: list[str]) -> Plan:
    if swap.before == swap.after:
        return replace(plan, notes=tuple(notes))
    if machine_wide(services.places, swap.file):
        notes.insert(0, say("The active workflow is machine-wide: this changes it for every repository."))
    return replace(plan, swap=swap, notes=tuple(notes))


def plan_rollback(services: Services, name: str) -> Plan:
    """Plans to undo the last deployment or activation of `name`."""
    store, last = services.store, _require_last(services, name)
    before = after = read_deployed(services, name)
    discarded: Tree = {}
    if last.kind == "deploy":
        after = None if last.before is None else steps.tree_of(store, last.before)
        since = set(differing(steps.tree_of(store, last.after), before)) & set(differing(after, before))
        discarded = {f"{name}/{path}": entry for path, entry in files_of(before).items() if path in since}
    notes: list[str] = []
    swap = Swap(Path(), None, None)
    if activation := last.activation:
        file, latest = Path(activation.file), steps.last_activation(store, activation.file)
        if latest and latest[0] != last.id:
            notes.append(say("{name} was activated later, and stays active.", name=latest[1]))
        else:
            swap = Swap(
                file,
                present_content(file),
                steps.content(store, activation.before) if activation.before else None,
            )
            present = TreeItem(stat.S_IFREG | 0o600, swap.before or b"")
            if swap.before not in (None, swap.after) and present.hash != activation.after:
                discarded[f"active-{FILE}"] = present
    if discarded:
        notes.append(say("Changes made since then are saved first: {files}", files=", ".join(discarded)))
    plan = Plan("rollback", name, last, last.origin, {}, before, after, discarded=discarded)
    return _with_swap(services, plan, swap, notes)
