"""Checkpoints as the panel and the commands see them: what changed, what an undo would do, and doing it."""

import os
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.base.secrets import mask
from sofagent_tui.core.checkpoints import records
from sofagent_tui.core.checkpoints.comparing import Change, change_of, compare
from sofagent_tui.core.checkpoints.planning import Outcome, Plan, Wish, plan
from sofagent_tui.core.checkpoints.records import Checkpoint, Snapshot
from sofagent_tui.core.checkpoints.shadow import Shadow, opened
from sofagent_tui.core.checkpoints.snapshots import snapshot
from sofagent_tui.core.checkpoints.undoing import Undone, carry_out
from sofagent_tui.core.env.home import operator
from sofagent_tui.core.files import MB
from sofagent_tui.core.policy import load_policy
from sofagent_tui.core.store.ledger import digest
from sofagent_tui.core.store.services import Services

__all__ = ["Checkpoint", "Undone", "Wish"]
_LONGEST_DIFF = MB


class ChangedFile(NamedTuple):
    path: str
    change: Change


class Preview(NamedTuple):
    """What an undo would do."""

    files: list[tuple[str, Outcome]]
    notes: list[str]
    token: str
    """Differs if the undo would do anything else."""

    def having(self, *outcomes: Outcome) -> list[str]:
        return [path for path, outcome in self.files if outcome in outcomes]


def change_word(change: Change) -> str:
    return {"added": say("added"), "changed": say("changed"), "removed": say("removed")}[change]


def outcome_phrase(outcome: Outcome) -> str:
    return {
        "restore": say("put back"),
        "remove": say("removed"),
        "merge": say("merged: somebody else's later change stays"),
        "overwrite": say("overwritten, with somebody else's change"),
        "keep": say("kept: somebody else changed it"),
        "conflict": say("left alone: somebody else's change is in the way"),
    }[outcome]


def changes(services: Services, checkpoint_id: str, until: str | None = None) -> list[ChangedFile]:
    """What differs between a checkpoint and a later one, or else the present."""
    first = records.get(services.store, checkpoint_id)
    with opened(services.home, first.workspace, looking=True) as shadow:
        last = _later(services, shadow, until)
        found = compare(shadow, first.files, last)
    # A file that has grown too large to keep is still there.
    return [
        ChangedFile(
            path, "changed" if path in last.left_out or path in first.files.left_out else change_of(*versions)
        )
        for path, versions in sorted(found.items())
    ]


def diff(services: Services, checkpoint_id: str, path: str, until: str | None = None) -> str:
    """One file's changes as a patch, with secrets masked."""
    first = records.get(services.store, checkpoint_id)
    with opened(services.home, first.workspace, looking=True) as shadow:
        trees = first.files.tree, _later(services, shadow, until).tree
        patch = shadow.git(
            "diff-tree",
            "-r",
            "-p",
            "--no-renames",
            "--no-ext-diff",
            "--no-textconv",
            *trees,
            "--",
            f":(literal){path}",
        )
    return mask(patch.decode(errors="replace"))[:_LONGEST_DIFF]


def preview(services: Services, checkpoint_id: str, wish: Wish) -> Preview:
    checkpoint = records.get(services.store, checkpoint_id)
    with opened(services.home, checkpoint.workspace, looking=True) as shadow:
        found = plan(
            shadow, services.store, checkpoint, _later(services, shadow, None), wish, services.clock()
        )
    return Preview([(step.path, step.outcome) for step in found.steps], found.notes, _token(found))


def undo(services: Services, checkpoint_id: str, wish: Wish, token: str | None = None) -> Undone:
    """Puts files back. With the `token` of a preview, only if that still holds."""
    services.require_writable()
    checkpoint, now = records.get(services.store, checkpoint_id), services.clock()
    with opened(services.home, checkpoint.workspace) as shadow:
        # These objects are all that will be left of the files, so they must be on the disk.
        shadow.env |= {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "core.fsync", "GIT_CONFIG_VALUE_0": "all"}
        current = _later(services, shadow, None)
        found = plan(shadow, services.store, checkpoint, current, wish, now)
        if token not in (None, _token(found)):
            raise UserError(say("The files have changed since the preview: look again."))
        return carry_out(shadow, services.store, found, current, operator(), now)


def inside(workspace: str, given: str) -> str:
    """A path as the operator typed it, from the workspace's root."""
    here = os.getcwd() if f"{os.getcwd()}/".startswith(f"{workspace}/") else workspace
    folder, name = os.path.split(os.path.abspath(os.path.join(here, given)))
    if (path := os.path.relpath(os.path.join(os.path.realpath(folder), name), workspace)).split("/")[
        0
    ] == "..":
        raise UserError(say("{path} is outside the workspace", path=given))
    return path


def _later(services: Services, shadow: Shadow, checkpoint_id: str | None) -> Snapshot:
    if checkpoint_id:
        return records.get(services.store, checkpoint_id).files
    return snapshot(shadow, services.home, load_policy(services.store).largest_file_mb * MB)


def _token(found: Plan) -> str:
    return digest(found.steps)
