"""A session's turns, as its checkpoints show them, and what changed in each."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.calls import queries
from sofagent_tui.core.calls.records import Record
from sofagent_tui.core.checkpoints.comparing import Changes, compare
from sofagent_tui.core.checkpoints.records import Checkpoint, Snapshot
from sofagent_tui.core.checkpoints.shadow import Shadow
from sofagent_tui.core.store import Store


class Turn(NamedTuple):
    """A session's work in one workspace, from a prompt to the reply. An undo is a turn of the operator's."""

    checkpoint: str
    """The id of the checkpoint from which to review or undo it."""
    workspace: str
    started_at: float
    ended_at: float | None
    """None while it goes on."""
    changed: bool | None
    """Whether any file changed. None while it goes on."""
    is_undo: bool


class Stretch(NamedTuple):
    """A part of a turn, or an undo: the time between two checkpoints, and what changed in it."""

    start: Checkpoint
    end: Checkpoint | None
    """None while it goes on."""
    changed: Changes


def turns_of(checkpoints: list[Checkpoint]) -> list[Turn]:
    """The turns that one session's checkpoints mark, oldest first."""
    turns: list[Turn] = []
    open_in: dict[str, tuple[int, Checkpoint]] = {}
    for each in checkpoints:
        if each.workspace in open_in and each.kind != "discard":
            position, start = open_in.pop(each.workspace)
            changed = (start.files.tree, start.files.modes) != (each.files.tree, each.files.modes)
            turns[position] = turns[position]._replace(ended_at=each.at, changed=changed)
        if each.workspace not in open_in and _starts_work(each):
            open_in[each.workspace] = len(turns), each
            turns.append(Turn(each.id, each.workspace, each.at, None, None, each.kind == "undo"))
    return turns


def stretches_of(
    shadow: Shadow, later: list[Checkpoint], present: Callable[[], Snapshot], one_turn: bool
) -> list[Stretch]:
    """A session's own work since the first of a workspace's checkpoints `later`, with its undos."""
    own, found = [each for each in later if each.agent == later[0].agent], []
    for start, end in zip(own, [*own[1:], None], strict=True):
        if _starts_work(start):
            found.append(Stretch(start, end, compare(shadow, start.files, end.files if end else present())))
        if one_turn and (end is None or end.kind != "discard"):
            break
    return found


def calls_during(store: Store, stretches: list[Stretch], now: float) -> Iterator[Record]:
    """The calls that any agent was free to make in the workspace during these turns."""
    for start, end, _changed in stretches:
        if start.kind != "undo":
            yield from queries.let_run_in(store, start.workspace, start.at, end.at if end else now)


def doubts(store: Store, later: list[Checkpoint], stretches: list[Stretch], now: float) -> Iterator[str]:
    """Why some of what changed in these stretches may not be the session's work."""
    agent = later[0].agent
    spans = [(start.seq, end.seq if end else later[-1].seq) for start, end, _changed in stretches]
    others = [each.seq for each in later if each.agent != agent]
    if any(first < seq <= last for first, last in spans for seq in others) or any(
        (record.call.vendor, record.call.session) != agent and record.effects != ("read",)
        for record in calls_during(store, stretches, now)
    ):
        yield say(
            "Another agent worked in this checkout meanwhile. What its shell changed cannot be told apart."
        )
    if any(
        changed and (not end or end.kind in ("start", "quit", "undo")) for _start, end, changed in stretches
    ):
        yield say("A turn has no recorded end, so your own edits after its start count as the agent's.")


def _starts_work(checkpoint: Checkpoint) -> bool:
    return checkpoint.kind in ("start", "discard", "undo")
