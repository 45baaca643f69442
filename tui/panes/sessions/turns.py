"""The stretches of a session's work that can be reviewed and undone."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.node.review import ChangedFile, Span, Turn

if TYPE_CHECKING:
    from sofagent_tui.core.node.interface import Node


class Work(NamedTuple):
    """A turn, an undo, or all of a session's turns in one workspace."""

    span: Span
    name: str
    turn: Turn
    """For a whole session, its first."""
    about: str = ""


def work_of(node: Node, session_id: str) -> list[Work]:
    """The whole session first, and then its turns, newest first. It is empty without checkpoints."""
    turns = node.turns(session_id)
    checkpoints = {each.id: each for each in node.checkpoints(session_id)}
    firsts = {turn.workspace: turn for turn in reversed(turns)}
    whole = [
        Work(Span(turn.checkpoint, "session"), say("Whole session"), turn, os.path.basename(workspace))
        for workspace, turn in firsts.items()
    ]
    single, number, names = [], 0, dict[str, str]()
    for turn in turns:
        number += not turn.is_undo
        name = names[turn.checkpoint] = say("An undo") if turn.is_undo else say("Turn {n}", n=number)
        start = checkpoints.get(turn.checkpoint)
        about = start.prompt if start else ""
        if start and start.undoes in names:
            about = say("undoes: {turn}", turn=names[start.undoes])
        single.append(Work(Span(turn.checkpoint, "turn"), name, turn, about))
    return whole + single[::-1]


def last_change(works: list[Work]) -> Work | None:
    """The newest turn or undo that has changed a file, or that still goes on."""
    return next(
        (work for work in works if work.span.reach == "turn" and work.turn.changed is not False), None
    )


def changed_files(node: Node, session_id: str) -> list[ChangedFile]:
    """What the session has changed in all."""
    wholes = [work for work in work_of(node, session_id) if work.span.reach == "session"]
    return [file for work in wholes for file in node.review(work.span).files]
