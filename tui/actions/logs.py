"""The actions of the Logs pane."""

from __future__ import annotations

from sofagent_tui.core.base.i18n import say
from sofagent_tui.tui.actions.action import Action

ACTIONS = (
    Action("logs.follow", ("F",), say("pause"), say("Follow the end of the log, or pause"), footer=True),
    Action("logs.source", ("v",), say("source"), say("Open one source raw, or the timeline"), footer=True),
    Action("logs.search", ("S", "ctrl+f"), say("search"), say("Search all of the log"), footer=True),
    Action("logs.older_match", ("n",), say("older"), say("Go to the match above"), footer=True),
    Action("logs.newer_match", ("N",), say("newer"), say("Go to the match below"), footer=True),
    Action("logs.older_failure", ("[",), say("last failure"), say("Go to the failure above"), footer=True),
    Action("logs.newer_failure", ("]",), say("next failure"), say("Go to the failure below")),
    Action("logs.level", ("f",), say("level"), say("Show everything, warnings and failures, or failures")),
    Action("logs.right", ("l", "right"), say("pan right"), say("Show more of the ends of long lines")),
    Action("logs.left", ("h", "left"), say("pan left"), say("Go back toward the starts of long lines")),
)
