"""Where `cd`, `pushd` and `popd` lead."""

from __future__ import annotations

import os

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.policy.marks import is_known, unmarked
from sofagent_tui.core.policy.parts import Part, touches, within
from sofagent_tui.core.policy.shell.reading import Scope
from sofagent_tui.core.policy.shell.states import State


def change_folder(words: list[str], expander: Scope) -> list[State]:
    """The states after one of these commands, which is judged as a listing of the folder."""
    state, collector = expander.state, expander.walk.collector
    operands = [word for word in words[1:] if word not in ("--", "-L", "-P")]
    stack = tuple(state.value("DIRSTACK") or ()) if words[0] != "cd" else ()
    if words[0] == "popd" or words[0] == "pushd" and not operands:
        target = stack[-1] if stack and not operands else "-"
        stack = stack[:-1]
    elif operands == ["-"]:
        target = "".join(state.value("OLDPWD") or "-")
    elif len(operands) == 2 and expander.walk.as_zsh():
        # To zsh, these are a piece of the present path and what takes its place.
        target = state.folder.replace(operands[0], operands[1], 1)
    else:
        target = operands[0] if operands else "".join(expander.variable("HOME"))
    bases = "".join(state.value("CDPATH") or os.environ.get("CDPATH", ""))
    if searched := bases and not target.startswith(("/", "./", "../")):
        choices = (os.path.join(state.folder, unmarked(base), unmarked(target)) for base in bases.split(":"))
        target = next(filter(os.path.isdir, choices), target)
    if unsure := len(operands) > 1 or not is_known(target) or target.startswith(("-", "+")) or searched:
        collector.park(say("the gate cannot tell where {command} leads", command=words[0]), "read")
    found = touches("list", unmarked(target), state.folder)
    places = [found[0].spelt] if len(found) == 1 and "-P" not in words else [each.path for each in found]
    expander.walk.budget.spend(len(collector.parts) // 4)
    sure = not unsure and all(_is_there(place, state.folder, collector.parts) for place in places)
    collector.parts.append(Part(found, layers=(tuple(map(unmarked, words)),)))
    moved = state.setting("OLDPWD", state.folder).setting("PWD", None)
    if words[0] != "cd":
        moved = moved.setting("DIRSTACK", (*stack, state.folder) if words[0] == "pushd" else stack)
    return [
        *(State(place, moved.variables) for place in places),
        *([] if sure else [state._replace(ok=False)]),
    ]


def _is_there(place: str, here: str, before: list[Part]) -> bool:
    """Whether `cd` cannot fail: the folder is there or holds this one, and nothing before may remove it."""
    above = within(here, place)
    if not (above or os.access(place + "/", os.X_OK)):
        return False
    real = os.path.realpath(place)
    for part in (each for outer in before if outer.park_reason for each in outer.with_inner()):
        removes = (
            touch for touch in part.touches if touch.how == "remove" or touch.how == "name" and not above
        )
        if any(within(real, touch.path) or within(place, touch.spelt) for touch in removes):
            return False
        # Another branch may lack the folder.
        if not above and (part.words[:1] == ("git",) or "unknown" in part.effects):
            return False
    return True
