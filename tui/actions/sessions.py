"""The actions of the Sessions pane."""

from __future__ import annotations

from sofagent_tui.core.base.i18n import say
from sofagent_tui.tui.actions.action import Action

ACTIONS = (
    Action(
        "sessions.answer",
        ("a",),
        say("answer"),
        say("Answer its question, or go to its parked call"),
        footer=True,
    ),
    Action(
        "sessions.message", ("m",), say("message"), say("Send the agent a message"), footer=True, writes=True
    ),
    Action(
        "sessions.stop", ("s",), say("stop"), say("Stop this session, or resume it"), footer=True, writes=True
    ),
    Action("sessions.terminal", ("t",), say("terminal"), say("Go to the agent's tmux pane"), footer=True),
    Action(
        "sessions.changes", ("c",), say("changes"), say("Review what it changed, turn by turn"), footer=True
    ),
    Action(
        "sessions.undo",
        ("u",),
        say("undo"),
        say("Undo its last turn, or the selected turn or file"),
        footer=True,
        writes=True,
    ),
    Action(
        "sessions.undo_since",
        ("U",),
        say("undo since"),
        say("Undo the selected turn and all after it"),
        footer=True,
        writes=True,
    ),
    Action("sessions.audit", ("r",), say("audit"), say("Run the audit on its changes"), footer=True),
    Action(
        "sessions.usage",
        ("$",),
        say("cost"),
        say("Show the cost by day, project, model and session"),
        footer=True,
    ),
    Action("sessions.find", ("f",), say("find"), say("Search the whole story"), footer=True),
    Action("sessions.whole", ("z",), say("unfold"), say("Show long texts and diffs whole, or fold them")),
    Action("sessions.older", ("v",), say("older"), say("Switch between the last day's sessions and all")),
)
