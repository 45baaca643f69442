"""The shell's own commands that set variables, or that work their arguments out as arithmetic."""

from __future__ import annotations

import re

from sofagent_tui.core.base.effects import Effect
from sofagent_tui.core.policy.marks import OUTPUT, SOME_OUTPUT, VARIABLE, marks_of, unmarked
from sofagent_tui.core.policy.options import Arguments
from sofagent_tui.core.policy.shell.arithmetic import look_into, work_out
from sofagent_tui.core.policy.shell.assignments import park_unless_private
from sofagent_tui.core.policy.shell.limits import MAX_VALUES
from sofagent_tui.core.policy.shell.readers import not_read_only
from sofagent_tui.core.policy.shell.reading import Scope
from sofagent_tui.core.policy.shell.states import UNSET
from sofagent_tui.core.policy.shell.tree import is_name

_COMPARISONS = {"-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-v", "-t"}


def follow_builtin(words: list[str], expander: Scope, fed: str) -> bool:
    """Applies a builtin to the expander's state. Returns whether that has judged it too."""
    program, rest = words[0], words[1:]
    if program in ("test", "[", "[["):
        _look_into(rest if _COMPARISONS.intersection(rest) else [], expander)
    elif program == "printf":
        _printf(rest, expander)
    elif program == "set":
        _set(rest, expander)
    elif program in ("read", "mapfile", "readarray", "getopts"):
        return _read(program, rest, expander, fed)
    elif program == "let":
        work_out(" ".join(rest), expander)
        return True
    elif program == "unset":
        _unset(rest, expander)
        return True
    elif program in ("exit", "return", "break", "continue", "shift"):
        if not (count := "".join(rest) or "1").isdecimal():
            work_out(" ".join(rest), expander)
        if program == "shift" and isinstance(given := expander.state.value("@"), tuple):
            shifted = given[int(count) :] if count.isdecimal() else tuple(each + VARIABLE for each in given)
            expander.state = expander.state.setting("@", shifted)
        return program != "exit"
    else:
        return _declare(program, rest, expander)
    return False


def _look_into(words: list[str], expander: Scope) -> None:
    for word in words:
        look_into(word, expander)


def _printf(words: list[str], expander: Scope) -> None:
    if words[:1] == ["-v"] and words[1:]:
        _look_into(words[1:2], expander)
        guess = "".join(words[3:] if words[2:3] == ["%s"] else words[2:3])
        expander.state = expander.state.setting(words[1], guess + OUTPUT)
        words = words[2:]
    if re.search(r"%[^sb%]|\\[uU]", "".join(words[:2])):
        _look_into(words[1:], expander)


def _set(words: list[str], expander: Scope) -> None:
    if "--" in words or words and words[0][:1] not in "-+":
        given = words[words.index("--") + 1 :] if "--" in words else words
        expander.state = expander.state.setting("@", tuple(given))


def _unset(words: list[str], expander: Scope) -> None:
    _look_into([word for word in words if not is_name(word)], expander)
    expander.walk.collector.park(not_read_only("unset"), "run")
    for name in words:
        if "-f" in words:
            expander.state = expander.state.setting(name + "()", None)
            continue
        functions = expander.state.variables.get(name + "()", UNSET)
        emptied = expander.state.setting(name, None if name == "IFS" else VARIABLE)
        expander.state = emptied.setting(name + "()", None, *functions)


def _read(program: str, words: list[str], expander: Scope, fed: str) -> bool:
    """Each variable may get any line of the input or, where there are several variables, any word."""
    arguments = Arguments(words, "-rs -adnNptuOC=" if program == "read" else "-t -dnOsuCc=")
    names = [*arguments.values("-a"), *arguments.operands[program == "getopts" :]] or ["REPLY"]
    _look_into([word for word in words if not is_name(word)], expander)
    if program != "read" or any(name != "-r" for name, _value in arguments.options):
        expander.walk.collector.park(not_read_only(program), "read")
    pieces = unmarked(fed).split() if names[1:] else unmarked(fed).splitlines()
    guesses = [piece.strip() + marks_of(fed + OUTPUT) for piece in dict.fromkeys(pieces)] or [SOME_OUTPUT]
    for name in names:
        park_unless_private(name, expander)
        expander.walk.check_number(name, fed, expander)
        if program != "read" or arguments.has("-a") or len(guesses) > MAX_VALUES:
            expander.state = expander.state.setting(name, tuple(guesses))
        else:
            expander.state = expander.state.setting(name, *guesses)
    # `mapfile -C` runs a command.
    return not arguments.has("-C")


def _declare(program: str, words: list[str], expander: Scope) -> bool:
    """`export`, `local` and their like. Their plain assignments have been made, and stand here as text."""
    letters = "".join(word[1:] for word in words if word[:1] in ("-", "+"))
    operands = [word for word in words if word[:1] not in ("-", "+")]
    for operand in operands:
        name, equals, value = operand.partition("=")
        if not is_name(name) or set(letters) & set("iEF") or program in ("integer", "float"):
            look_into(operand, expander)
            expander.walk.numbers.add(name)
        elif equals and expander.state.variables.get(name, UNSET).isdisjoint(
            [value, tuple(value.split(" "))]
        ):
            expander.state = expander.state.setting(name, value)
        elif not equals and program != "export" and (program != "local" or not expander.walk.calls):
            # Zsh prints a variable that is declared again.
            expander.variable(name)
        if program != "export":
            expander.walk.locals.add(name)
    if program == "export":
        return False
    # Without a name it prints the environment. The other letters make one name stand for another, or change
    # each value.
    effect: Effect = "unknown" if set(letters) & set("nluT") else "run"
    expander.walk.collector.park(
        not_read_only(program), effect if operands and "m" not in letters else "secret"
    )
    return True
