"""The actions of the Think pane."""

from __future__ import annotations

from sofagent_tui.core.base.i18n import say
from sofagent_tui.tui.actions.action import Action

_SHOWN_CHANGE = {"footer": True, "writes": True}

ACTIONS = (
    Action("think.add", ("L", "a"), say("add"), say("Add a lesson"), **_SHOWN_CHANGE),
    Action(
        "think.confirm",
        ("c",),
        say("confirm"),
        say("Stand behind the lesson, which also makes it fresh"),
        **_SHOWN_CHANGE,
    ),
    Action("think.reword", ("e",), say("reword"), say("Reword the lesson in each sighting"), **_SHOWN_CHANGE),
    Action("think.retire", ("x",), say("retire"), say("Move the lesson to the archive"), **_SHOWN_CHANGE),
    Action("think.undo", ("u",), say("undo"), say("Take back the last change to think.md"), **_SHOWN_CHANGE),
    Action("think.edit", ("E",), say("edit entry"), say("Edit a whole entry"), **_SHOWN_CHANGE),
    Action("think.editor", ("o",), say("$EDITOR"), say("Edit a whole entry in $EDITOR"), writes=True),
    Action(
        "think.retire_stale",
        ("X",),
        say("retire stale"),
        say("Move every stale lesson to the archive"),
        **_SHOWN_CHANGE,
    ),
    Action("think.sort", ("s",), say("sort"), say("Sort the lessons another way"), footer=True),
    Action("think.cycle", ("f",), say("state"), say("Show one kind of lesson after another"), footer=True),
    Action("think.brief", ("b",), say("brief"), say("Show what agents are told at their start")),
)
