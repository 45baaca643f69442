"""What in Claude Code's settings switches our hook off, and whether its own sandbox is on."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from sofagent_tui.core.base.fields import inner
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.vendors.installing.document import Document
from sofagent_tui.core.vendors.installing.environment import switched_on, variable_faults
from sofagent_tui.core.vendors.installing.target import Fault, Sandbox, Target, read_others, switched_off

_PREFIX = "CLAUDE_CODE_SHELL_PREFIX"
_MODES = ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_USE_COWORK_PLUGINS")
"""In these modes it loads none of the user's hooks. A project's settings cannot turn them on."""


def switch_faults(claude: Target, own: Document) -> Iterator[Fault]:
    beside = claude.moved("CLAUDE_CONFIG_DIR") or claude.places.user_home
    states, projects = (beside / ".claude.json", claude.folder / ".config.json"), _project_files(claude)
    for each in own, *read_others(*states, *projects):
        if isinstance(each, Fault):
            yield each
            continue
        if each.path not in states and each.get("disableAllHooks") is True:
            yield switched_off(each.path, "disableAllHooks")
        variables = inner(each.get(), "env")
        yield from variable_faults(each.path, variables, _PREFIX)
        if each.path not in projects:
            yield from (switched_off(each.path, name) for name in switched_on(variables, _MODES))
            moved = variables.get("CLAUDE_CONFIG_DIR")
            if moved and os.path.realpath(os.path.expanduser(str(moved))) != os.path.realpath(claude.folder):
                yield switched_off(each.path, "CLAUDE_CONFIG_DIR")
    for name in *switched_on(os.environ, _MODES), *([_PREFIX] if os.environ.get(_PREFIX) else ()):
        message = say("${name} is set in this shell, and can switch the hook off", name=name)
        yield Fault("disabled", "fail", str(own.path), message, say("Unset the variable."))


def sandbox_of(claude: Target) -> Sandbox:
    documents = (
        each for each in read_others(claude.file, *_project_files(claude)) if isinstance(each, Document)
    )
    given = [value for each in documents if (value := each.get("sandbox", "enabled")) is not None]
    if given[-1:] != [True]:
        return Sandbox(False, "sandbox.enabled")
    needed = ("bwrap", "socat") if sys.platform == "linux" else ()
    return Sandbox(True, "sandbox.enabled", tuple(name for name in needed if not shutil.which(name)))


def _project_files(claude: Target) -> list[Path]:
    """Later ones override earlier ones."""
    names = "settings.json", "settings.local.json"
    folders = (checkout / ".claude" for checkout in claude.checkouts())
    return [folder / name for folder in folders for name in names if folder / name != claude.file]
