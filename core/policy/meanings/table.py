"""The families of programs, and the way from a command to what it means."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib import import_module

from sofagent_tui.core.base.effects import Effect
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.policy.marks import is_known, unmarked
from sofagent_tui.core.policy.meanings.meaning import Invocation, Meaning, Programs, Row, Subcommands, resolve

FAMILIES = (
    "git",
    "files",
    "system",
    "forges",
    "network",
    "administration",
    "containers",
    "databases",
    "clouds",
    "secret_stores",
    "version_control",
)
"""Each is a module here with a table `PROGRAMS`.

They are loaded in this order, until one knows the program.
"""


def meaning_of(invocation: Invocation, taught: Mapping[str, Sequence[Effect]]) -> Meaning | None:
    """What a command does, or None if neither the operator nor any table knows its program."""
    if effects := _as_taught(invocation, taught):
        return Meaning(tuple(effects))
    if invocation.words in (["--version"], ["--help"]) and "/" not in invocation.spelt:
        return Meaning(("read",))
    entry = next(
        (found for family in FAMILIES if (found := family_table(family).get(invocation.program))), None
    )
    if entry is None:
        return Meaning(("run",)) if "/" in invocation.spelt else None
    meaning = resolve(entry, invocation)
    if "fetch" in meaning.effects and not meaning.contained and not all(map(is_known, invocation.words)):
        # Even a request that only reads hands its own text to the host.
        effects = tuple("publish" if effect == "fetch" else effect for effect in meaning.effects)
        return meaning._replace(effects=effects, does=say("sends computed text to another machine"))
    return meaning


@cache
def family_table(family: str) -> dict[str, Row | Subcommands]:
    programs: Programs = import_module(f"{__package__}.{family}").PROGRAMS
    return {name: entry for names, entry in programs.items() for name in names.split()}


def _as_taught(invocation: Invocation, taught: Mapping[str, Sequence[Effect]]) -> Sequence[Effect] | None:
    """The effects of the longest of the operator's commands with which this one starts."""
    words = list(map(unmarked, invocation.words))
    for command in sorted(taught, key=len, reverse=True):
        program, *rest = command.split()
        if program in (invocation.program, invocation.spelt) and words[: len(rest)] == rest:
            return taught[command]
    return None
