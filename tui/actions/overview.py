"""The actions of the Overview."""

from __future__ import annotations

from sofagent_tui.core.base.i18n import say
from sofagent_tui.tui.actions.action import Action

ACTIONS = (
    Action(
        "overview.go",
        ("enter",),
        say("go there"),
        say("Go to what is selected, in its own pane"),
        footer=True,
    ),
    Action(
        "overview.loop",
        ("e",),
        say("sofagent's loop"),
        say("Show sofagent's schedules, failure ledger, skill scores and A/B results"),
    ),
    Action(
        "overview.connect",
        ("c",),
        say("set up"),
        say("Connect your agents, choose a profile and answer a test call"),
        footer=True,
        writes=True,
    ),
)
