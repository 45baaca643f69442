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
from sofagent_tui.core.calls import queries
from sofagent_tui.core.checkpoints import records
from sofagent_tui.core.checkpoints.comparing import Version, compare, ignored_then
from sofagent_tui.core.checkpoints.records import Checkpoint, Snapshot
from sofagent_tui.core.checkpoints.shadow import LINK, Shadow
from sofagent_tui.core.env.git import run_git
from sofagent_tui.core.store import Store

Outcome = Literal["restore", "remove", "merge", "overwrite", "keep", "conflict"]
"""What becomes of a file. `keep` is for one that only others changed, and a `conflict` stays as it is too."""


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
    overwrite: bool = False
    """What others changed since goes too."""


class _Stretch(NamedTuple):
    """A part of a turn, or an undo: the time between two checkpoints, and what changed in it."""

    start: Checkpoint
    end: Checkpoint | None
    """None while it goes on."""
    changed: dict[str, tuple[Version | None, Version | None]]


def plan(
    shadow: Shadow, store: Store, checkpoint: Checkpoint, current: Snapshot, wish: Wish, now: float
) -> Plan:
    later = records.of_workspace(store, checkpoint.workspace, checkpoint.seq)
    stretches = list(_stretches(shadow, later, current, wish.one_turn))
    differing = compare(shadow, checkpoint.files, current)
    # A file that the checkpoint left out is not new, and must not be removed as if it were.
    new = [path for path, (then, _now) in differing.items() if then is None]
    unknown = {*checkpoint.files.left_out, *ignored_then(shadow, checkpoint.files, differing, new)}
    unknown |= {
        path for path in new if path.startswith(tuple(each for each in unknown if each.endswith("/")))
    }
    for path in wish.paths:
        if why := checkpoint.files.left_out.get(path):
            raise UserError(
                say("the checkpoint does not hold {path}: {why}", path=path, why=left_out_word(why))
            )
    by_others, shared = _written_by_others(store, checkpoint, stretches, now)
    steps = []
    for path, (then, present) in sorted(differing.items()):
        own = [stretch.changed[path] for stretch in stretches if path in stretch.changed]
        chosen = not wish.paths or any(
            each == "." or f"{path}/".startswith(f"{each}/") for each in wish.paths
        )
        if not chosen or path in unknown or wish.one_turn and not own:
            continue
        if path in current.left_out:
            # Nothing could bring it back.
            steps.append(Step(path, "conflict", None, None))
            continue
        outcome, wanted = (
            (by_others[path], present) if path in by_others else _taken_back(shadow, present, own)
        )
        if wish.overwrite and outcome in ("keep", "conflict", "merge"):
            outcome, wanted = "overwrite", then
        steps.append(Step(path, outcome, present, wanted))
    return Plan(checkpoint, steps, list(_notes(checkpoint, current, stretches, shared)))


def left_out_word(why: records.WhyLeftOut) -> str:
    return {
        "secret": say("it may hold secrets"),
        "large": say("it is too large"),
        "repository": say("it is a repository of its own"),
        "unreadable": say("it cannot be read"),
    }[why]


def _stretches(
    shadow: Shadow, later: list[Checkpoint], current: Snapshot, one_turn: bool
) -> Iterator[_Stretch]:
    """The session's own work since the first of `later`, oldest first. Its undos count as its work too."""
    own = [each for each in later if (each.vendor, each.session) == (later[0].vendor, later[0].session)]
    for start, end in zip(own, [*own[1:], None], strict=True):
        if start.kind in ("start", "discard") or start.kind == "undo" and end and end.kind == "undone":
            yield _Stretch(start, end, compare(shadow, start.files, end.files if end else current))
        if one_turn and (end is None or end.kind != "discard"):
            return


def _taken_back(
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
    with tempfile.TemporaryDirectory() as folder:
        for name, data in zip("abc", shadow.contents([present.blob, base.blob, wanted.blob]), strict=True):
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
    store: Store, checkpoint: Checkpoint, stretches: list[_Stretch], now: float
) -> tuple[dict[str, Outcome], bool]:
    """The files that other agents' calls wrote during this session's turns, and whether any other was at
    work."""
    own: set[str] = set()
    others: set[str] = set()
    shared = False
    for start, end, _changed in stretches:
        for record in queries.let_run_in(store, checkpoint.workspace, start.at, end.at if end else now):
            paths = {os.path.relpath(path, checkpoint.workspace) for path in record.writes}
            if (record.call.vendor, record.call.session) == (checkpoint.vendor, checkpoint.session):
                own |= paths
            elif start.kind != "undo" and record.effects != ("read",):
                others, shared = others | paths, True
    return {path: "conflict" if path in own else "keep" for path in others}, shared


def _notes(
    checkpoint: Checkpoint, current: Snapshot, stretches: list[_Stretch], shared: bool
) -> Iterator[str]:
    if shared:
        yield say(
            "Another agent worked in this checkout meanwhile. What its shell changed cannot be told apart."
        )
    if any(end is None or end.kind in ("start", "undo") for _start, end, _changed in stretches):
        yield say("A turn has no recorded end, so your own edits after its start count as the agent's.")
    if current.head and current.head != checkpoint.files.head:
        since = [f"^{checkpoint.files.head}"] if checkpoint.files.head else []
        done = run_git(
            checkpoint.workspace, "rev-list", "--oneline", "--max-count=20", current.head, *since, "--"
        )
        for line in done.text.splitlines() or [current.head[:7]]:
            yield say("This commit was made since, and stays: {commit}", commit=line)
    for path, why in list(checkpoint.files.left_out.items())[:10]:
        yield say("the checkpoint does not hold {path}: {why}", path=path, why=left_out_word(why))
    yield say(
        "No checkpoint holds ignored files, secret files, large files, or anything outside the workspace."
    )
