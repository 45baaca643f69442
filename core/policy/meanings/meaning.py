"""What a table of programs is made of, and how a command finds its row."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from sofagent_tui.core.base.effects import Effect
from sofagent_tui.core.policy.options import Arguments
from sofagent_tui.core.policy.parts import Access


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


Row = Effect | Meaning | Callable[[Invocation], Meaning]


class Subcommands(NamedTuple):
    """A program whose subcommand and flags decide. The first row that matches counts, or else `unknown`.

    A row's key is words, each with choices between `|`. A word with no dash must be the next operand: `*` is
    any one, and `.` says that no operand follows. A word with a dash is an option that must be given. So
    `"stash drop|clear"`, `"push -f|--force"`, `"install ."`, and `""` for everything else.
    """

    rows: Mapping[str, Row]
    options: str = ""
    """Those that take a value, in the notation of `options.py`, so that no value is taken for an operand."""


Programs = Mapping[str, Row | Subcommands]
"""A family's table. A key is the names of programs, with spaces between them."""
UNKNOWN = Meaning(("unknown",))


def resolve(entry: Row | Subcommands, invocation: Invocation) -> Meaning:
    """What a command means, given its program's entry in a table."""
    if isinstance(entry, Subcommands):
        arguments = Arguments(invocation.words, f"* {entry.options}")
        entry = next((row for key, row in entry.rows.items() if _matches(key, arguments)), UNKNOWN)
    if isinstance(entry, Meaning):
        return entry
    return entry(invocation) if callable(entry) else Meaning((entry,))


def _matches(key: str, arguments: Arguments) -> bool:
    operands = iter(arguments.operands)
    for word in key.split():
        choices = word.split("|")
        if word.startswith("-"):
            found = arguments.has(*choices)
        else:
            operand = next(operands, None)
            found = (
                "." in choices if operand is None else "*" in choices or operand in choices and operand != "."
            )
        if not found:
            return False
    return True
