"""A command's program and subcommand: what a waiver of the scope `command` names."""

from __future__ import annotations

import os

from sofagent_tui.core.policy.shell.readers import is_reader
from sofagent_tui.core.policy.shell.runners import is_interpreter

_WITHOUT_SUBCOMMANDS = {
    "pytest", "py.test", "mypy", "pyright", "black", "isort", "flake8", "pylint", "tox", "unittest",
    "uvicorn", "tsc", "eslint", "prettier", "jest", "mocha", "rspec", "gcc", "clang", "curl", "wget",
    "kill", "pkill", "rm", "rmdir", "mkdir", "touch", "cp", "mv", "ln", "chmod", "tee", "tar", "zip",
    "unzip", "ps", "killall", "scp", "rsync", "ping", "dig", "http", "https", "xh",
}  # fmt: skip
_WITH_SUBCOMMANDS = {
    **dict.fromkeys(("git", "cargo", "go", "make", "just", "pip", "pip3", "poetry", "apt", "apt-get"), ()),
    **dict.fromkeys(
        ("brew", "terraform", "helm", "systemctl", "docker-compose", "dotnet", "mvn", "gradle"), ()
    ),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), ("run", "run-script", "workspace")),
    **dict.fromkeys(("docker", "podman"), ("compose", "container", "image", "volume", "network", "system")),
    **dict.fromkeys(("gh", "glab", "aws", "gcloud", "az"), ("*",)),
    "git": ("stash", "remote", "worktree", "lfs"),
    "uv": ("pip", "tool", "python"),
    "kubectl": ("config", "rollout"),
}
"""For each, the subcommands that have subcommands of their own."""
_RUN_ANYTHING = {"exec", "run", "x", "eval", "shell"}
_RUN_THE_PROJECT = ("cargo", "make", "just", "dotnet", "gradle")
_OPEN_MODULES = (
    "pdb", "runpy", "code", "timeit", "trace", "cProfile", "profile", "asyncio", "IPython", "coverage",
)  # fmt: skip

FOLDER_OPTIONS = {
    "git": ("-C",),
    "make": ("-C",),
    "npm": ("--prefix",),
    "pnpm": ("-C", "--dir"),
    "uv": ("--directory",),
}
"""Options before a subcommand that only say where it runs."""
IDLE_OPTIONS = {
    "git": ("--no-pager", "-P", "--no-optional-locks"),
    **dict.fromkeys(("make", "npm", "pnpm", "yarn"), ("-s", "--silent")),
    **dict.fromkeys(("uv", "cargo"), ("-q", "--quiet")),
}


def name_of(words: list[str], folder: str) -> list[str]:
    """A command's program and subcommand. Empty where "with any arguments" would mean anything."""
    program, rest = os.path.basename(words[0]), words[1:]
    if program.startswith("python") and rest[:1] == ["-m"] and rest[1:] and rest[1] not in _OPEN_MODULES:
        return [*words[:2], *name] if (name := name_of(rest[1:], folder)) else []
    if program in ("source", ".") and len(rest) == 1 and rest[0].endswith("venv/bin/activate"):
        return words
    if program == "make":
        rest = [word for word in rest if not (word.startswith("-j") and word[2:].isdecimal())]
    if program in _WITH_SUBCOMMANDS:
        nested = _WITH_SUBCOMMANDS[program]
        wanted = rest[: 2 if rest and (rest[0] in nested or "*" in nested) else 1]
        if wanted[1:] and wanted[1].startswith("-") and program in ("git", "gh"):
            del wanted[1]
        # After an option, there is no telling its value from the subcommand.
        if any(word.startswith("-") or "=" in word for word in wanted):
            return []
        open_ended = wanted and wanted[-1] in _RUN_ANYTHING and program not in _RUN_THE_PROJECT
        return [] if open_ended or program == "bun" and "." in "".join(wanted) else [words[0], *wanted]
    if is_interpreter(program):
        return []
    if program in _WITHOUT_SUBCOMMANDS or is_reader(program):
        return words[:1]
    if not rest or os.path.lexists(os.path.join(folder, rest[0])):
        return words[:1]
    return words[
        : 2 if rest[0][:1].isalpha() and rest[0].replace("-", "").replace(":", "").isidentifier() else 1
    ]
