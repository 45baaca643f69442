"""What in Qwen Code's settings switches our hook off, and whether its own sandbox is on."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterator, Mapping
from itertools import takewhile
from pathlib import Path

from sofagent_tui.core.base.fields import inner
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.vendors.installing.document import Document
from sofagent_tui.core.vendors.installing.environment import read_dotenv, switched_on, variable_faults
from sofagent_tui.core.vendors.installing.layers import is_container, last_given, sandbox_kind, trust_rules
from sofagent_tui.core.vendors.installing.target import (
    Fault,
    Sandbox,
    Target,
    read_others,
    switched_off,
    unreadable,
)

_MODES = ("QWEN_CODE_SIMPLE", "QWEN_CODE_SAFE_MODE")
"""In these modes it runs no hook. A project's `.env` or settings can turn them on."""
_TOOL_SANDBOX = "tools.executionSandbox"


def switch_faults(qwen: Target, own: Document) -> Iterator[Fault]:
    for each in own, *read_others(*(file for file in settings_files(qwen) if file != own.path)):
        if isinstance(each, Fault):
            yield each
            continue
        # As JavaScript has it, so the text "false" is true.
        if each.get("disableAllHooks") not in (None, False, ""):
            yield switched_off(each.path, "disableAllHooks")
        yield from _variable_faults(each.path, inner(each.get(), "env"))
    yield from _dotenv_faults(qwen)
    for name in switched_on(os.environ, _MODES):
        message = say("${name} is set in this shell, and can switch the hook off", name=name)
        yield Fault("disabled", "fail", str(own.path), message, say("Unset the variable."))
    file, speculates = in_force(qwen, "ui", "enableSpeculation")
    if speculates:
        message = say("'ui.enableSpeculation' lets it read and edit ahead of your prompt, with no hook")
        yield Fault("disabled", "fail", str(file), message, say("Remove that setting."))
    yield from _sandbox_faults(qwen)


def _variable_faults(file: Path, variables: Mapping[str, object]) -> Iterator[Fault]:
    yield from (switched_off(file, name) for name in switched_on(variables, _MODES))
    # Qwen drops those that preload code, and our hook's own `env` overrides those of bash.
    yield from variable_faults(file, dict.fromkeys(variables.keys() & {"LD_TRACE_LOADED_OBJECTS"}))


def _dotenv_faults(qwen: Target) -> Iterator[Fault]:
    for file in dict.fromkeys([*_project_dotenv(qwen), *_own_dotenvs(qwen)]):
        try:
            variables = read_dotenv(file)
        except EXPECTED as error:
            yield unreadable(file, error, "warn")
            continue
        yield from _variable_faults(file, variables)
        moved = file in _own_dotenvs(qwen) and not os.environ.get("QWEN_HOME") and variables.get("QWEN_HOME")
        if moved and os.path.realpath(os.path.expanduser(moved)) != os.path.realpath(qwen.folder):
            message = say("'{setting}' switches the hook off", setting="QWEN_HOME")
            fix = say("Export QWEN_HOME in your shell too, and connect again.")
            yield Fault("disabled", "fail", str(file), message, fix)


def _sandbox_faults(qwen: Target) -> Iterator[Fault]:
    fix = say("Qwen Code cannot have both this sandbox and the gate. Choose one.")
    file, policy = in_force(qwen, *_TOOL_SANDBOX.split("."), project=False)
    if policy is not None:
        yield switched_off(file, _TOOL_SANDBOX)._replace(fix=fix)
    file, setting, kind = _whole_sandbox(qwen)
    if is_container(kind):
        message = say("'{setting}' runs Qwen Code in a container, which our hook is not in", setting=setting)
        yield Fault("disabled", "fail", str(file), message, fix)


def sandbox_of(qwen: Target) -> Sandbox | None:
    """None where it has no sandbox that could be turned on without losing the gate."""
    if in_force(qwen, *_TOOL_SANDBOX.split("."), project=False)[1] is not None:
        return Sandbox(True, _TOOL_SANDBOX)
    _file, setting, kind = _whole_sandbox(qwen)
    return Sandbox(bool(kind), setting) if kind or not is_container("true") else None


def _whole_sandbox(qwen: Target) -> tuple[Path, str, str]:
    """The file and the setting that put all of Qwen in a sandbox, and its kind."""
    if named := os.environ.get("QWEN_SANDBOX"):
        return qwen.file, "$QWEN_SANDBOX", sandbox_kind(named)
    for file in _own_dotenvs(qwen):
        with contextlib.suppress(*EXPECTED):
            if named := read_dotenv(file).get("QWEN_SANDBOX"):
                return file, "QWEN_SANDBOX", sandbox_kind(named)
    file, value = in_force(qwen, "tools", "sandbox")
    return file, "tools.sandbox", sandbox_kind(value)


def trusts(qwen: Target) -> bool:
    """Whether Qwen follows this repository's files. The nearest folder decides, and at a tie, distrust."""
    if not in_force(qwen, "security", "folderTrust", "enabled", project=False)[1]:
        return True
    file = qwen.moved("QWEN_CODE_TRUSTED_FOLDERS_PATH") or qwen.folder / "trustedFolders.json"
    rules = trust_rules(file, qwen.places.repo)
    return bool(rules) and max(rules, key=lambda rule: (len(rule.folder.parts), not rule.trusted)).trusted


def in_force(qwen: Target, *trail: str, project: bool = True) -> tuple[Path, object]:
    """A setting's value, and the file that gives it."""
    return last_given(settings_files(qwen, project), *trail) or (qwen.file, None)


def settings_files(qwen: Target, project: bool = True) -> list[Path]:
    """Later ones override earlier ones. The project's is among them, trusted or not."""
    managed = Path(qwen.vendor.managed[sys.platform == "darwin"])
    system = qwen.moved("QWEN_CODE_SYSTEM_SETTINGS_PATH") or managed / "settings.json"
    defaults = qwen.moved("QWEN_CODE_SYSTEM_DEFAULTS_PATH") or system.parent / "system-defaults.json"
    return [defaults, qwen.file, *([project_file(qwen)] if project else ()), system]


def project_file(qwen: Target) -> Path:
    return qwen.places.repo / qwen.vendor.folder / "settings.json"


def _own_dotenvs(qwen: Target) -> list[Path]:
    home = qwen.places.user_home
    return [qwen.folder / ".env", home / qwen.vendor.folder / ".env", home / ".env"]


def _project_dotenv(qwen: Target) -> list[Path]:
    """Only the nearest is loaded, and none from above the home folder."""
    repo, home = qwen.places.repo, qwen.places.user_home
    folders = takewhile(lambda folder: folder != home, (repo, *repo.parents))
    files = (folder / name for folder in folders for name in (".qwen/.env", ".env"))
    return [file for file in files if os.path.exists(file)][:1]
