"""What a table of programs is made of, and how a command finds its row."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from sofagent_tui.core.base.effects import Effect
from sofagent_tui.core.policy.marks import is_known, unmarked
from sofagent_tui.core.policy.options import Arguments
from sofagent_tui.core.policy.parts import Access
from sofagent_tui.core.policy.reasons import excerpt
from sofagent_tui.core.policy.scripts import Script


class Invocation(NamedTuple):
    """One command, as a table sees it."""

    program: str
    """Its name without the folder."""
    words: list[str]
    """Its arguments. A piece that the line does not spell out carries a mark: see `marks.py`."""
    folder: str
    fed: str
    """What it gets on its input: empty for nothing, and marked where that is another command's output."""
    spelt: str
    """The program as the line has it, such as `./scripts/build.sh`."""
    assigned: tuple[str, ...] = ()
    """The `NAME=value` words before it."""
    path: str = ""
    """The program's path from `folder`, where the line gives one."""

    def variable(self, name: str) -> str:
        """The value that the command's own assignments give a variable. Empty if they give none."""
        return {each.partition("=")[0]: each.partition("=")[2] for each in self.assigned}.get(name, "")


class Run(NamedTuple):
    """Something that a command runs in turn."""

    command: str | tuple[str, ...]
    """A shell line, or the words of one command."""
    folder: str
    of_project: bool = False
    """It is the project's own script or tool, so a program that no table knows counts as `run`."""


class Meaning(NamedTuple):
    """What a command does. The paths that it touches add effects of their own, by where they lie."""

    effects: tuple[Effect, ...]
    does: str | None = None
    """That in plain words, as the rest of a sentence that starts with "it": `say("pushes to {remote}",
    …)`."""
    paths: tuple[tuple[Access, str], ...] = ()
    """Those that `shell/writers.py` does not find."""
    domains: tuple[str, ...] = ()
    """The hosts that it reaches, in lower case."""
    runs: tuple[Run, ...] = ()
    scripts: tuple[Script, ...] = ()
    contained: bool = False
    """No computed text of its arguments can reach a host that the agent chose."""

    def plus(self, *effects: Effect) -> "Meaning":
        return self._replace(effects=(*self.effects, *effects))


class Naming(NamedTuple):
    """A row whose words name what it acts on: the operands that follow the row's key."""

    effect: Effect
    does: Callable[[str], str]


Row = Effect | Meaning | Naming | Callable[[Invocation], Meaning]


class Subcommands(NamedTuple):
    """A program whose subcommand and flags decide. The first row that matches counts, or else `unknown`.

    A row's key is words, each with choices between `|`. A word with no dash must be the next operand: `*` is
    any one, and `.` says that no operand follows. A word with a dash is an option that must be given. So
    `"stash drop|clear"`, `"push -f|--force"`, `"install ."`, and `""` for everything else. A choice may end
    in `*`, as in `describe-*`, and an option may ask for a value, as in `--dry-run=client`.
    """

    rows: Mapping[str, Row]
    options: str = ""
    """Those that take a value, in the notation of `options.py`, so that no value is taken for an operand."""
    does: Mapping[Effect, str] = {}
    """The words for the rows that are a bare effect."""
    abbreviates: bool = False
    """The program takes the start of a long option for the whole."""


Programs = Mapping[str, Row | Subcommands]
"""A family's table. A key is the names of programs, with spaces between them."""
UNKNOWN = Meaning(("unknown",))


def doing(effect: Effect, does: str) -> Meaning:
    return Meaning((effect,), does)


def listed(words: Iterable[str]) -> str:
    """Some words of a command, short enough for a sentence."""
    return excerpt(", ".join(unmarked(word) or "…" for word in words) or "…")


def asks_for_help(words: list[str]) -> bool:
    """Whether a command is only subcommands and `--help`. After another option, that may be its value."""
    return words[-1:] == ["--help"] and all(is_known(word) and word[:1] != "-" for word in words[:-1])


def resolve(entry: Row | Subcommands, invocation: Invocation) -> Meaning:
    """What a command means, given its program's entry in a table."""
    if not isinstance(entry, Subcommands):
        return _meaning(entry, invocation, [word for word in invocation.words if word[:1] != "-"])
    arguments = Arguments(invocation.words, f"* {entry.options}")
    for key, row in entry.rows.items():
        if (rest := _operands_after(key, arguments, entry.abbreviates)) is not None:
            if isinstance(row, str):
                return Meaning((row,), entry.does.get(row))
            return _meaning(row, invocation, rest)
    return UNKNOWN


def _meaning(row: Row, invocation: Invocation, operands: list[str]) -> Meaning:
    if isinstance(row, Naming):
        return doing(row.effect, row.does(listed(operands)))
    if isinstance(row, Meaning):
        return row
    return row(invocation) if callable(row) else Meaning((row,))


def _operands_after(key: str, arguments: Arguments, abbreviates: bool) -> list[str] | None:
    """The operands that follow those of a key. None if the key does not match."""
    operands = iter(arguments.operands)
    for word in key.split():
        choices = word.split("|")
        if word.startswith("-"):
            found = bool(abbreviates and arguments.abbreviates(*choices)) or any(
                name in choices and value != "false" or f"{name}={value}" in choices
                for name, value in arguments.options
            )
        elif (operand := next(operands, None)) is None:
            found = "." in choices
        else:
            found = any(
                operand.startswith(choice[:-1]) if choice.endswith("*") else operand == choice != "."
                for choice in choices
            )
        if not found:
            return None
    return list(operands)
