"""Our own commands. An agent may not run those with which the operator decides or changes something."""

from __future__ import annotations

import os

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.env.home import NAME
from sofagent_tui.core.files import MB
from sofagent_tui.core.files.reading import read_text
from sofagent_tui.core.policy.marks import is_known
from sofagent_tui.core.policy.options import Arguments
from sofagent_tui.core.policy.parts import MAX_PATH

_SHARED = "* --repo= --data= --store= --settings= --lang= --host= --pane= --theme= --reason= --text= --task="
HARMLESS = {
    "calls", "waivers", "tasks", "notices", "agents", "audits", "audit", "verify", "doctor", "ask", "mcp",
    "think list", "think brief", "think similar", "think files",
    "hub list", "hub check", "hub status", "rules", "rules list", "rules suggest", "rules replay",
    "findings waivers",
    "sessions", "sessions show", "status", "projects", "usage", "checkpoints", "changes",
    "explain", "profile", "loop", "report", "completion",
}  # fmt: skip
"""Any other, and so any that a later release adds, is refused."""
_WITH_SUBCOMMANDS = ("sessions", "think", "hub", "rules", "findings", "config", "profile")
_WITH_DRY_RUN = ("undo", "connect", "disconnect", "hub deploy", "rules import")


def our_arguments(words: list[str], folder: str) -> list[str] | None:
    """What our program would be given, if `words` start it."""
    program = os.path.basename(words[0])
    if _is_us(words[0], folder):
        return words[1:]
    if program.startswith(("python", "pypy")):
        arguments = Arguments(words[1:], "* -XWcm=", until_operand=True)
        for at, word in enumerate(words):
            module = word.partition("m")[2] or "".join(words[at + 1 : at + 2])
            if word[:1] == "-" and "m" in word and word[1] != "-" and _is_our_module(module):
                return words[at + 1 + word.endswith("m") :]
        if arguments.operands and not arguments.has("-m", "-c") and _is_us(arguments.operands[0], folder):
            return arguments.operands[1:]
    if program == "make" and {"run", "demo"}.intersection(words) and _is_our_checkout(folder):
        given = [word[5:].split() for word in words if word.startswith("ARGS=")]
        return ["demo"] if "demo" in words else given[-1] if given else []
    return None


def our_command(words: list[str]) -> str:
    """The command that our program's arguments name, such as `think add`. Empty for the panel."""
    operands = Arguments(words, _SHARED).operands
    return " ".join(operands[: 2 if operands and operands[0] in _WITH_SUBCOMMANDS else 1])


def refusal(words: list[str]) -> str | None:
    arguments, command = Arguments(words, _SHARED), our_command(words)
    if arguments.has("-h", "--help") and command != "hook" or not command and arguments.has("--version"):
        return None
    if arguments.has("--host", "--all-hosts"):
        return say("only the operator may reach other hosts with {command}", command=NAME)
    if not command:
        return say("an agent may not open the operator's panel")
    if not is_known(command) or command in _WITH_DRY_RUN and arguments.has("--dry-run"):
        return None
    changing = [flag for flag in ("--fix", "--prune") if arguments.has(flag)]
    if command in HARMLESS and not changing:
        return None
    spelt = " ".join((NAME, command, *changing))
    return say("only the operator may run {command}", command=spelt)


def _is_us(word: str, folder: str) -> bool:
    # `uvx` takes `name@version` and `name==version`.
    if os.path.basename(word).partition("@")[0].partition("=")[0].lower().replace("_", "-") == NAME:
        return "/" not in word or not os.path.isdir(os.path.join(folder, word))
    if "/" not in word or len(word) > MAX_PATH:
        return False
    path = os.path.realpath(os.path.join(folder, word))
    root = path.removesuffix("/tui/cli.py")
    return (
        os.path.basename(path) == NAME
        or root != path
        and (root.endswith("/sofagent_tui") or _is_our_checkout(root))
    )


def _is_our_module(module: str) -> bool:
    return module.partition(".")[0] == "sofagent_tui"


def _is_our_checkout(folder: str) -> bool:
    try:
        return f'name = "{NAME}"' in read_text(os.path.join(folder, "pyproject.toml"), MB, "replace")
    except EXPECTED:
        return False
