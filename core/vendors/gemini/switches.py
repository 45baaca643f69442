"""What in Gemini CLI's settings switches our hook off, and whether its own sandbox is on."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from sofagent_tui.core.base.fields import inner
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.vendors.installing.document import Document
from sofagent_tui.core.vendors.installing.environment import dotenv_faults, read_dotenv
from sofagent_tui.core.vendors.installing.layers import is_container, last_given, sandbox_kind, trust_rules
from sofagent_tui.core.vendors.installing.target import Fault, Sandbox, Target, read_others, switched_off


def switch_faults(gemini: Target, own: Document, hook_names: list[str]) -> Iterator[Fault]:
    for each in own, *read_others(*(file for file in _settings_files(gemini) if file != own.path)):
        if isinstance(each, Fault):
            yield each
        elif inner(each.get(), "hooksConfig").get("enabled", True) in (False, None, ""):
            yield switched_off(each.path, "hooksConfig.enabled")
        elif isinstance(off := each.get("hooksConfig", "disabled"), list) and any(
            name in off for name in hook_names
        ):
            yield switched_off(each.path, "hooksConfig.disabled")
    yield from dotenv_faults(_dotenv(gemini))
    if trust(gemini) is False:
        message = say("this folder is marked as not trusted, so Gemini CLI runs no hook in it")
        fix = say("Trust the folder with /permissions in Gemini CLI, or do not run it here.")
        yield Fault("untrusted", "fail", str(_trust_file(gemini)), message, fix)
    file, setting, kind = _whole_sandbox(gemini)
    if is_container(kind):
        message = say("'{setting}' runs Gemini CLI in a container, which our hook is not in", setting=setting)
        fix = say("Use 'security.toolSandboxing' in its place, or do without the gate.")
        yield Fault("disabled", "fail", str(file), message, fix)


def sandbox_of(gemini: Target) -> Sandbox:
    _file, setting, kind = _whole_sandbox(gemini)
    if kind:
        return Sandbox(True, setting)
    return Sandbox(in_force(gemini, "security", "toolSandboxing")[1] is True, "security.toolSandboxing")


def trust(gemini: Target) -> bool | None:
    """Whether Gemini trusts this repository, or None if it has yet to ask. The nearest folder decides."""
    if in_force(gemini, "security", "folderTrust", "enabled", projects=False)[1] is False:
        return True
    found = [(len(rule.name), rule.trusted) for rule in trust_rules(_trust_file(gemini), gemini.places.repo)]
    return max(found)[1] if found else None


def _trust_file(gemini: Target) -> Path:
    return gemini.moved("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or gemini.folder / "trustedFolders.json"


def _settings_files(gemini: Target, projects: bool = True) -> list[Path]:
    """Later ones override earlier ones."""
    defaults, system = (gemini.moved(f"GEMINI_CLI_SYSTEM_{name}_PATH") for name in ("DEFAULTS", "SETTINGS"))
    local = gemini.places.repo / ".gemini" / "settings.json" if projects else None
    return [file for file in (defaults, gemini.file, local, system) if file]


def in_force(gemini: Target, *trail: str, projects: bool = True) -> tuple[Path, object]:
    """A setting's value, and the file that gives it."""
    return last_given(_settings_files(gemini, projects), *trail) or (gemini.file, None)


def _dotenv(gemini: Target) -> Path:
    """Gemini loads only the first that it finds."""
    repo, fallback = gemini.places.repo, gemini.folder / ".env"
    files = [folder / name for folder in (repo, *repo.parents) for name in (".gemini/.env", ".env")]
    return next(filter(os.path.exists, (*files, fallback, gemini.folder.parent / ".env")), fallback)


def _whole_sandbox(gemini: Target) -> tuple[Path, str, str]:
    """The file and the setting that put all of Gemini in a sandbox, and its kind. That is empty for none."""
    setting, (file, value) = "tools.sandbox", in_force(gemini, "tools", "sandbox")
    if isinstance(value, dict):
        value = value.get("enabled") and (value.get("command") or True)
    with contextlib.suppress(*EXPECTED):
        if named := read_dotenv(_dotenv(gemini)).get("GEMINI_SANDBOX"):
            file, setting, value = _dotenv(gemini), "GEMINI_SANDBOX", named
    if named := os.environ.get("GEMINI_SANDBOX"):
        file, setting, value = gemini.file, "$GEMINI_SANDBOX", named
    return file, setting, sandbox_kind(value)
