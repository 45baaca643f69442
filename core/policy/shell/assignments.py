"""Words such as `name=value`, `name+=value`, `name[1]=value` and `name=(a b)`."""

from __future__ import annotations

import re

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.policy.marks import VARIABLE
from sofagent_tui.core.policy.shell.reading import Scope
from sofagent_tui.core.policy.shell.tree import Array, Word
from sofagent_tui.core.policy.shell.variables import is_private


def assign(word: Word, expander: Scope) -> tuple[str, str] | None:
    """Sets the variable, if the word is an assignment. Returns its name, and its value as one text."""
    if not (found := _split(word)):
        return None
    name, index, adds, rest = found
    value: str | tuple[str, ...]
    if isinstance(array := rest[-1], Array):
        value = tuple(
            re.sub(r"^\[.*?\]=", VARIABLE, item) for each in array.words for item in expander.words(each)
        )
        _look_into([expander.text(each) for each in array.words if str(each[0]).startswith("[")], expander)
    else:
        value = expander.value(rest)
    if index is not None:
        _look_into([expander.text(index)], expander)
        # We keep the items, but not their places.
        value = tuple(item + VARIABLE for item in (*_items(expander.state.value(name) or ()), *_items(value)))
    elif adds:
        old = expander.variable(name, shown=False)
        value = (
            old + value if isinstance(old, str) and isinstance(value, str) else (*_items(old), *_items(value))
        )
    text = " ".join(_items(value))
    expander.walk.check_number(name, text, expander)
    expander.state = expander.state.setting(name, value)
    return name, text


def park_unless_private(name: str, expander: Scope) -> None:
    if not is_private(name):
        expander.walk.collector.park(say("setting {name} changes what later commands do", name=name), "run")
    # To zsh these are the tables of its commands, so that any later word may mean anything.
    expander.walk.flawed |= name.removeprefix("dis_") in ("functions", "aliases", "galiases", "BASH_ALIASES")


def _split(word: Word) -> tuple[str, Word | None, bool, Word] | None:
    """An assignment's name, its index, whether it adds, and its value."""
    first = word[0]
    if not (isinstance(first, str) and (start := re.match(r"([A-Za-z_][A-Za-z_0-9]*)(\+?=|\[)", first))):
        return None
    rest: Word = [first[start.end() :], *word[1:]]
    if start[2] != "[":
        return start[1], None, start[2] == "+=", rest
    for at, piece in enumerate(rest):
        if isinstance(piece, str) and (end := re.search(r"\]\+?=", piece)):
            return start[1], [*rest[:at], piece[: end.start()]], False, [piece[end.end() :], *rest[at + 1 :]]
    return None


def _items(value: str | tuple[str, ...]) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else value


def _look_into(subscripts: list[str], expander: Scope) -> None:
    for subscript in subscripts:
        from sofagent_tui.core.policy.shell.arithmetic import work_out

        work_out(f"[{subscript}]", expander)
