"""The actions of the Approvals pane."""

from __future__ import annotations

from sofagent_tui.core.base.i18n import say
from sofagent_tui.tui.actions.action import Action

ACTIONS = (
    Action(
        "approvals.confirm", ("enter",), say("confirm"), say("Confirm the approval"), footer=True, writes=True
    ),
    Action("approvals.disarm", ("escape",), say("cancel"), say("Do not approve after all"), footer=True),
    Action(
        "approvals.approve",
        ("a",),
        say("approve"),
        say("Approve the call, then confirm"),
        footer=True,
        writes=True,
    ),
    Action(
        "approvals.deny",
        ("d",),
        say("deny"),
        say("Deny the call, with a reason if you like"),
        footer=True,
        writes=True,
    ),
    Action(
        "approvals.waive",
        ("w",),
        say("waive"),
        say("Approve the call, and calls like it for a while"),
        footer=True,
        writes=True,
    ),
    Action(
        "approvals.edit",
        ("e",),
        say("edit"),
        say("Edit the arguments, then approve"),
        footer=True,
        writes=True,
    ),
    Action(
        "approvals.teach",
        ("t",),
        say("teach"),
        say("Tell the gate what this program or tool does"),
        footer=True,
        writes=True,
    ),
    Action(
        "approvals.save_rule",
        ("s",),
        say("save rule"),
        say("Save the rule that your approvals suggest"),
        footer=True,
        writes=True,
    ),
    Action(
        "approvals.revoke", ("x",), say("revoke"), say("End the selected waiver"), footer=True, writes=True
    ),
    Action(
        "approvals.resume",
        ("r",),
        say("resume run"),
        say("Have sofagent resume an answered loop run"),
        footer=True,
        writes=True,
    ),
    Action(
        "approvals.abort", ("X",), say("abort run"), say("End a loop run of sofagent's for good"), writes=True
    ),
    Action(
        "approvals.deny_all",
        ("D",),
        say("deny all"),
        say("Deny every parked call of this agent"),
        writes=True,
    ),
    Action(
        "approvals.lesson", ("L",), say("lesson"), say("Add a lesson from a denial"), footer=True, writes=True
    ),
    Action(
        "approvals.history",
        ("v",),
        say("history"),
        say("Switch between the queue and the history"),
        footer=True,
    ),
    Action(
        "approvals.people",
        ("f",),
        say("hide passed"),
        say("Hide or show the calls that needed nobody"),
        footer=True,
    ),
)
