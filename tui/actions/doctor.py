"""The keys of the Doctor pane."""

from __future__ import annotations

from sofagent_tui.core.base.i18n import say
from sofagent_tui.tui.actions.action import Action

ACTIONS = (
    Action("doctor.fix", ("f",), say("fix"), say("Show this check's safe fixes, and make them"), True, True),
    Action("doctor.fix_all", ("F",), say("fix all"), say("Show every safe fix, and make them"), True, True),
    Action("doctor.accept", ("A",), say("accept"), say("Accept the changed config.yml"), True, True),
    Action("doctor.visit", ("o",), say("go there"), say("Go to the pane that has more on this check"), True),
    Action("doctor.run", ("r",), say("check again"), say("Run every check again"), True),
    Action("doctor.theirs", ("s",), say("sofagent's"), say("Run sofagent's own doctor too"), True, True),
)
