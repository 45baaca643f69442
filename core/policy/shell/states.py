"""The states that the shell may be in at one point of a line.

States in the same folder are merged, and each variable then has a set of values. They are told apart again
only for a command that uses the variable, so ten `if`s make ten pairs of values, not a thousand states.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from sofagent_tui.core.policy.marks import LOST
from sofagent_tui.core.policy.shell.limits import MAX_FOLDERS, MAX_VALUES, TooComplex

Value = str | tuple[str, ...] | None
"""A text, an array, or None where the line has not set the variable."""
Values = frozenset[Value]
UNSET: Values = frozenset([None])


class Undecided(Exception):
    """A command needs a variable that may have several values. It is then judged once for each."""

    def __init__(self, name: str, values: Iterable[Value]) -> None:
        self.name, self.values = name, sorted(values, key=repr)


class State(NamedTuple):
    folder: str
    variables: Mapping[str, Values]
    """What the line has set. `@` holds the arguments, and `name()` says which function has that name."""
    ok: bool = True
    """Whether the last command succeeded."""

    def value(self, name: str) -> Value:
        values = self.variables.get(name, UNSET)
        if len(values) > 1:
            raise Undecided(name, values)
        return next(iter(values))

    def setting(self, name: str, *values: Value) -> "State":
        """This state, but the variable has one of these values."""
        return self._replace(variables={**self.variables, name: _bounded(frozenset(values))})


def merged(states: Iterable[State]) -> list[State]:
    """One state for each folder and outcome, which takes in all those given."""
    found: dict[tuple[str, bool], State] = {}
    for state in states:
        ours, theirs = state.variables, found.setdefault((state.folder, state.ok), state).variables
        if ours is not theirs:
            both = {
                name: _bounded(ours.get(name, UNSET) | theirs.get(name, UNSET)) for name in {*ours, *theirs}
            }
            found[state.folder, state.ok] = state._replace(variables=both)
    if len(found) > 2 * MAX_FOLDERS:
        raise TooComplex
    return [found[key] for key in sorted(found)]


def either(states: Iterable[State]) -> list[State]:
    """The states after a command that may succeed or fail."""
    return merged(State(folder, variables, ok) for folder, variables, _ok in states for ok in (True, False))


def afresh(states: Iterable[State]) -> list[State]:
    """The states where the last outcome no longer matters."""
    return merged(State(folder, variables) for folder, variables, _ok in states)


def _bounded(values: Values) -> Values:
    lost = len(values) > MAX_VALUES or len(values) > 1 and any(LOST in (value or "") for value in values)
    return frozenset([LOST]) if lost else values
