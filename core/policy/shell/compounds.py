"""Follows groups, conditions, loops and functions."""

from __future__ import annotations

from collections.abc import Callable

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.policy.marks import LOST, SOME_VALUE, UNRESOLVED, is_known
from sofagent_tui.core.policy.shell.assignments import park_unless_private
from sofagent_tui.core.policy.shell.limits import TooComplex
from sofagent_tui.core.policy.shell.reading import Reading, Scope
from sofagent_tui.core.policy.shell.states import UNSET, State, afresh, either, merged
from sofagent_tui.core.policy.shell.tree import Command, literal

_ROUNDS = 8
"""A variable that still gets new values after so many rounds of a loop is given up as `LOST`."""
_DEEPEST_CALL = 8


def follow_compound(command: Command, expander: Scope) -> list[State]:
    """The states after a compound command."""
    walk, kind = expander.walk, command.kind
    if kind in ("for", "select"):
        return _for(command, expander)
    if kind == "[[":
        _test(command, expander)
    else:
        for word in command.words:
            expander.value(word)
    states = [expander.state]
    if kind == "{":
        return walk.follow(command.bodies[0], states)
    if kind == "if":
        return _if(walk, command.bodies, states)
    if kind in ("while", "until"):
        condition, body = command.bodies
        return either(_repeated(walk, states, lambda each: _round(walk, condition, body, each)))
    if kind == "function":
        walk.collector.park(say("it defines the function {name}", name=command.name), "run")
        walk.functions[key := str(id(command))] = command
        walk.uncalled[key] = expander.state
        return [expander.state.setting(command.name + "()", key)]
    for body in command.bodies:
        # A subshell leaves nothing behind. A branch of a `case` may run or not, and may fall into the next.
        after = walk.follow(body, states)
        states = states if kind == "(" else afresh([*states, *after])
    return either(states)


def call(walk: Reading, key: str, arguments: tuple[str, ...] | None, state: State) -> list[State]:
    """The states after a call of a function. Its arguments are None where they are not known."""
    if walk.calls >= _DEEPEST_CALL:
        raise TooComplex
    walk.uncalled.pop(key, None)
    start, walk.calls = len(walk.jumps), walk.calls + 1
    try:
        after = walk.follow(walk.functions[key].bodies[0], [state.setting("@", arguments)])
    finally:
        walk.calls -= 1
    ended = []
    for each in [*after, *walk.jumps[start:]]:
        for name in walk.locals:
            # It may have been local, so that it has its old value again.
            values = each.variables.get(name, UNSET)
            each = each.setting(name, *values, *state.variables.get(name, values))
        ended.append(each.setting("@", *state.variables.get("@", UNSET)))
    return either(ended)


def _if(walk: Reading, bodies: list[list[Command]], states: list[State]) -> list[State]:
    ended = []
    for condition, branch in zip(bodies[:-1:2], bodies[1::2], strict=True):
        tested = walk.follow(condition, states) or states
        # A branch that seems out of reach is judged all the same.
        ended += walk.follow(branch, [each for each in tested if each.ok] or tested)
        states = [each for each in tested if not each.ok] or tested
    return either([*ended, *walk.follow(bodies[-1], states)])


def _round(walk: Reading, condition: list[Command], body: list[Command], states: list[State]) -> list[State]:
    """The states after one round of a loop, and at each point where that round may have been left."""
    start = len(walk.jumps)
    tested = walk.follow(condition, states) if condition else []
    return afresh([*tested, *walk.follow(body, tested or states), *walk.jumps[start:]])


def _repeated(
    walk: Reading, states: list[State], one_round: Callable[[list[State]], list[State]]
) -> list[State]:
    """The states after any number of rounds: it goes on until a round brings nothing new."""
    states, rounds = afresh(states), 0
    while (after := merged([*states, *one_round(states)])) != states:
        if (rounds := rounds + 1) >= _ROUNDS:
            before = {each.folder: each.variables for each in states}
            after = [
                _widened(each, State(each.folder, before.get(each.folder, each.variables))) for each in after
            ]
        states = after
    return states


def _widened(state: State, before: State) -> State:
    for name, values in state.variables.items():
        if values != before.variables.get(name) and _is_plain_variable(name):
            state = state.setting(name, LOST)
    return state


def _is_plain_variable(name: str) -> bool:
    return name not in ("OLDPWD", "PWD") and not name.endswith("()")


def _for(command: Command, expander: Scope) -> list[State]:
    walk, name, body = expander.walk, command.name, command.bodies[0]
    values = [value for word in command.words for value in expander.words(word)]
    park_unless_private(name, expander)
    states, start = [expander.state], len(walk.jumps)

    def one_round(before: list[State], *given: str) -> list[State]:
        return _round(walk, [], body, [each.setting(name, *given) for each in before])

    if command.kind == "select":
        walk.collector.park(UNRESOLVED, "read")
    for value in values or [SOME_VALUE]:
        walk.check_number(name, value, expander)
        if values and is_known(value) and command.kind == "for":
            states = one_round(states, value) or states
        else:
            # It may stand for any number of words.
            states = _repeated(walk, states, lambda before: one_round(before, value))  # noqa: B023
    return either([*states, *walk.jumps[start:]])


def _test(command: Command, expander: Scope) -> None:
    """Judges each comparison of a `[[ … ]]` as a `test` of its own."""
    clauses: list[list[str]] = [[]]
    for word in command.words:
        if literal(word) in ("&&", "||", "(", ")") or literal(word) == "!" and not clauses[-1]:
            clauses.append([])
        else:
            clauses[-1].append(expander.value(word))
    for clause in filter(None, clauses):
        expander.walk.flawed |= len(clause) > 3 or len(clause) == 2 and not clause[0].startswith("-")
        expander.walk.simple(["[[", *clause, "]]"], {}, expander, "")
