"""Where the installed sofagent reads the active workflow, and whether it would enforce it."""

from __future__ import annotations

import functools
import os
import re
import shlex
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, FileError, UserError, cause
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.env.programs import run
from sofagent_tui.core.files.encoding import decode, to_text
from sofagent_tui.core.files.jsonfile import read_object
from sofagent_tui.core.files.reading import read_bytes, stamp
from sofagent_tui.core.sofagent.active_workflow import ACTIVE, machine_folder
from sofagent_tui.core.sofagent.config import EXTENDED, find_config, read_config
from sofagent_tui.core.sofagent.config_signature import why_refused
from sofagent_tui.core.sofagent.workflow import FILE, Workflow

_PROGRAM = "sofagent-audit"
_RULES = ("A14", "A15")


class Unenforced(NamedTuple):
    why: str
    fix: str


def installed_version(places: Places) -> tuple[int, int] | None:
    """The version of the `sofagent-audit` on the PATH, or else of the repository's own, which is not run."""
    if program := shutil.which(_PROGRAM):
        text = _reported_version(program, stamp(program))
    else:
        try:
            text = str(read_object(places.repo / "node_modules/@sofagent/audit/package.json").get("version"))
        except EXPECTED:
            return None
    match = re.search(r"(\d{1,6})\.(\d{1,6})\.\d", text)
    return (int(match[1]), int(match[2])) if match else None


@functools.cache
def _reported_version(program: str, _stamp: object) -> str:
    try:
        return run([program, "--version"], timeout=20).text
    except UserError:
        return ""


def _folder_read(places: Places) -> Path | None:
    """The data folder in which sofagent would look from here. None if nothing tells which sofagent it is."""
    if named := os.environ.get("SOFAGENT_DATA"):
        return Path(os.path.abspath(os.path.expanduser(named)))
    project, machine = places.repo / ".sofagent", Path(machine_folder(str(places.user_home)))
    version = installed_version(places)
    if version is None and not machine.is_dir():
        return None
    old = version is not None and version < (1, 2)
    return project if old or os.environ.get("SOFAGENT_REPO_LOCAL") == "1" else machine


def active_file(places: Places) -> Path:
    """The file to which activating a workflow writes."""
    folder = places.chosen.path if places.chosen else _folder_read(places) or places.repo / ".sofagent"
    return folder / ACTIVE


def machine_wide(places: Places, file: Path) -> bool:
    own = places.repo / ".sofagent" / ACTIVE
    return file != own and (not file.is_relative_to(places.repo) or places.repo == places.user_home)


def present_content(file: Path) -> bytes | None:
    if file.is_symlink():
        raise FileError(file, say("this is a link, and nothing is written through one; remove it first"))
    try:
        return read_bytes(file)
    except FileNotFoundError:
        return None


def as_active(workflow: bytes) -> bytes:
    """The bytes to write as the active workflow: in UTF-8, the only encoding that sofagent reads."""
    return workflow if to_text(workflow).encoding.codec == "utf-8" else decode(workflow, FILE).encode()


def why_unenforced(places: Places, name: str, file: Path, workflow: Workflow | None) -> Unenforced | None:
    """Why sofagent's rules A14 and A15 would pass over the workflow `name`, active in `file`."""
    why: str
    folder = _folder_read(places)
    if folder and os.path.realpath(folder / ACTIVE) != os.path.realpath(file):
        why = say("sofagent reads {file} instead", file=places.short(folder / ACTIVE))
        if places.chosen:
            return Unenforced(why, say("set SOFAGENT_DATA={folder} where it runs", folder=places.chosen.path))
        return Unenforced(why, say("run: sofagent-tui hub activate {name}", name=shlex.quote(name)))
    if workflow and workflow.root:
        why = say("sofagent does not see nodes that stand under 'workflow:'")
        return Unenforced(why, say("move 'nodes' to the top of workflow.yml, and activate it again"))
    path = find_config(places)
    shown = places.short(path or places.sofagent_configs()[0])
    version = installed_version(places)
    signs = (version or (1, 4)) >= (1, 2)
    try:
        config = read_config(path)
        refused = why_refused(places, path) if path and version and signs else None
    except EXPECTED as error:
        why, edit = cause(error), say("repair {file}", file=shown)
    else:
        if all(rule in config.settings.enabled for rule in _RULES) and (config.extended or not version):
            return Unenforced(refused, say("run: sofagent-audit --sign-config")) if refused else None
        if off := ", ".join(rule.lower() for rule in _RULES if rule in config.switched_off):
            why = say("sofagent's config switches off {rules}", rules=off)
            edit = say("remove {rules} from 'rules:' in {file}", rules=off, file=shown)
        elif version:
            why = say("sofagent runs A14 and A15 only with extendedRulesEnabled")
            edit = say(
                "set 'extendedRulesEnabled: true' and, for the workflow alone, {others} "
                "under 'audit:' in {file}",
                others=_rules((rule for rule in EXTENDED if rule not in _RULES), "false"),
                file=shown,
            )
        else:
            why, signs = say("the rules A14 and A15 are not switched on"), bool(config.line("signature"))
            edit = say("set {settings} under 'audit:' in {file}", settings=_rules(_RULES, "true"), file=shown)
    if not signs:
        return Unenforced(why, edit)
    return Unenforced(why, say("{edit}, then run: sofagent-audit --sign-config", edit=edit))


def _rules(rules: Iterable[str], value: str) -> str:
    """The line of `config.yml` that switches these rules, in quotes."""
    return "'rules: {" + ", ".join(f"{rule.lower()}: {value}" for rule in rules) + "}'"
