"""The keys of the Hub pane, and of its preview."""

from __future__ import annotations

from sofagent_tui.core.base.i18n import say
from sofagent_tui.tui.actions.action import Action

ACTIONS = (
    Action(
        "hub.deploy",
        ("d",),
        say("deploy"),
        say("Fill in the template, preview it and deploy it"),
        footer=True,
        writes=True,
    ),
    Action(
        "hub.activate",
        ("a",),
        say("activate"),
        say("Make the deployed workflow the active one"),
        footer=True,
        writes=True,
    ),
    Action(
        "hub.rollback",
        ("u",),
        say("roll back"),
        say("Undo the last deployment or activation"),
        footer=True,
        writes=True,
    ),
    Action("hub.new", ("n",), say("new"), say("Start a template of your own"), footer=True, writes=True),
    Action("hub.view", ("v",), say("README"), say("Switch between the graph and the README"), footer=True),
    Action("hub.fetch", ("r",), say("fetch"), say("Fetch the git sources again"), footer=True, writes=True),
    Action(
        "preview.activate",
        ("a",),
        say("activate too"),
        say("Activate with this deployment, or not"),
        footer=True,
    ),
    Action("preview.edit", ("e",), say("edit"), say("Edit a file before it is written"), footer=True),
    Action("preview.keep", ("m",), say("keep mine"), say("Settle a conflict your way"), footer=True),
    Action(
        "preview.replace",
        ("t",),
        say("take the template's"),
        say("Settle a conflict the template's way"),
        footer=True,
    ),
)
