"""Which variables a line may set without changing what its commands do."""

from __future__ import annotations

import os

from sofagent_tui.core.policy.shell.words import is_name

_HARMLESS = {
    "LANG", "LC_ALL", "LC_COLLATE", "TZ", "COLUMNS", "NO_COLOR", "FORCE_COLOR", "CI", "NODE_ENV",
    "PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE", "RUST_BACKTRACE", "RUST_LOG",
}  # fmt: skip
_SHELLS_OWN = {
    "PATH", "IFS", "CDPATH", "HOME", "ENV", "PWD", "OLDPWD", "SHELL", "SHELLOPTS", "GLOBIGNORE", "PAGER",
    "EXECIGNORE", "FPATH", "RANDOM", "SRANDOM", "SECONDS", "LINENO", "OPTIND", "HISTCMD", "HISTFILE",
    "TMOUT", "MAILCHECK", "POSIXLY_CORRECT", "TMPDIR", "NULLCMD", "READNULLCMD", "UID", "EUID", "PPID",
    "GROUPS", "DIRSTACK", "FUNCNAME", "PIPESTATUS", "REPLY", "_", "path", "cdpath", "fpath", "argv",
    "status",
}  # fmt: skip
_FAMILIES = ("BASH", "ZSH", "PS", "PROMPT", "HIST", "EPOCH", "COMP", "LD_", "DYLD_", "GIT_", "LC_", "XDG_")


def is_harmless(assignment: str) -> bool:
    """For `NAME=value` in a command's environment."""
    name, _equals, value = assignment.partition("=")
    if name in ("PAGER", "GIT_PAGER"):
        return value in ("", "cat")
    # In some Asian encodings a backslash or a backquote can be half of a character.
    if name.startswith(("LANG", "LC_")) and not (value in ("C", "POSIX") or value.upper().endswith("UTF-8")):
        return False
    return name in _HARMLESS and not value.startswith(("/", ":", "."))


def is_private(name: str) -> bool:
    """For `name=value` on its own: neither the shell nor any program that it starts takes notice."""
    return is_name(name) and not (name in _SHELLS_OWN or name in os.environ or name.startswith(_FAMILIES))
