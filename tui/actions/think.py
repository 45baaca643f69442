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
    Action(
        "think.merge",
        ("m",),
        say("merge"),
        say("Merge the marked lessons, or the group, into the selected one"),
        footer=True,
        writes=True,
    ),
    Action(
        "think.apart",
        ("n",),
        say("keep apart"),
        say("Stop grouping these lessons: they are neither the same nor opposed"),
        footer=True,
        writes=True,
    ),
    Action(
        "think.similar",
        ("d",),
        say("similar"),
        say("Show the lessons that are alike or opposed"),
        footer=True,
    ),
    Action(
        "think.files",
        ("i",),
        say("files"),
        say("Show every instruction file that agents load here"),
        footer=True,
    ),
    Action(
        "think.fit",
        ("B",),
        say("fit budget"),
        say("Propose what to retire to fit the budget"),
        footer=True,
        writes=True,
    ),
    Action("think.mark", ("v",), say("mark"), say("Mark the lesson, to act on several at once"), footer=True),
    Action("think.mark_all", ("V",), say("mark all"), say("Mark every lesson in the list, or none")),
    Action("think.edit", ("E",), say("edit entry"), say("Edit a whole entry"), footer=True, writes=True),
    Action(
        "think.editor",
        ("o",),
        say("$EDITOR"),
        say("Edit a whole entry, or an instruction file, in $EDITOR"),
        footer=True,
        writes=True,
    ),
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
