"""What a turn or a session changed: the files, their diffs, and the audit's word on them."""

import contextlib
import os
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from sofagent_tui.core.audit.reports.diffs import DiffLine, FileDiff, one_file
from sofagent_tui.core.audit.reports.report import Report
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.checkpoints import records
from sofagent_tui.core.checkpoints.comparing import (
    Change,
    Changes,
    Version,
    change_of,
    compare,
    unseen,
    with_versions,
)
from sofagent_tui.core.checkpoints.planning import taken_back
from sofagent_tui.core.checkpoints.records import Checkpoint, Snapshot
from sofagent_tui.core.checkpoints.shadow import LINK, Shadow, borrowed
from sofagent_tui.core.checkpoints.snapshots import snapshot
from sofagent_tui.core.checkpoints.turns import Stretch, Turn, doubts, stretches_of, turns_of
from sofagent_tui.core.checkpoints.wording import left_out_notes, not_held
from sofagent_tui.core.env.git import Git
from sofagent_tui.core.files import MB
from sofagent_tui.core.policy import load_policy
from sofagent_tui.core.sessions import rows
from sofagent_tui.core.store.services import Services

__all__ = ["FileDiff", "Report", "Turn"]


class Span(NamedTuple):
    """What is reviewed."""

    checkpoint: str
    reach: Literal["now", "turn", "session"] = "now"
    """All that differs now, the turn that the checkpoint starts, or that and the session's later turns."""


class ChangedFile(NamedTuple):
    path: str
    change: Change
    added: int | None
    removed: int | None
    """Lines. None for a binary file, and for one that is left out on either side."""


class Review(NamedTuple):
    files: list[ChangedFile]
    notes: list[str]
    """What is left out, and why some of it may not be the session's work."""


class _Sides(NamedTuple):
    shadow: Shadow
    start: Checkpoint
    until: float
    old: Snapshot
    new: Snapshot
    notes: list[str]

    def git(self) -> Git:
        return Git(self.shadow.folder, {**self.shadow.env, "GIT_WORK_TREE": self.shadow.folder})


def change_word(change: Change) -> str:
    return {"added": say("added"), "changed": say("changed"), "removed": say("removed")}[change]


def checkpoints(services: Services, session: str | None) -> list[Checkpoint]:
    if session is None:
        return records.of_workspace(services.store, os.path.realpath(services.places.repo))
    # Checkpoints may outlive the session's own row.
    if found := records.of_session(services.store, session):
        return found
    row = rows.find(services.store, session)
    found = records.of_session(services.store, row.session) or records.of_workspace(
        services.store, row.workspace
    )
    return [each for each in found if each.agent == (row.vendor, row.vendor_id)]


def turns(services: Services, session: str) -> list[Turn]:
    return turns_of(checkpoints(services, session))


def review(services: Services, span: Span) -> Review:
    with _sides(services, span) as (shadow, _start, _until, old, new, notes):
        changes = compare(shadow, old, new)
        listing = shadow.paths("diff-tree", "-r", "-z", "--no-renames", "--numstat", old.tree, new.tree)
        counts = {path: (more, fewer) for more, fewer, path in (line.split("\t", 2) for line in listing)}
        hidden = unseen(shadow, old, changes) - old.left_out.keys()
    files = []
    for path in sorted(changes.keys() - hidden):
        # A file that has grown too large to keep is still there.
        if path in old.left_out or path in new.left_out:
            files.append(ChangedFile(path, "changed", None, None))
        else:
            more, fewer = (None if n == "-" else int(n) for n in counts.get(path, ("0", "0")))
            files.append(ChangedFile(path, change_of(*changes[path]), more, fewer))
    return Review(files, notes)


def diff(services: Services, span: Span, path: str) -> FileDiff:
    with _sides(services, span) as sides:
        if why := sides.old.left_out.get(path) or sides.new.left_out.get(path):
            return FileDiff(path, None, [DiffLine("@", 0, not_held(path, why))])
        if (versions := compare(sides.shadow, sides.old, sides.new).get(path)) is None:
            return FileDiff(path, None, [DiffLine("@", 0, _why_no_diff(sides, path))])
        found = one_file(sides.git(), sides.old.tree, sides.new.tree, path)
    return found._replace(lines=[*_beside_the_lines(*versions), *found.lines])


