"""Programs that run the command in their arguments, and programs that run any code they are given."""

from typing import NamedTuple

from sofagent_tui.core.policy.shell.options import Arguments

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
    *(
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
    ),
    *(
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
    ),
    *(
        "nvim",
        "emacs",
        "eval",
        "source",
        ".",
        "alias",
        "claude",
        "codex",
        "gemini",
        "cursor-agent",
        "openclaw",
    ),
}
_UV = (
    "-qvn -pw= --with= --from= --python= --extra= --group= --package= --env-file< --frozen --locked"
    " --no-sync --no-project --isolated --all-extras --dev --no-dev --offline --quiet --active --project="
    " --directory= -m"
)
_SUDO = "-AEHnSbkis -ugpChrtTU= -D= --user= --chdir= --preserve-env --non-interactive"
_RUNNERS = {
    # Those that change nothing about what the command may do.
    "env": "-uCS= --unset= --chdir= --split-string= -i --ignore-environment",
    "time": "-p",
    "timeout": "-sk= --signal= --kill-after= --foreground --preserve-status",
    "nice": "-n=",
    "stdbuf": "-ioe=",
    "command": "",
    "builtin": "",
    # Those that a waiver or a rule has to name.
    **{"sudo": _SUDO, "doas": "-n -u=", "exec": "-cl -a=", "nohup": "", "setsid": "-fw", "busybox": ""},
    **{"xargs": "-0rtpx -nIPLdsE= -a< --no-run-if-empty --null", "flock": "-nsxu -wE=", "ionice": "-cn="},
    **{
        "strace": "-fc -esp= -o>",
        "taskset": "-c",
        "chroot": "",
        "unshare": "*",
        "caffeinate": "-dimsu",
        "coproc": "",
    },
    **{"uv run": _UV, "uv tool run": _UV, "uvx": _UV, "pipx run": "--spec=", "conda run": "-np="},
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "hatch run", "rye run", "bundle exec"), ""),
    **dict.fromkeys(
        ("npx", "bunx", "npm exec", "pnpm exec", "pnpm dlx", "yarn dlx", "yarn exec"),
        "-y --yes --no-install -p= --package=",
    ),
}
_TRANSPARENT = ("env", "time", "timeout", "nice", "stdbuf", "command", "builtin")
_OWN_OPERANDS = {"timeout": 1, "flock": 1, "taskset": 1, "chroot": 1}


class Wrapping(NamedTuple):
    runner: str
    own: list[str]
    """The words that belong to the runner."""
    inner: list[str]
    arguments: Arguments

    @property
    def transparent(self) -> bool:
        plain = self.runner != "env" or not self.arguments.options
        return self.runner in _TRANSPARENT and plain and not self.arguments.strange


def wrapping(words: list[str]) -> Wrapping | None:
    count = next((n for n in (1, 2, 3) if " ".join(words[:n]) in _RUNNERS), 0)
    if not count:
        return None
    runner = " ".join(words[:count])
    arguments = Arguments(words[count:], _RUNNERS[runner], until_operand=True)
    inner = arguments.operands[_OWN_OPERANDS.get(runner, 0) :]
    own = words[: len(words) - len(inner)]
    if runner == "env":
        inner = [*" ".join(arguments.values("-S", "--split-string")).split(), *inner]
    elif runner == "flock" and inner[:1] == ["-c"]:
        inner = ["sh", *inner]
    elif runner.startswith("uv") and arguments.has("-m"):
        inner = ["python", "-m", *inner]
    return Wrapping(runner, own, inner, arguments)


def is_interpreter(program: str) -> bool:
    return program.lower().rstrip("0123456789.") in _INTERPRETERS or program == "."
