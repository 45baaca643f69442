"""Follows a line as bash would, through every way that it could go, and collects its parts."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Mapping, Sequence

from sofagent_tui.core.base.effects import Effect
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.secrets import names_secret
from sofagent_tui.core.policy.marks import OUTPUT, VARIABLE, is_known, unmarked
from sofagent_tui.core.policy.parts import Access, Part, touches
from sofagent_tui.core.policy.protected import Protected
from sofagent_tui.core.policy.shell.commands import PartCollector
from sofagent_tui.core.policy.shell.globs import TooComplex
from sofagent_tui.core.policy.shell.syntax import Command, Redirect, Source
from sofagent_tui.core.policy.shell.variables import is_private
from sofagent_tui.core.policy.shell.words import UNRESOLVED, Expander, is_name
from sofagent_tui.core.policy.workspace import Workspace

MAX_LENGTH = 500_000
_MAX_COMMANDS = 2000
_MAX_WAYS = 32
"""Beyond these a line is only skimmed for what is refused."""
_LONGEST = 4_000_000
_MAX_SKIMMED = 20_000
"""Beyond these it is refused."""
_UNKNOWN_OUTPUT = "…" + OUTPUT

Variables = tuple[tuple[str, str], ...]
Way = tuple[str, Variables, bool]
"""One state that the shell may be in: its folder, what the line has set, and whether it last succeeded."""


def parts_of(
    line: str, folder: str, workspace: Workspace, protected: Protected, taught: Mapping[str, Sequence[Effect]]
) -> list[Part]:
    """The parts of a line. `taught` are the effects of the programs that the operator has named."""
    too_long = [Part(refusal=say("the command is too long to judge; put it in a file, or split it"))]
    if len(line) > _LONGEST:
        return too_long
    walk = _Walk(workspace, protected, taught)
    # Lone surrogates have a meaning of their own in `words`, and bash never sees what follows a NUL.
    plain = line.encode(errors="replace").decode().replace("\0", "?")
    try:
        walk.script(plain, (os.path.normpath(folder), (), True), flawed=plain != line)
    except _Endless:
        return too_long
    return [part for part in dict.fromkeys(walk.collector.parts) if part != Part()]


class _Endless(Exception):
    """The line has more commands than can be looked at, even one by one."""


class _Walk:
    def __init__(
        self, workspace: Workspace, protected: Protected, taught: Mapping[str, Sequence[Effect]]
    ) -> None:
        self.collector = PartCollector(workspace, protected, self._nested, taught)
        self._count = self._skimmed = 0
        self._printed = _UNKNOWN_OUTPUT
        """What the last command prints, where that is plain to see."""
        self._variables: Variables = ()

    def script(self, text: str, way: Way, flawed: bool = False) -> list[Way]:
        source = Source(text)
        try:
            if len(text) > MAX_LENGTH:
                raise TooComplex
            ways = self._list(source, source.commands(), [way])
        except (TooComplex, RecursionError, ValueError):
            reason = say("the command is too large or involved to work out")
            self.collector.parts.append(Part(park_reason=reason, unjudged=True))
            self._skim(source, way)
            return _either([way])
        for name in filter(names_secret, source.outside_variables):
            does = say("uses the secret in the variable {name}", name=name)
            self.collector.parts.append(
                Part(park_reason=say("it {does}", does=does), effects=("secret",), does=does)
            )
        if flawed or source.flawed:
            reason = say("the command uses shell syntax that the gate cannot follow")
            self.collector.unclear(reason, text)
            self.collector.parts[-1] = Part(park_reason=reason, unwaivable=True)
        return ways

    def _skim(self, source: Source, way: Way) -> None:
        """Judges each command and redirect by itself, so that a limit hides nothing that is plainly
        refused."""
        expander = Expander(source, way[0], {}, lambda _source, _commands: _UNKNOWN_OUTPUT)
        for operator, spans in source.every_command():
            self._skimmed += 1
            if self._skimmed > _MAX_SKIMMED:
                raise _Endless
            with contextlib.suppress(TooComplex, RecursionError, ValueError):
                if operator:
                    redirect = Redirect(operator)
                    redirect.target = spans[0]
                    self.collector.parts += self._redirect(redirect, expander, way[0])[1]
                elif words := [word for span in spans for word in expander.words(span)]:
                    self._simple(words, {}, way, "")

    def _nested(self, text: str, folder: str) -> None:
        # Another shell sees only the variables that were exported, so their values are guesses.
        self.script(text, (folder, tuple((name, value + VARIABLE) for name, value in self._variables), True))

    def _list(self, source: Source, commands: list[Command], ways: list[Way]) -> list[Way]:
        pipelines: list[list[Command]] = []
        for command in commands:
            if command.joined_by == "|" and pipelines:
                pipelines[-1].append(command)
            else:
                pipelines.append([command])
        before = ways
        for pipeline in pipelines:
            operator = pipeline[0].joined_by
            if operator == ";":
                before = ways = _distinct([(folder, variables, True) for folder, variables, _ok in ways])
            runs = [way for way in ways if operator == ";" or way[2] == (operator == "&&")]
            after = [each for way in runs for each in self._pipeline(source, pipeline, way)]
            if not runs and ways:
                # We think that it cannot be reached. It is judged all the same.
                self._pipeline(source, pipeline, ways[0])
            ways = before if pipeline[-1].background else _distinct([*after, *(set(ways) - set(runs))])
        return ways

    def _pipeline(self, source: Source, pipeline: list[Command], way: Way) -> list[Way]:
        fed, ways = "", [way]
        for command in pipeline:
            ways = self._command(source, command, way, fed)
            fed = self._printed
        negated = any(source.text[slice(*span)] == "!" for span in pipeline[0].words[:1])
        if len(pipeline) > 1:
            # Bash runs the last command in a subshell, and zsh does not.
            return _either([way, *ways])
        return [(folder, variables, ok != negated) for folder, variables, ok in ways]

    def _command(self, source: Source, command: Command, way: Way, fed: str) -> list[Way]:
        self._count += 1
        if self._count > _MAX_COMMANDS:
            raise TooComplex
        folder, variables, _ok = way
        expander, spans = self._expander(source, way), list(command.words)
        if spans and source.text[slice(*spans[0])] == "!":
            del spans[0]
        assigned: dict[str, str] = {}
        while spans and is_name(name := source.text[slice(*spans[0])].partition("=")[0]):
            start, end = spans[0]
            if start + len(name) == end:
                break
            seen = self._expander(source, (folder, (*variables, *assigned.items()), True))
            assigned[name] = seen.value((start + len(name) + 1, end))
            del spans[0]
        words = [word for span in spans for word in expander.words(span)]
        redirected = [self._redirect(redirect, expander, folder) for redirect in command.redirects]
        fed = next((text for text, _parts in reversed(redirected) if text is not None), fed)

        self._variables = (*variables, *assigned.items())
        if command.compound:
            ways = self._compound(source, source.sections(command.compound), way)
        else:
            ways = self._simple(words, assigned, way, fed)
        self.collector.parts += [part for _text, parts in redirected for part in parts]
        plain = all(redirect.operator.startswith("<<") for redirect in command.redirects)
        self._printed = self.collector.printed(words, folder, fed) if plain else _UNKNOWN_OUTPUT
        # A redirect that fails stops its command.
        return ways if plain else [*ways, (folder, variables, False)]

    def _simple(self, words: list[str], assigned: dict[str, str], way: Way, fed: str) -> list[Way]:
        folder, variables, _ok = way
        if words[:1] in (["builtin"], ["command"], ["time"]) and words[1:2] in (["cd"], ["pushd"], ["eval"]):
            words = words[1:]
        if words[:1] == ["export"]:
            assigned = dict(word.split("=", 1) for word in words[1:] if "=" in word)
        elif not words:
            for name in assigned:
                if not is_private(name):
                    self.collector.park(
                        say("setting {name} changes what later commands do", name=name), "run"
                    )
        elif words[0] in ("cd", "pushd") and not assigned:
            return self._cd(words, way)
        if words:
            own = [] if words[0] == "export" else [f"{name}={value}" for name, value in assigned.items()]
            self.collector.command(words, folder, fed, own)
        if words[:1] == ["eval"]:
            return self.script(unmarked(" ".join(words[1:])), way)
        if words[:1] == ["exit"]:
            return [(folder, variables, True)]
        if not words or words[0] == "export":
            variables = tuple({**dict(variables), **assigned}.items())
        elif words[0] in ("read", "unset", "declare", "local", "printf", "source", ".", "mapfile", "getopts"):
            variables = tuple(
                (name, value + VARIABLE if name in words else value) for name, value in variables
            )
        return _either([(folder, variables, True)])

    def _cd(self, words: list[str], way: Way) -> list[Way]:
        folder, variables, _ok = way
        operands = [word for word in words[1:] if word not in ("--", "-L", "-P")]
        target = operands[0] if operands else dict(variables).get("HOME", os.path.expanduser("~"))
        searched = os.environ.get("CDPATH") and not target.startswith(("/", "./", "../"))
        if len(operands) > 1 or not is_known(target) or target.startswith(("-", "+")) or searched:
            self.collector.park(say("the gate cannot tell where {command} leads", command=words[0]), "read")
        target = unmarked(target)
        found = touches("list", target, folder)
        self.collector.parts.append(Part(found, layers=(tuple(map(unmarked, words)),)))
        places = [found[0].spelt] if len(found) == 1 and "-P" not in words else [each.path for each in found]
        # Where the folder is there now and nothing before could have removed it, `cd` does not fail.
        sure = (
            all(os.access(place + "/", os.X_OK) for place in places) and not self.collector.changes_things()
        )
        return [
            *((place, variables, True) for place in places),
            *([] if sure else [(folder, variables, False)]),
        ]

    def _compound(self, source: Source, sections: list[tuple[str, list[Command]]], way: Way) -> list[Way]:
        keywords, bodies = [keyword for keyword, _commands in sections[1:]], dict(sections)
        if keywords == ["(", ")"] and not bodies[""]:
            self._list(source, bodies["("], [way])
            return _either([way])
        if keywords == ["{", "}"]:
            return self._list(source, bodies["{"], [way])
        if keywords == ["for", "in", "do", "done"]:
            return self._for(source, bodies, way)
        # The branches of an `if`, and the rounds of a `while`, may each run or not.
        source.flawed |= keywords[:1] not in (["if"], ["while"], ["until"])
        ways = [way]
        for _round in range(1 if keywords[:1] == ["if"] else 2):
            for _keyword, commands in sections:
                ways = _distinct([*ways, *self._list(source, commands, ways)])
        source.flawed |= keywords[:1] != ["if"] and len({each[:2] for each in ways}) > 1
        return _either(ways)

    def _for(self, source: Source, bodies: dict[str, list[Command]], way: Way) -> list[Way]:
        name = "".join(source.text[slice(*span)] for command in bodies["for"] for span in command.words)
        if not is_private(name):
            self.collector.park(say("setting {name} changes what later commands do", name=name), "run")
        source.flawed |= len(bodies["in"]) != 1
        expander, ways = self._expander(source, way), [way]
        values = [word for command in bodies["in"] for span in command.words for word in expander.words(span)]
        for value in values or ["…" + VARIABLE]:
            bound = [
                (folder, tuple({**dict(known), name: value}.items()), True) for folder, known, _ok in ways
            ]
            ways = self._list(source, bodies["do"], _distinct(bound))
        return _either(ways if values else [way])

    def _redirect(self, redirect: Redirect, expander: Expander, folder: str) -> tuple[str | None, list[Part]]:
        """The text that it feeds to its command, if any, and its own parts."""
        operator, target = redirect.operator, redirect.target
        if target is None:
            return None, []
        if operator.startswith("<<"):
            text = expander.value(target) if operator == "<<<" else expander.heredoc(target, redirect.body)
            if operator == "<<-":
                text = "\n".join(line.lstrip("\t") for line in text.split("\n"))
            if VARIABLE in text:
                self.collector.park(UNRESOLVED, "read")
            return text, []
        parts = []
        how: Access = "read" if operator.startswith("<") else "write"
        for word in expander.words(target):
            if operator.endswith("&") and word in ("0", "1", "2", "-"):
                continue
            found = self.collector.touches(how, word, folder)
            if not is_known(word):
                blind = how == "write" and word.startswith("…")
                parts.append(Part(found, UNRESOLVED, effects=("unknown" if blind else "read",)))
            elif found:
                path = self.collector.workspace.short(found[0].path)
                reason = say("it writes to {path}", path=path) if how == "write" else None
                parts.append(Part(found, reason, effects=("read",)))
        return (_UNKNOWN_OUTPUT if how == "read" else None), parts

    def _expander(self, source: Source, way: Way) -> Expander:
        def run(inner: Source, commands: list[Command]) -> str:
            self._list(inner, commands, [way])
            return self._printed.rstrip("\n") if len(commands) == 1 else _UNKNOWN_OUTPUT

        return Expander(source, way[0], dict(way[1]), run)


def _either(ways: list[Way]) -> list[Way]:
    return _distinct([(folder, variables, ok) for folder, variables, _ok in ways for ok in (True, False)])


def _distinct(ways: list[Way]) -> list[Way]:
    if len(distinct := sorted(set(ways))) > _MAX_WAYS:
        raise TooComplex
    return distinct