def _why_no_diff(sides: _Sides, path: str) -> str:
    """Raises an error for a path of which nothing is known, as "no line changed" may be untrue of it."""
    held = sides.shadow.blobs(sides.new.tree)
    if path in held:
        return say("no line changed")
    if path == "." or any(
        each.startswith(f"{path}/") for each in (*held, *sides.shadow.blobs(sides.old.tree))
    ):
        raise UserError(say("{path} is a folder: name one of its files", path=path))
    raise UserError(say("the checkpoint does not hold {path}: it is ignored, or misspelt", path=path))


def _beside_the_lines(before: Version | None, after: Version | None) -> Iterator[DiffLine]:
    """Says what a diff does not show: that the text is a link's target, or that the permissions changed."""
    if any(version and version.blob.mode == LINK for version in (before, after)):
        yield DiffLine("@", 0, say("a symbolic link, shown by its target"))
    elif before and after and before.permissions != after.permissions:
        modes = {"old": f"{before.permissions:o}", "new": f"{after.permissions:o}"}
        yield DiffLine("@", 0, say("the permissions changed from {old} to {new}", **modes))


def audit(services: Services, span: Span, task: str | None) -> Report:
    """Without a `task`, the changes are held against what the agent was asked."""
    from sofagent_tui.core.audit.uncommitted import audit_trees

    with _sides(services, span) as sides:
        start, trees = sides.start, (sides.old.tree, sides.new.tree)
        task = task or _asked(services, start, sides.until)
        return audit_trees(services, start.workspace, sides.git(), trees, (start.at, sides.until), task)


def _asked(services: Services, start: Checkpoint, until: float) -> str | None:
    """The session's task, and the starts of its prompts from this checkpoint on."""
    row = rows.get(services.store, start.vendor or "", start.session or "")
    later = records.of_workspace(services.store, start.workspace, start.seq)
    prompts = [each.prompt for each in later if each.agent == start.agent and each.at <= until]
    return "\n".join(dict.fromkeys(filter(None, (row and row.task, *prompts)))) or None


def present(services: Services, shadow: Shadow) -> Snapshot:
    """The workspace as it is now, under the settings' limit on a file's size."""
    return snapshot(shadow, services.home, load_policy(services.store).largest_file_mb * MB)


def require_kept(shadow: Shadow, checkpoint: Checkpoint) -> None:
    if shadow.missing([checkpoint.files.tree]):
        raise UserError(say("the files of checkpoint {id} were deleted from our folder", id=checkpoint.id))


@contextlib.contextmanager
def _sides(services: Services, span: Span) -> Iterator[_Sides]:
    """The two snapshots that are compared."""
    start, now = records.get(services.store, span.checkpoint), services.clock()
    with borrowed(services.home, start.workspace) as shadow:
        require_kept(shadow, start)
        current = cache(lambda: present(services, shadow))
        if span.reach == "now":
            notes = list(left_out_notes(start.files, current()))
            yield _Sides(shadow, start, now, start.files, current(), notes)
            return
        later = records.of_workspace(services.store, start.workspace, start.seq)
        stretches = stretches_of(shadow, later, current, span.reach == "turn")
        end = stretches[-1].end if stretches else start
        old, new = start.files, end.files if end else current()
        if span.reach == "session":
            old, new = _without_others(shadow, old, new, stretches)
        notes = [*doubts(services.store, later, stretches, now), *left_out_notes(old, new)]
        yield _Sides(shadow, start, end.at if end else now, old, new, notes)


def _without_others(
    shadow: Shadow, old: Snapshot, new: Snapshot, stretches: list[Stretch]
) -> tuple[Snapshot, Snapshot]:
    """Two snapshots that differ by what changed within the turns, and not by what changed between them.

    Where others changed the very same lines of a file in between, their change cannot be left out.
    """
    steps: dict[str, list[tuple[Version | None, Version | None]]] = {}
    for stretch in stretches:
        for path, both in stretch.changed.items():
            steps.setdefault(path, []).append(both)
    net: Changes = {}
    for path, own in steps.items():
        first, last = own[0][0], own[-1][1]
        outcome, without = taken_back(shadow, last, own)
        net[path] = first if outcome == "conflict" else without, last
    before = with_versions(shadow, old, {path: both[0] for path, both in net.items()})
    after = with_versions(shadow, before, {path: both[1] for path, both in net.items()})
    return before, after._replace(left_out=new.left_out)
