"""Works out what an undo would do. It writes nothing in the workspace.

What is taken back is the work of the checkpoint's session: what changed between one of its checkpoints and
its next, within a turn. That is undone newest first, and merged with whatever anybody else has changed since.
"""

import os
import tempfile
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.base.secrets import mask
from sofagent_tui.core.checkpoints import records
from sofagent_tui.core.checkpoints.comparing import Version, compare, unseen
from sofagent_tui.core.checkpoints.records import Checkpoint, Snapshot
from sofagent_tui.core.checkpoints.shadow import LINK, Shadow
from sofagent_tui.core.checkpoints.turns import Stretch, calls_during, doubts, stretches_of
from sofagent_tui.core.checkpoints.wording import left_out_notes, not_held
from sofagent_tui.core.env.git import run_git
from sofagent_tui.core.store import Store

Outcome = Literal["restore", "remove", "merge", "overwrite", "keep", "conflict", "blocked"]
"""What becomes of a file. The last three leave it as it is: only others changed it, their change is in the
way, or no checkpoint can hold what is there now."""
_MOST_COMMITS = 20


class Step(NamedTuple):
    path: str
    outcome: Outcome
    now: Version | None
    wanted: Version | None
    """None is no file."""


class Plan(NamedTuple):
    checkpoint: Checkpoint
    steps: list[Step]
    notes: list[str]
    """What the operator should know before agreeing."""

    @property
    def changes(self) -> list[Step]:
        return [step for step in self.steps if step.wanted != step.now]


class Wish(NamedTuple):
    """What the operator wants undone."""

    paths: tuple[str, ...] = ()
    """Only these files and folders, from the workspace's root."""
    one_turn: bool = False
    overwrite: tuple[str, ...] = ()
    """The files and folders in which what others changed since goes too. `.` is all."""


def plan(
    shadow: Shadow, store: Store, checkpoint: Checkpoint, current: Snapshot, wish: Wish, now: float
) -> Plan:
    later = records.of_workspace(store, checkpoint.workspace, checkpoint.seq)
    stretches = stretches_of(shadow, later, lambda: current, wish.one_turn)
    differing = compare(shadow, checkpoint.files, current)
    old, steps = unseen(shadow, checkpoint.files, differing), []
    _require_held(shadow, checkpoint, wish.paths, set(differing).union(*(s.changed for s in stretches)) - old)
    by_others = _written_by_others(store, checkpoint, stretches, now)
    chosen, overwrite = set(wish.paths) or {"."}, set(wish.overwrite)
    for path, (then, present) in sorted(differing.items()):
        own = [stretch.changed[path] for stretch in stretches if path in stretch.changed]
        if path in old or wish.one_turn and not own or not _is_chosen(path, chosen):
            continue
        if path in current.left_out:
            steps.append(Step(path, "blocked", None, None))
            continue
        outcome, wanted = (
            (by_others[path], present) if path in by_others else taken_back(shadow, present, own)
        )
        if outcome in ("keep", "conflict", "merge") and _is_chosen(path, overwrite):
            outcome, wanted = "overwrite", then
        elif outcome == "keep" and not own and path in chosen:
            outcome = "conflict"
        steps.append(Step(path, outcome, present, wanted))
    notes = [*doubts(store, later, stretches, now), *_commits(checkpoint, current)]
    return Plan(checkpoint, steps, [*notes, *left_out_notes(checkpoint.files)])


def _is_chosen(path: str, chosen: set[str]) -> bool:
    return not chosen.isdisjoint(_with_folders(path))


def _with_folders(path: str) -> Iterator[str]:
    """A path, and each folder above it."""
    while path:
        yield path
        path = os.path.dirname(path)
    yield "."


def _require_held(shadow: Shadow, checkpoint: Checkpoint, paths: Sequence[str], changed: set[str]) -> None:
    """Raises an error for a path of which nothing is known, as "nothing differs" would be untrue of it."""
    known = changed.union(shadow.blobs(checkpoint.files.tree)) if paths else set()
    known = {".", *(each for path in known for each in _with_folders(path))}
    for path in paths:
        if why := checkpoint.files.left_out.get(path) or checkpoint.files.left_out.get(f"{path}/"):
            raise UserError(not_held(path, why))
        if path not in known:
            raise UserError(say("the checkpoint does not hold {path}: it is ignored, or misspelt", path=path))


def taken_back(
    shadow: Shadow, present: Version | None, changes: Sequence[tuple[Version | None, Version | None]]
) -> tuple[Outcome, Version | None]:
    """A file's version without these changes to it, each from one version to another."""
    version, merged = present, False
    for before, after in reversed(changes):
        if version == after:
            version = before
        elif version != before:
            if not (version and before and after and (version := _merged(shadow, version, after, before))):
                return "conflict", present
            merged = True
    if version == present:
        return "keep", present
    return "merge" if merged else "restore" if version else "remove", version


def _merged(shadow: Shadow, present: Version, base: Version, wanted: Version) -> Version | None:
    """`present` with the change from `base` to `wanted` made in it too, or None if the two collide."""
    if LINK in (present.blob.mode, base.blob.mode, wanted.blob.mode):
        return None
    modes = wanted if present.permissions == base.permissions else present
    # Git merges no binary file, even where one side changed only the mode.
    if present.blob.id == base.blob.id or wanted.blob.id == base.blob.id:
        blob = wanted.blob if present.blob.id == base.blob.id else present.blob
        return Version(modes.blob._replace(id=blob.id), modes.permissions)
    with tempfile.TemporaryDirectory() as folder:
        for name, data in zip(
            "abc", shadow.contents([present.blob.id, base.blob.id, wanted.blob.id]), strict=True
        ):
            with open(os.path.join(folder, name), "wb") as file:
                file.write(data)
        done = run_git(
            folder,
            "merge-file",
            "--stdout",
            "--quiet",
            "a",
            "b",
            "c",
            env={**shadow.env, "GIT_WORK_TREE": folder},
        )
    return None if done.code else Version(modes.blob._replace(id=shadow.keep(done.stdout)), modes.permissions)


def _written_by_others(
    store: Store, checkpoint: Checkpoint, stretches: list[Stretch], now: float
) -> dict[str, Outcome]:
    """The files that other agents' calls wrote during this session's turns."""
    own: set[str] = set()
    others: set[str] = set()
    for record in calls_during(store, stretches, now):
        paths = (os.path.relpath(path, checkpoint.workspace) for path in record.writes)
        (own if (record.call.vendor, record.call.session) == checkpoint.agent else others).update(paths)
    return {path: "conflict" if path in own else "keep" for path in others}


def _commits(checkpoint: Checkpoint, current: Snapshot) -> Iterator[str]:
    """Names the commits that were made since a checkpoint."""
    if not current.head or current.head == checkpoint.files.head:
        return
    since = [f"^{checkpoint.files.head}"] if checkpoint.files.head else []
    words = "rev-list", "--oneline", "--ignore-missing", f"--max-count={_MOST_COMMITS + 1}"
    lines = run_git(checkpoint.workspace, *words, current.head, *since, "--").text.split("\n")[:-1]
    for line in lines[:_MOST_COMMITS]:
        yield say("This commit was made since, and stays: {commit}", commit=mask(line))
    if len(lines) > _MOST_COMMITS:
        yield say("More commits were made since, and they stay too.")
    if not lines:
        yield say(
            "HEAD was at {commit} then, and is not moved back.", commit=(checkpoint.files.head or "")[:7]
        )
