"""Programs that run the command in their arguments, and programs that run any code they are given."""

from typing import NamedTuple

from sofagent_tui.core.policy.options import Arguments
from sofagent_tui.core.policy.shell.wrappers import OWN_OPERANDS, TRANSPARENT, WRAPPERS, wrapper_named
from sofagent_tui.core.vendors.table import VENDORS

SHELLS = ("sh", "bash", "dash", "zsh", "ksh", "ash", "fish", "csh", "tcsh")
TYPISTS = (
    "tmux",
    "screen",
    "script",
    "su",
    "watch",
    "trap",
    "parallel",
    "expect",
    "at",
    "xdotool",
    "osascript",
)
"""They take whole lines as arguments, or type them into a terminal, which may be the operator's."""
_INTERPRETERS = {
    *SHELLS,
    *TYPISTS,
    "python",
    "pypy",
    "ipython",
    "node",
    "nodejs",
    "deno",
    "bun",
    "tsx",
    "ts-node",
    "perl",
    "ruby",
    "php",
    "lua",
    "luajit",
    "tclsh",
    "rscript",
    "r",
    "julia",
    "java",
    "pwsh",
    "powershell",
    "gdb",
    "sqlite",
    "ssh",
    "vim",
    "vi",
    "nvim",
    "emacs",
    "eval",
    "source",
    ".",
    "alias",
    *(program for vendor in VENDORS.values() for program in vendor.programs),
}


class Wrapping(NamedTuple):
    runner: str
    own: list[str]
    """The words that belong to the runner."""
    inner: list[str]
    arguments: Arguments

    @property
    def transparent(self) -> bool:
        plain = self.runner != "env" or not self.arguments.options
        return self.runner in TRANSPARENT and plain and not self.arguments.strange


def wrapping(words: list[str]) -> Wrapping | None:
    """Splits a command into its wrapper and the command that this runs. None if it has no wrapper."""
    if not (runner := wrapper_named(words)):
        return None
    count = len(runner.split())
    arguments = Arguments(words[count:], WRAPPERS[runner], until_operand=True)
    inner = arguments.operands[OWN_OPERANDS.get(runner, 0) :]
    own = words[: len(words) - len(inner)]
    if runner == "env":
        inner = [*" ".join(arguments.values("-S", "--split-string")).split(), *inner]
    elif runner == "dotenv" and inner[:1] == ["run"]:
        inner = inner[2:] if inner[1:2] == ["--"] else inner[1:]
    elif runner == "dotenv" and inner[:1] in (["list"], ["get"], ["set"], ["unset"]):
        inner = ["printenv"]
    elif runner == "flock" and inner[:1] == ["-c"]:
        inner = ["sh", *inner]
    elif runner.startswith("uv") and arguments.has("-m"):
        inner = ["python", "-m", *inner]
    return Wrapping(runner, own, inner, arguments)


def is_interpreter(program: str) -> bool:
    return program.lower().rstrip("0123456789.") in _INTERPRETERS or program == "."
