"""What the modules that follow a line share: one reading of it, and the scope of one of its commands.

`walk.Walk` and `words.Expander` fill in what is left open here. The rarer syntax has modules of its own,
which know only these two classes and are loaded when a line needs them.
"""

from __future__ import annotations

import os

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.secrets import names_secret
from sofagent_tui.core.policy.marks import SOME_NUMBER, VARIABLE, marks_of
from sofagent_tui.core.policy.parts import Part
from sofagent_tui.core.policy.shell.commands import PartCollector
from sofagent_tui.core.policy.shell.limits import Budget
from sofagent_tui.core.policy.shell.states import State, Value
from sofagent_tui.core.policy.shell.tree import Command, Word


class Reading:
    """What one reading of a line, as bash or as zsh, has found so far."""

    def __init__(self, collector: PartCollector, zsh: bool) -> None:
        self.collector, self._zsh = collector, zsh
        self.budget = Budget()
        self.flawed = self.zsh_differs = False
        self.globs_dots = False
        """Whether the line has set the option with which `*` matches hidden files too."""
        self.functions: dict[str, Command] = {}
        self.uncalled: dict[str, State] = {}
        """The functions that nothing has called yet, and where they were defined."""
        self.calls = 0
        """How many calls of functions are open."""
        self.jumps: list[State] = []
        """The state at each `break`, `continue` and `return`."""
        self.locals: set[str] = set()
        self.numbers: set[str] = set()
        """The variables that have been declared to be local, and to be numbers."""

    def as_zsh(self) -> bool:
        """Whether this is zsh's reading. It is asked only where that matters, so asking calls for one."""
        self.zsh_differs = True
        return self._zsh

    def give_up(self) -> None:
        """Notes that a limit has kept something from being judged."""
        reason = say("the command is too large or involved to work out")
        self.collector.parts.append(Part(park_reason=reason, unjudged=True))

    def note_outside(self, name: str) -> None:
        """Notes the use of a variable that the line has not set."""
        if names_secret(name):
            does = say("uses the secret in the variable {name}", name=name)
            reason = say("it {does}", does=does)
            self.collector.parts.append(Part(park_reason=reason, effects=("secret",), does=does))

    def check_number(self, name: str, value: str, expander: Scope) -> None:
        raise NotImplementedError

    def follow(self, commands: list[Command], states: list[State]) -> list[State]:
        raise NotImplementedError

    def output(self, commands: list[Command], state: State) -> str:
        raise NotImplementedError

    def simple(self, words: list[str], assigned: dict[str, str], expander: Scope, fed: str) -> list[State]:
        raise NotImplementedError


class Scope:
    """The folder and variables in which the words of one command are expanded."""

    def __init__(self, walk: Reading, state: State) -> None:
        self.walk = walk
        self.state = state
        """It changes where a word sets a variable, as `${name:=text}` does."""

    def variable(self, name: str, shown: bool = True) -> str | tuple[str, ...]:
        """A variable's value, or a marked guess. With `shown`, the value itself reaches the command."""
        if name in ("?", "$", "!", "#"):
            return SOME_NUMBER
        if name.isdecimal() and int(name) and isinstance(given := self.state.value("@"), tuple):
            return "".join(given[int(name) - 1 : int(name)]) + marks_of("".join(given))
        value: Value = self.state.value("@" if name == "*" else name)
        if value is not None:
            self.walk.budget.spend(
                sum(map(len, value)) // 20 if isinstance(value, tuple) else len(value) // 20
            )
            return value
        if name in ("HOME", "PWD"):
            return self.state.folder if name == "PWD" else os.path.expanduser("~")
        if shown:
            self.walk.note_outside(name)
        # The agent's shell need not have our environment, but a guess is enough to find what is refused.
        guess = os.environ.get(name, "")
        return (guess if guess.startswith("/") or name in ("USER", "LOGNAME") else "…") + VARIABLE

    def words(self, word: Word) -> list[str]:
        raise NotImplementedError

    def value(self, word: Word) -> str:
        raise NotImplementedError

    def text(self, word: Word) -> str:
        raise NotImplementedError

    def pattern(self, word: Word) -> str:
        raise NotImplementedError
