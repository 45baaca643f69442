"""Rows that the package and build tools of all languages share."""

import os
from collections.abc import Callable, Iterator, Sequence

from sofagent_tui.core.base.effects import gravity, in_order
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.policy.marks import unmarked
from sofagent_tui.core.policy.meanings.meaning import Invocation, Meaning, Row, Run
from sofagent_tui.core.policy.options import Arguments, each_as
from sofagent_tui.core.policy.scripts import Script

RUN = Meaning(("run",))
INSTALL = Meaning(("install",), say("installs a new package"))
UPGRADE = Meaning(("install",), say("installs newer packages than the lock file names"))
TEMPLATE = Meaning(("install",), say("downloads a template or generator, and runs it"))
GLOBAL = Meaning(("install", "machine"), say("installs software for the whole machine"))
UNINSTALL = Meaning(("machine",), say("removes or changes software outside the project"))
SETTINGS = Meaning(("machine",), say("changes a tool's settings outside the project"))
CACHE = Meaning(("machine",), say("empties a cache that other projects share"))
PUBLISH = Meaning(("publish",), say("publishes a package or a release"))
REGISTRY = Meaning(("publish",), say("changes a package or an account in a registry"))
UNPUBLISH = Meaning(("destroy",), say("withdraws a published package"))
UPLOAD = Meaning(("publish",), say("uploads the project's files or results to a service"))
LOGIN = Meaning(("secret",), say("shows or changes a login or a token"))
HOOKS = Meaning(("steer",), say("changes the hooks that git runs"))


def installs(packages: Sequence[str], everywhere: bool = False) -> Meaning:
    """An install of these packages, in the project or for the whole machine."""
    names = unmarked(", ".join(packages))[:120]
    if not names:
        return GLOBAL if everywhere else INSTALL
    if everywhere:
        return GLOBAL._replace(does=say("installs {names} for the whole machine", names=names))
    return Meaning(("install",), say("installs {names}", names=names))


def adds(skipped: int = 1, options: str = "", everywhere: bool = False) -> Row:
    """The row of a command that installs its operands, after `skipped` words of subcommand."""
    return lambda invocation: installs(operands(invocation, options)[skipped:], everywhere)


def fetches_and_runs(packages: Sequence[str]) -> Meaning:
    """Running a tool for which these packages have to be downloaded. With none, it is ordinary."""
    names = unmarked(", ".join(packages))[:120]
    return Meaning(("install",), say("downloads and runs {names}", names=names)) if packages else RUN


def operands(invocation: Invocation, options: str = "") -> list[str]:
    return Arguments(invocation.words, f"* {options}").operands


def builds(*output_options: str) -> Row:
    """The row of a build that writes where one of these options says."""

    def row(invocation: Invocation) -> Meaning:
        pairs = zip(invocation.words, invocation.words[1:], strict=False)
        outputs = [path for option, path in pairs if option in output_options]
        return Meaning(("run",), paths=tuple(each_as("write", outputs)))

    return row


def runs(words: Sequence[str], folder: str) -> Meaning:
    """Running a command among the project's own tools."""
    return Meaning(("run",), runs=(Run(tuple(words), folder, True),) if words else ())


def own_program(path: str, folder: str) -> Meaning:
    """Running a program that the project builds. Only its name and its arguments can tell what it does."""
    return Meaning(("run",), scripts=(Script(os.path.basename(unmarked(path).rstrip("/")), "", folder),))


def runs_after(*subcommands: str, options: str = "") -> Callable[[Invocation], Meaning]:
    """The row of a subcommand that is followed by its own options, and then by a command."""

    def row(invocation: Invocation) -> Meaning:
        rest = after(invocation.words, *subcommands)
        return runs(Arguments(rest, f"* {options}", until_operand=True).operands, invocation.folder)

    return row


def after(words: Sequence[str], *names: str) -> list[str]:
    """The words after the first that is one of `names`."""
    return next((list(words[at + 1 :]) for at, word in enumerate(words) if word in names), [])


def folders_upward(folder: str) -> Iterator[str]:
    """A folder and those above it, as far as the root of its checkout."""
    while True:
        yield folder
        if os.path.lexists(os.path.join(folder, ".git")) or folder == os.path.dirname(folder):
            return
        folder = os.path.dirname(folder)


def gravest(meanings: Sequence[Meaning]) -> Meaning:
    """Several meanings as one, in the words of the gravest."""
    return Meaning(
        in_order(effect for each in meanings for effect in each.effects),
        max(meanings, key=lambda each: gravity(each.effects)).does,
        tuple(path for each in meanings for path in each.paths),
        tuple(domain for each in meanings for domain in each.domains),
        tuple(run for each in meanings for run in each.runs),
        tuple(script for each in meanings for script in each.scripts),
    )
