"""Git's settings: which of them run programs, and what `git config` does with one."""

import os
import re
from collections.abc import Sequence

from sofagent_tui.core.base.effects import Effect
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.env.home import git_root
from sofagent_tui.core.env.projects import git_settings, git_settings_in
from sofagent_tui.core.policy.marks import is_known
from sofagent_tui.core.policy.meanings.meaning import (
    Invocation,
    Meaning,
    doing,
    listed,
)
from sofagent_tui.core.policy.options import Arguments, each_as

_COMMANDS = re.compile(
    r"core\.(?:pager|editor|sshcommand|fsmonitor|askpass|gitproxy|alternaterefscommand)|sequence\.editor"
    r"|pager\..+|diff\.external|interactive\.difffilter|uploadpack\.packobjectshook"
    r"|.+\.(?:textconv|command|cmd|clean|smudge|process|driver|program|helper|uploadpack|receivepack)"
)
"""Their values are shell lines."""
_STEERING = re.compile(
    r"alias\..+|core\.(?:hookspath|worktree|attributesfile)|include\.path|includeif\..+|init\.templatedir"
    r"|url\..+|http\..*proxy|remote\..+\.(?:url|pushurl|push|mirror|proxy)|submodule\..+\.(?:update|url)"
    r"|protocol\..*allow|clean\.requireforce"
)
_SECRET = re.compile(r"token|passw|secret|extraheader|smtppass")
_CHANGES = (
    "--unset",
    "--unset-all",
    "--add",
    "--replace-all",
    "--rename-section",
    "--remove-section",
    "--edit",
    "-e",
)
_VERBS = ("get", "list", "set", "unset", "rename-section", "remove-section", "edit")


def command_in(key: str, value: str) -> str | None:
    """The shell line that git runs for a setting, if it runs one."""
    if not _COMMANDS.fullmatch(key.lower()) or value in ("", "true", "false"):
        return None
    if key.lower().endswith(".helper") and not value.startswith(("!", "/")):
        return None
    return value.removeprefix("!")


def steers(key: str) -> bool:
    """Whether a setting decides what git runs, or which host it reaches."""
    return not is_known(key) or bool(_COMMANDS.fullmatch(key.lower()) or _STEERING.fullmatch(key.lower()))


def alias(name: str, folder: str, given: Sequence[tuple[str, str]]) -> str | None:
    """What an alias stands for: by the command's own `-c`, the repository's settings, or the user's."""
    home, root = os.path.expanduser("~"), git_root(folder)
    shared = os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.join(home, ".config"), "git")
    try:
        settings = [*git_settings_in(shared), *git_settings_in(home, ".gitconfig")]
    except (OSError, ValueError):
        return None
    settings += (git_settings(root) if root else None) or []
    return {key.lower(): value for key, value in (*settings, *given)}.get(f"alias.{name.lower()}")


def config_meaning(invocation: Invocation) -> Meaning:
    """`invocation.words` are those after `config`."""
    arguments = Arguments(invocation.words, "* -ft= --file= --blob= --type= --default= --comment= --value=")
    operands = list(arguments.operands)
    verb = operands.pop(0) if operands and operands[0] in _VERBS else ""
    key = "".join(operands[:1])
    gets = verb in ("get", "list") or any(name.startswith("--get") for name, _value in arguments.options)
    if gets or not (verb or operands[1:] or arguments.abbreviates(*_CHANGES)):
        if _SECRET.search(key.lower()):
            return doing("secret", say("shows the git setting {key}", key=listed([key])))
        return Meaning(("read",))
    if arguments.abbreviates("--global", "--system"):
        meaning = doing(
            "machine", say("changes the git setting {key} for every repository", key=listed([key]))
        )
        return meaning.plus("steer") if steers(key) else meaning
    effect: Effect = "steer" if steers(key) or "." not in key else "edit"
    return Meaning(
        (effect,),
        say("changes the git setting {key}", key=listed([key])),
        tuple(each_as("write", arguments.values("-f", "--file"))),
    )
