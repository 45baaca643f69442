"""Undo as the panel and the commands see it: what it would do, and doing it."""

import contextlib
import os
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, UserError
from sofagent_tui.core.calls.queries import checkouts_with_open_turn
from sofagent_tui.core.checkpoints import records
from sofagent_tui.core.checkpoints.planning import Outcome, Plan, Wish, plan
from sofagent_tui.core.checkpoints.records import Checkpoint
from sofagent_tui.core.checkpoints.shadow import borrowed, folder_of, opened
from sofagent_tui.core.checkpoints.telling import note_undone
from sofagent_tui.core.checkpoints.undoing import Undone, carry_out
from sofagent_tui.core.env.home import operator
from sofagent_tui.core.gate.checkpointing import close_turn
from sofagent_tui.core.node.review import present, require_kept
from sofagent_tui.core.sessions import rows
from sofagent_tui.core.sessions.listing import stands
from sofagent_tui.core.sessions.names import name_of
from sofagent_tui.core.store import storable
from sofagent_tui.core.store.ledger import digest
from sofagent_tui.core.store.services import Services

__all__ = ["Checkpoint", "Undone", "Wish", "name_of"]


class Preview(NamedTuple):
    """What an undo would do."""

    files: list[tuple[str, Outcome]]
    notes: list[str]
    token: str
    """Differs if the undo would do anything else."""
    working: dict[str, str]
    """By id, the name of each session that is at work in the workspace. Offer to stop them first."""

    def having(self, *outcomes: Outcome) -> list[str]:
        return [path for path, outcome in self.files if outcome in outcomes]


def outcome_phrase(outcome: Outcome) -> str:
    return {
        "restore": say("put back"),
        "remove": say("removed"),
        "merge": say("merged: somebody else's later change stays"),
        "overwrite": say("overwritten, with somebody else's change"),
        "keep": say("kept: somebody else changed it"),
        "conflict": say("left alone: somebody else's change is in the way"),
        "blocked": say("left alone: no checkpoint can hold what is there now"),
    }[outcome]


def preview(services: Services, checkpoint_id: str, wish: Wish) -> Preview:
    checkpoint = records.get(services.store, checkpoint_id)
    with borrowed(services.home, checkpoint.workspace) as shadow:
        require_kept(shadow, checkpoint)
        found = plan(shadow, services.store, checkpoint, present(services, shadow), wish, services.clock())
    files = [(step.path, step.outcome) for step in found.steps]
    return Preview(files, found.notes, _token(found), _at_work(services, checkpoint.workspace))


def _at_work(services: Services, workspace: str) -> dict[str, str]:
    store, now = services.store, services.clock()
    return {
        row.id: row.name
        for row in rows.latest(store, now - rows.RECENT)
        if row.workspace == storable(workspace)
        or workspace in checkouts_with_open_turn(store, row.vendor, row.vendor_id)
        if stands(store, row, now).state in ("working", "waiting", "asking")
    }


def undo(services: Services, checkpoint_id: str, wish: Wish, token: str | None = None) -> Undone:
    """Puts files back. With the `token` of a preview, only if that still holds."""
    services.require_writable()
    store, checkpoint = services.store, records.get(services.store, checkpoint_id)
    with opened(folder_of(services.home, checkpoint.workspace), checkpoint.workspace) as shadow:
        require_kept(shadow, checkpoint)
        # These objects are all that will be left of the files, so they must be on the disk.
        shadow.env |= {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "core.fsync", "GIT_CONFIG_VALUE_0": "all"}
        current, now = present(services, shadow), services.clock()
        found = plan(shadow, store, checkpoint, current, wish, now)
        if token not in (None, _token(found)):
            raise UserError(say("The files have changed since the preview: look again."))
        # An agent that goes on starts a new turn, and so waits for the lock and is then told.
        close_turn(store, checkpoint.agent)
        undone = carry_out(shadow, store, found, current, operator(), now)
        # The files are back, so a disk that is full by now is no reason to say otherwise.
        with contextlib.suppress(*EXPECTED):
            if undone.restored:
                note_undone(store, checkpoint.agent, undone.restored, now)
    return undone


def inside(workspace: str, given: str) -> str:
    """A path as the operator typed it, from the workspace's root."""
    here = os.getcwd() if f"{os.getcwd()}/".startswith(f"{workspace}/") else workspace
    folder, name = os.path.split(whole := os.path.abspath(os.path.join(here, given)))
    # A link inside the workspace is not followed, as the undo may be about to replace it.
    if not f"{whole}/".startswith(f"{workspace}/"):
        whole = os.path.join(os.path.realpath(folder), name)
    if not f"{whole}/".startswith(f"{workspace}/"):
        raise UserError(say("{path} is outside the workspace", path=given))
    return os.path.relpath(whole, workspace)


def inside_remote(workspace: str, given: str) -> str:
    """The same for another host's workspace, where this machine's working folder and links mean nothing."""
    path = os.path.relpath(os.path.join("/", workspace, given), os.path.join("/", workspace))
    if path.split("/")[0] == "..":
        raise UserError(say("{path} is outside the workspace", path=given))
    return path


def _token(found: Plan) -> str:
    return digest(found.steps)
