"""The actions of the Think pane."""

from __future__ import annotations

from sofagent_tui.core.base.i18n import say
from sofagent_tui.tui.actions.action import Action

ACTIONS = (
    Action("think.add", ("L", "a"), say("add"), say("Add a lesson"), footer=True, writes=True),
    Action(
        "think.confirm",
        ("c",),
        say("confirm"),
        say("Stand behind the lesson, which also makes it fresh"),
        footer=True,
        writes=True,
    ),
    Action(
        "think.reword",
        ("e",),
        say("reword"),
        say("Reword the lesson in each sighting"),
        footer=True,
        writes=True,
    ),
    Action(
        "think.retire", ("x",), say("retire"), say("Move the lesson to the archive"), footer=True, writes=True
    ),
    Action(
        "think.undo",
        ("u",),
        say("undo"),
        say("Take back the last change to think.md"),
        footer=True,
        writes=True,
    ),
    Action("think.edit", ("E",), say("edit entry"), say("Edit a whole entry"), footer=True, writes=True),
    Action("think.editor", ("o",), say("$EDITOR"), say("Edit a whole entry in $EDITOR"), writes=True),
    Action(
        "think.retire_stale",
        ("X",),
        say("retire stale"),
        say("Move every stale lesson to the archive"),
        footer=True,
        writes=True,
    ),
    Action("think.sort", ("s",), say("sort"), say("Sort the lessons another way"), footer=True),
    Action("think.cycle", ("f",), say("state"), say("Show one kind of lesson after another"), footer=True),
    Action("think.brief", ("b",), say("brief"), say("Show what agents are told at their start")),
)
