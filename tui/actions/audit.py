"""The actions of the Audit pane."""

from __future__ import annotations

from sofagent_tui.core.base.i18n import say
from sofagent_tui.tui.actions.action import Action

ACTIONS = (
    Action("audit.next", ("n",), say("next finding"), say("Show the next finding in the diff"), footer=True),
    Action(
        "audit.run", ("r",), say("audit"), say("Audit a commit, a range or the staged changes"), footer=True
    ),
    Action(
        "audit.catch_up",
        ("a",),
        say("audit all"),
        say("Audit every commit that no audit saw, or stop doing so"),
        footer=True,
        writes=True,
    ),
    Action(
        "audit.report",
        ("R",),
        say("report"),
        say("Save a period's report as HTML, Markdown or CSV"),
        footer=True,
        writes=True,
    ),
    Action("audit.waive", ("w",), say("waive"), say("Waive a finding for a while"), footer=True, writes=True),
    Action("audit.verdict", ("f",), say("verdict"), say("Show only one verdict, in turn"), footer=True),
    Action(
        "audit.chains", ("c",), say("chains"), say("Show what the check of the chains found"), footer=True
    ),
    Action(
        "audit.unaudited",
        ("v",),
        say("unaudited"),
        say("Switch between the reports and the commits that no audit saw"),
        footer=True,
    ),
    Action("audit.rule", ("F",), say("rule"), say("Show only the reports in which one rule fired")),
    Action(
        "audit.trend",
        ("t",),
        say("trend"),
        say("Show the trend by day, and the rules that fire most"),
        footer=True,
    ),
    Action(
        "audit.everywhere",
        ("e",),
        say("all projects"),
        say("List the reports of all projects, or of this one"),
        footer=True,
    ),
    Action("audit.lesson", ("L",), say("lesson"), say("Add a lesson from a finding"), writes=True),
    Action("audit.accept", ("A",), say("accept config"), say("Accept a changed config.yml"), writes=True),
)
