"""The families of programs, and the way from a command to what it means."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib import import_module

from sofagent_tui.core.base.effects import Effect
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.policy.marks import is_known, unmarked
from sofagent_tui.core.policy.meanings.meaning import (
    Invocation,
    Meaning,
    Programs,
    Row,
    Subcommands,
    asks_for_help,
    resolve,
)

FAMILIES = (
    "git",
    "files",
    "system",
    "interpreters",
    "javascript_tools",
    "javascript",
    "python",
    "make",
    "compiled",
    "forges",
    "network",
    "administration",
    "containers",
    "databases",
    "clouds",
    "secret_stores",
    "version_control",
    "task_runners",
    "managed",
    "migrations",
    "toolchains",
    "agents",
    "other_tools",
)
"""Each is a module here with a table `PROGRAMS`.

They are loaded in this order, until one knows the program.
"""
_VERSIONED = {
    "python", "pypy", "ipython", "pip", "node", "ruby", "perl", "php", "lua", "go", "gcc", "g++", "clang",
    "clang++", "clang-format", "clang-tidy", "llvm-cov",
}  # fmt: skip


def meaning_of(invocation: Invocation, taught: Mapping[str, Sequence[Effect]]) -> Meaning | None:
    """What a command does, or None if neither the operator nor any table knows its program."""
    if effects := _as_taught(invocation, taught):
        return Meaning(tuple(effects))
    if invocation.words in (["--version"], ["--help"]) and "/" not in invocation.spelt:
        return Meaning(("read",))
    names = invocation.program, _without_version(invocation.program)
    tables = map(family_table, FAMILIES)
    entry = next((table[name] for table in tables for name in names if name in table), None)
    if "/" in invocation.spelt and (script := _as_script(invocation, entry is not None)):
        return script
    if entry is None:
        return None
    if asks_for_help(invocation.words) and isinstance(entry, Subcommands) and len(invocation.words) == 2:
        return Meaning(("read",))
    meaning = resolve(entry, invocation)
    if "fetch" in meaning.effects and not meaning.contained and not all(map(is_known, invocation.words)):
        # Even a request that only reads hands its own text to the host.
        effects = tuple("publish" if effect == "fetch" else effect for effect in meaning.effects)
        return meaning._replace(effects=effects, does=say("sends computed text to another machine"))
    return meaning


def _without_version(program: str) -> str:
    """A name such as `python3.12`, `gcc-13` or `vercel@latest`, as the tables have it."""
    name = program.partition("@")[0]
    bare = name.rstrip("0123456789.").removesuffix("-")
    return bare if bare in _VERSIONED else name


def _as_script(invocation: Invocation, in_table: bool) -> Meaning | None:
    """What a program that is run by its path does, unless it is the tool that a table has by that name."""
    from sofagent_tui.core.policy.meanings.interpreters import code_file

    is_tool = invocation.program in ("gradlew", "mvnw") or "bin/" in invocation.spelt
    if in_table and (is_tool or invocation.spelt.startswith("/")):
        return None
    meaning = code_file(invocation.path or invocation.spelt, invocation.folder, shell=None)
    return None if in_table and not any(script.lines for script in meaning.scripts) else meaning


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
