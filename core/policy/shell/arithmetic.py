"""Text that the shell works out as a number, which can run commands.

In both shells `a[$(command)]` runs the command, even where it is only the value of a variable that is named.
"""

from __future__ import annotations

import re

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.policy.marks import SOME_NUMBER, unmarked
from sofagent_tui.core.policy.shell.reading import Scope
from sofagent_tui.core.policy.shell.syntax import Parser
from sofagent_tui.core.policy.shell.tree import Script

_NAME = r"(?<!\w)[A-Za-z_]\w*+"
_ASSIGNED = rf"({_NAME})\s*(?:(?:[-+*/%&|^]|<<|>>)?=(?!=)|\+\+|--)|(?:\+\+|--)\s*({_NAME})"


def work_out(expression: str, expander: Scope) -> None:
    """Judges an arithmetic expression, and forgets the values of the variables that it sets."""
    park_unproven(expander)
    look_into(expression, expander)
    for before, after in re.findall(_ASSIGNED, expression):
        expander.state = expander.state.setting(before or after, SOME_NUMBER)


def park_unproven(expander: Scope) -> None:
    expander.walk.collector.park(say("the shell's arithmetic can run a command"), "run")


def look_into(expression: str, expander: Scope) -> None:
    """Judges the commands in the subscripts of an expression, and of each variable that it leads to."""
    waiting = [expression]
    seen: set[str] = set()
    while waiting:
        text = waiting.pop()
        if "[" in text:
            expand_again(text[text.index("[") :], expander)
        for name in sorted(set(re.findall(_NAME, text)) - seen):
            seen.add(name)
            for value in expander.state.variables.get(name, ()):
                waiting += [value] if isinstance(value, str) else value or ()


def expand_again(text: str, expander: Scope) -> None:
    """Judges the substitutions in a value that the shell expands once more."""
    if "$(" in text or "`" in text:
        script = Script()
        expander.text(Parser(unmarked(text), script).quoted())
        expander.walk.flawed |= script.flawed
