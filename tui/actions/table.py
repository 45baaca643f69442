"""The panes, and all actions in one table. Each pane keeps its own rows in the file of its name."""

from __future__ import annotations

import os
from importlib import import_module

from sofagent_tui.core.i18n import say
from sofagent_tui.core.settings import Section
from sofagent_tui.tui.actions import shell
from sofagent_tui.tui.actions.action import Action

_ALL_PANES = {
    "overview": say("Overview"),
    "approvals": say("Approvals"),
    "logs": say("Logs"),
    "audit": say("Audit"),
    "doctor": say("Doctor"),
    "think": say("Think"),
    "hub": say("Hub"),
}
_FOLDER = os.path.join(os.path.dirname(__file__), "..", "panes")
PANES = {name: title for name, title in _ALL_PANES.items() if os.path.exists(f"{_FOLDER}/{name}/pane.py")}
"""`tui/panes/<name>/pane.py` has the class `<Name>Pane`, and `tui/actions/<name>.py` its `ACTIONS`."""

ACTIONS: tuple[Action, ...] = (
    *(
        Action(f"tab.{name}", (str(number),), title, say("Go to {pane}", pane=title))
        for number, (name, title) in enumerate(_ALL_PANES.items(), 1)
        if name in PANES
    ),
    *(action for name in PANES for action in import_module(f"{__package__}.{name}").ACTIONS),
    *shell.ACTIONS,
)


def remapped(keys: Section) -> dict[str, Action]:
    """Every action by id, with the keys that the settings give it."""
    actions = {action.id: action for action in ACTIONS}
    for action_id in keys.only(actions).data:
        actions[action_id] = actions[action_id]._replace(keys=tuple(keys.texts(action_id)))
    return actions
