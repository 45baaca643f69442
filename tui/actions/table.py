"""The panes, and all actions in one table. Each pane keeps its own rows in the file of its name."""

from __future__ import annotations

from importlib import import_module

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.env.settings import Section
from sofagent_tui.tui.actions import shell
from sofagent_tui.tui.actions.action import Action, is_key, is_typing

PANES = {
    "overview": say("Overview"),
    "approvals": say("Approvals"),
    "logs": say("Logs"),
    "audit": say("Audit"),
    "doctor": say("Doctor"),
    "think": say("Think"),
    "hub": say("Hub"),
    "sessions": say("Sessions"),
}
"""`tui/panes/<name>/pane.py` has the class `<Name>Pane`, and `tui/actions/<name>.py` its `ACTIONS`."""

ACTIONS: tuple[Action, ...] = (
    *(
        Action(f"tab.{name}", (str(number),), title, say("Go to {pane}", pane=title))
        for number, (name, title) in enumerate(PANES.items(), 1)
    ),
    *(action for name in PANES for action in import_module(f"{__package__}.{name}").ACTIONS),
    *shell.ACTIONS,
)


_TOGETHER = (*({name, "pane", "move", "tab", "app"} for name in PANES), {"dialog", "preview", "move"})
"""The scopes whose keys are on offer at the same time."""
_WHILE_TYPING = ("dialog.confirm", "dialog.submit", "dialog.editor", "dialog.cancel")


def remapped(keys: Section) -> dict[str, Action]:
    """Every action by id, with the keys that the settings give it."""
    usual = {action.id: action for action in ACTIONS}
    changed = {name: usual[name]._replace(keys=_keys_for(name, keys)) for name in keys.only(usual).data}
    # Settings that give Ctrl+Z to another action keep it there.
    if any("ctrl+z" in action.keys for action in changed.values()):
        usual["app.suspend"] = usual["app.suspend"]._replace(keys=())
    actions = usual | changed
    # From the last, so that of two lines that clash the later one is named.
    for action in reversed(changed.values()):
        for other in actions.values():
            if (shared := set(action.keys) & set(other.keys)) and _rivals(usual[action.id], usual[other.id]):
                message = say("'{key}' is also the key of {other}", key=min(shared), other=other.id)
                keys.fail(action.id, message)
    return actions


def _keys_for(action_id: str, keys: Section) -> tuple[str, ...]:
    value = keys.data[action_id]
    # YAML reads the key `9` as a number.
    names = tuple(map(str, value if isinstance(value, list) else [] if value is None else [value]))
    for name in names:
        if not is_key(name):
            message = say(
                "'{key}' is not a key: write one character, or a name such as enter, space, f5 or ctrl+x",
                key=name,
            )
            keys.fail(action_id, message)
    if action_id in _WHILE_TYPING and all(map(is_typing, names)):
        keys.fail(action_id, say("{action} needs a key that is not used for typing", action=action_id))
    return names


def _rivals(one: Action, other: Action) -> bool:
    """Two that share a key as they come take turns with it, and so may share any."""
    take_turns = one is other or set(one.keys) & set(other.keys)
    return not take_turns and any({one.scope, other.scope} <= scopes for scopes in _TOGETHER)
