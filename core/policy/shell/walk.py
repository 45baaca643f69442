"""Follows a line as the shell would, through every way that it could go, and collects its parts."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Mapping, Sequence

from sofagent_tui.core.base.effects import Effect
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.policy.marks import LOST, OUTPUT, SOME_OUTPUT, VARIABLE, is_known, unmarked
from sofagent_tui.core.policy.parts import Part
from sofagent_tui.core.policy.protected import Protected
from sofagent_tui.core.policy.shell import limits
from sofagent_tui.core.policy.shell.assignments import assign, park_unless_private
from sofagent_tui.core.policy.shell.commands import PartCollector
from sofagent_tui.core.policy.shell.limits import Budget, Endless, TooComplex
from sofagent_tui.core.policy.shell.reading import Reading, Scope
from sofagent_tui.core.policy.shell.runners import SHELLS
from sofagent_tui.core.policy.shell.states import State, Undecided, Value, afresh, either, merged
from sofagent_tui.core.policy.shell.syntax import Parser, flattened
from sofagent_tui.core.policy.shell.tree import Command, Script, literal
from sofagent_tui.core.policy.shell.variables import is_private
from sofagent_tui.core.policy.shell.words import Expander
from sofagent_tui.core.policy.workspace import Workspace

_DECLARERS = ("export", "local", "declare", "typeset", "readonly", "integer", "float")
_JUMPS = ("break", "continue", "return")
_BUILTINS = {
    *_DECLARERS, *_JUMPS, "exit", "shift", "let", "read", "mapfile", "readarray", "getopts", "unset", "set",
    "printf", "test", "[", "[[",
}  # fmt: skip
"""Those that `builtins.py` follows."""
_MOVES = ("cd", "pushd", "popd")
_TAKE_INPUT = ("read", "mapfile", "readarray", "cat", "xargs", *SHELLS)
"""Inside a group or a loop, these are taken to read what is fed to the whole."""


def parts_of(
    line: str, folder: str, workspace: Workspace, protected: Protected, taught: Mapping[str, Sequence[Effect]]
) -> list[Part]:
    """The parts of a line, under bash and under zsh. `taught` are the effects that the operator has named."""
    # Lone surrogates have a meaning of their own in a word, and the shell never sees what follows a NUL.
    plain = line.encode(errors="replace").decode().replace("\0", "?")
    start = State(os.path.normpath(folder), {})
    parts: list[Part] = []
    try:
        if len(line) > limits.LONGEST:
            raise Endless
        for zsh in False, True:
            walk = Walk(workspace, protected, taught, zsh)
            walk.script(plain, start, flawed=plain != line)
            parts += map(_as_zsh_runs_it, walk.collector.parts) if zsh else walk.collector.parts
            if not walk.zsh_differs:
                break
    except Endless:
        return [Part(refusal=say("the command is too long to judge; put it in a file, or split it"))]
    return [part for part in dict.fromkeys(parts) if part != Part()]


def _as_zsh_runs_it(part: Part) -> Part:
    """Zsh does not split `$command`, so `npm test` may be one word. Nothing runs under such a name."""
    unsplit = part.effects == ("unknown",) and any(" " in word for word in part.words[:3])
    return Part(part.touches, layers=part.layers, folder=part.folder) if unsplit else part


class Walk(Reading):
    """One reading of a line, as bash or as zsh."""

    def __init__(
        self, workspace: Workspace, protected: Protected, taught: Mapping[str, Sequence[Effect]], zsh: bool
    ) -> None:
        super().__init__(PartCollector(workspace, protected, self._nested, taught), zsh)
        self._skimming = False
        self._count = self._skimmed = 0
        self._printed = SOME_OUTPUT
        """What the last command prints, where that is plain to see."""
        self._input = ""
        """What the enclosing group or loop is fed."""
        self._running: tuple[list[str], State] = ([], State("", {}))
        """The command that is being judged, which may start another shell."""

    def check_number(self, name: str, value: str, expander: Scope) -> None:
        """Looks into a value whose variable may be a number, so that the shell works it out."""
        if (name in self.numbers or not is_private(name)) and not value.isdecimal():
            from sofagent_tui.core.policy.shell.arithmetic import look_into

            look_into(value, expander)

    def script(self, text: str, state: State, flawed: bool = False, plain_sh: bool = False) -> list[State]:
        """Judges a whole line, and returns the states after it."""
        outer, script, commands = (self.flawed, self.uncalled), Script(), None
        self.flawed, self.uncalled = flawed, {}
        try:
            commands = Parser(text, script).commands()
            if (
                len(text) > limits.MAX_LENGTH
                or self._skimming
                or sum(map(len, script.lists)) > limits.MAX_COMMANDS
            ):
                raise TooComplex
            states = self.follow(commands, [state])
            while self.uncalled:
                from sofagent_tui.core.policy.shell.compounds import call

                key, where = self.uncalled.popitem()
                call(self, key, None, where)
        except (TooComplex, RecursionError, ValueError):
            self.give_up()
            if commands is None:
                with contextlib.suppress(RecursionError):
                    Parser(flattened(text), script).commands()
            self._skim(script, state)
            states = either([state])
        if self.flawed or script.flawed or plain_sh and script.needs_bash:
            reason = say("the command uses shell syntax that the gate cannot follow")
            self.collector.unclear(reason, text)
            self.collector.parts[-1] = Part(park_reason=reason, unwaivable=True)
        self.flawed, self.uncalled = outer
        return states

    def follow(self, commands: list[Command], states: list[State]) -> list[State]:
        """Judges a list of commands from each of these states, and returns the states after it."""
        pipelines: list[list[Command]] = []
        for command in commands:
            if command.joined_by == "|" and pipelines:
                pipelines[-1].append(command)
            else:
                pipelines.append([command])
        before = last = states
        for pipeline in pipelines:
            operator = pipeline[0].joined_by
            if operator == ";":
                before = states = afresh(states)
            runs = [state for state in states if operator == ";" or state.ok == (operator == "&&")]
            after = [each for state in runs for each in self._pipeline(pipeline, state)]
            last = states or last
            if not runs and last:
                # We think that it cannot be reached. It is judged all the same.
                last = self._pipeline(pipeline, last[0])[-1:] or last
            skipped = [state for state in states if operator != ";" and state.ok != (operator == "&&")]
            states = before if pipeline[-1].background else merged([*after, *skipped])
        return states

    def output(self, commands: list[Command], state: State) -> str:
        """Judges the commands of a substitution, and returns what they print."""
        if self._skimming:
            return SOME_OUTPUT
        self.follow(commands, [state])
        return self._printed.rstrip("\n") if len(commands) == 1 else SOME_OUTPUT

    def simple(self, words: list[str], assigned: dict[str, str], expander: Scope, fed: str) -> list[State]:
        """Judges a simple command whose words are expanded. `assigned` is put in its environment."""
        if isinstance(function := expander.state.value(words[0] + "()"), str):
            from sofagent_tui.core.policy.shell.compounds import call

            state = expander.state
            for name, value in assigned.items():
                state = state.setting(name, value, *state.variables.get(name, [None]))
            return call(self, function, tuple(words[1:]), state)
        while words[0] in ("builtin", "command", "time") and {*words[1:2]} & {*_MOVES, *_BUILTINS, "eval"}:
            words = words[1:]
        program = words[0]
        if LOST in "".join((*words, fed, *assigned.values())) and program not in (
            "echo",
            "printf",
            "[",
            "[[",
        ):
            self.give_up()
        if program in ("shopt", "setopt", "set"):
            self.globs_dots |= "dot" in "".join(words).lower()
        if program in _MOVES:
            from sofagent_tui.core.policy.shell.folders import change_folder

            for name in assigned:
                park_unless_private(name, expander)
            return change_folder(words, expander)
        judged = False
        if program in _BUILTINS:
            from sofagent_tui.core.policy.shell.builtins import follow_builtin

            judged = follow_builtin(words, expander, fed)
        seen = expander.state
        for name, value in assigned.items():
            seen = seen.setting(name, value)
            if judged and name != "IFS":
                park_unless_private(name, expander)
        if judged:
            self.collector.parts.append(Part(layers=(tuple(map(unmarked, words)),)))
        else:
            self._running = words, seen
            self.collector.command(
                words, seen.folder, fed, [f"{name}={value}" for name, value in assigned.items()]
            )
        if program == "eval":
            return self.script(unmarked(" ".join(words[1:])), seen)
        if program in _JUMPS:
            self.jumps.append(expander.state)
        if program == "exit" and len(words) < 3 and all(map(str.isdecimal, words[1:])):
            return []
        return either([expander.state])

    def _skim(self, script: Script, state: State) -> None:
        """Judges each command by itself, so that a limit hides nothing that is plainly refused."""
        self._skimmed += sum(map(len, script.lists))
        if self._skimmed > limits.MAX_SKIMMED:
            raise Endless
        before, self._skimming = self._skimming, True
        self.budget = self.budget if before else Budget()
        for commands in script.lists:
            for command in commands:
                with contextlib.suppress(TooComplex, RecursionError, ValueError):
                    self._decided(
                        command, State(state.folder, {}), self._printed * (command.joined_by == "|")
                    )
        self._skimming = before

    def _nested(self, text: str, folder: str) -> None:
        """Judges a line that another shell runs."""
        (words, state), outer = self._running, (self._zsh, self._input, self.jumps)
        shell = next((name for name in map(os.path.basename, words) if name in SHELLS), "sh")
        # That shell sees only the variables that were exported, so their values are guesses.
        guesses = {
            name: frozenset(map(_guessed, values))
            for name, values in state.variables.items()
            if name.isidentifier() and name not in ("IFS", "PWD")
        }
        self._zsh, self._input, self.jumps = self._zsh and shell == "zsh", "", []
        try:
            self.script(text, State(folder, guesses), plain_sh=shell not in ("bash", "zsh"))
        finally:
            self._running, (self._zsh, self._input, self.jumps) = (words, state), outer

    def _pipeline(self, pipeline: list[Command], state: State) -> list[State]:
        fed, states = "", [state]
        for command in pipeline:
            states = self._command(command, state, fed)
            fed = self._printed
        if len(pipeline) > 1:
            # Bash runs the last command in a subshell, and zsh does not.
            return either([state, *states])
        return [each._replace(ok=each.ok != pipeline[0].negated) for each in states]

    def _command(self, command: Command, state: State, fed: str) -> list[State]:
        """Judges a command once for each value that the variables which it uses may have."""
        self._count += 1
        if self._count > limits.MAX_COMMANDS:
            raise TooComplex
        try:
            return self._decided(command, state, fed)
        except Undecided as undecided:
            name, values = undecided.name, undecided.values
        states, printed = [], {}
        for value in values:
            states += self._command(command, state.setting(name, value), fed)
            printed[self._printed] = True
        self._printed = "\n".join(printed) + OUTPUT * (len(printed) > 1)
        return merged(states)

    def _decided(self, command: Command, state: State, piped: str) -> list[State]:
        expander, fed = Expander(self, state), piped
        words, assigned = self._expanded(command, expander) if command.kind == "simple" else ([], {})
        parts: list[Part] = []
        if command.redirects:
            from sofagent_tui.core.policy.shell.redirects import redirected

            fed, parts = redirected(command.redirects, expander, piped)
        if words:
            fed = fed or self._input * (words[0] in _TAKE_INPUT)
            states = self.simple(words, assigned, expander, fed)
        elif command.kind == "simple" or self._skimming:
            for name in assigned:
                park_unless_private(name, expander)
            states = either([expander.state])
        else:
            from sofagent_tui.core.policy.shell.compounds import follow_compound

            outer, self._input = self._input, fed + OUTPUT if fed else self._input
            try:
                states = follow_compound(command, expander)
            finally:
                self._input = outer
        self.collector.parts += parts
        # To zsh, redirects alone mean `cat`, and a command that writes to a file still feeds its pipe.
        self._printed = self.collector.printed(words or ["cat"], state.folder, fed)
        plain = all(redirect.operator.startswith("<<") for redirect in command.redirects)
        if is_known(self._printed) and not (plain and words and not self.functions):
            self._printed += OUTPUT
        # A redirect that fails stops its command.
        return states if plain else [*states, state._replace(ok=False)]

    def _expanded(self, command: Command, expander: Expander) -> tuple[list[str], dict[str, str]]:
        """A simple command's words, and the assignments before them. These last only if no word follows."""
        rest, assigned = command.words[::-1], {}
        assigning = Expander(self, expander.state)
        while rest and (assignment := assign(rest[-1], assigning)):
            assigned[assignment[0]] = assignment[1]
            rest.pop()
        declares, words = rest and literal(rest[-1]) in _DECLARERS, []
        for word in reversed(rest):
            if declares and (assignment := assign(word, expander)):
                words.append("=".join(assignment))
            else:
                words += expander.words(word)
        if assigned and not words:
            expander.state = assigning.state
        return words, assigned


def _guessed(value: Value) -> Value:
    return value + VARIABLE if isinstance(value, str) else None
