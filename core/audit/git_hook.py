"""Our commit-msg hook. A hook that was there before is kept beside it, and runs first."""

from __future__ import annotations

import contextlib
import filecmp
import os
import shlex
import shutil
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.env.git import Git
from sofagent_tui.core.env.programs import own_command
from sofagent_tui.core.files.reading import read_bytes
from sofagent_tui.core.files.writing import Staged
from sofagent_tui.core.store.services import Services

NAME = "commit-msg"
KEPT = "commit-msg.before-sofagent-tui"

_MARK = "# sofagent-tui commit-msg hook, format "
_MADE = "# Folders made for it: "
_SCRIPT = """#!/bin/sh
{mark}1. `sofagent-tui disconnect git` removes it.
{made}
kept="$(dirname "$0")/{kept}"
if [ -x "$kept" ]; then
    # Hook managers pick their work by the name under which they were started, so a script keeps its own.
    case "$(head -n 1 "$kept")" in
        '#!'*/sh | '#!'*' sh') sh -c '. "$(dirname "$0")/{kept}"' "$0" "$@" ;;
        '#!'*/bash | '#!'*' bash') bash -c '. "$(dirname "$0")/{kept}"' "$0" "$@" ;;
        *) "$kept" "$@" ;;
    esac || exit
fi
# Under PYTHONPATH=. a file in the repository could stand in for the audit.
unset PYTHONPATH PYTHONHOME
exec {command} audit --commit-msg "$1" {flags}
"""


class HookStatus(NamedTuple):
    path: str
    present: bool = False
    """The file is there, and is ours."""
    executable: bool = False
    command: str | None = None
    """The program that it starts."""
    command_exists: bool = False
    kept: str | None = None
    """The earlier hook, which ours runs first."""


def status(services: Services) -> HookStatus:
    path = _path(services)
    if (script := _installed_script(path)) is None:
        return HookStatus(path)
    try:
        command = shlex.split(script.rpartition("\nexec ")[2])[0]
    except (ValueError, IndexError):
        command = None
    runnable = bool(command and os.path.isfile(command) and os.access(command, os.X_OK))
    kept = _kept(path) if os.path.lexists(_kept(path)) else None
    return HookStatus(path, True, os.access(path, os.X_OK), command, runnable, kept)


def connect(services: Services, dry_run: bool = False) -> list[str]:
    """Installs the hook, or brings ours up to date."""
    if not dry_run:
        services.require_writable()
    path, short = _path(services), services.places.short
    folder, old = os.path.dirname(path), _installed_script(path)
    script = _script(services, _folders_made(old) if old else _folders_missing(folder))
    if old == script and os.access(path, os.X_OK):
        return [say("{path} already audits every commit.", path=short(path))]
    foreign = old is None and os.path.lexists(path)
    if foreign and os.path.lexists(_kept(path)) and not _is_kept(path):
        raise FileError(
            _kept(path), say("an earlier hook is kept here, and another has replaced ours; remove one")
        )
    if dry_run:
        lines: list[str] = [say("Would write {path}:", path=short(path)), script]
        return (
            [say("Would keep the present hook as {path}.", path=short(_kept(path))), *lines]
            if foreign
            else lines
        )
    os.makedirs(folder, exist_ok=True)
    with Staged(path, os.fsencode(script), 0o755, afresh=foreign) as staged:
        os.chmod(staged.path, 0o755)
        if foreign and not _is_kept(path):
            _keep(path)
        staged.commit()
    lines = [say("{path} now audits every commit.", path=short(path))]
    return [*lines, say("The earlier hook is kept as {path}, and runs first.", path=short(_kept(path)))][
        : 1 + foreign
    ]


def disconnect(services: Services) -> list[str]:
    services.require_writable()
    path, short = _path(services), services.places.short
    if (script := _installed_script(path)) is None:
        return [say("{path} is not our hook, so nothing was changed.", path=short(path))]
    if os.path.lexists(_kept(path)):
        os.replace(_kept(path), path)
        return [say("Put the earlier hook back as {path}.", path=short(path))]
    os.unlink(path)
    folder = path
    with contextlib.suppress(OSError):  # Something else has moved in.
        for _level in range(_folders_made(script)):
            os.rmdir(folder := os.path.dirname(folder))
    return [say("Removed {path}.", path=short(path))]


def _path(services: Services) -> str:
    """Git's own answer takes `core.hooksPath` and linked worktrees into account."""
    git = Git(services.places.repo)
    hooks = os.fsdecode(git.ask("rev-parse", "--git-path", "hooks")).removesuffix("\n")
    folder = os.path.normpath(os.path.join(git.root, hooks))
    if os.path.exists(folder) and not os.path.isdir(folder):
        raise FileError(folder, say("not a folder, so git runs no hooks; see core.hooksPath"))
    return os.path.join(folder, NAME)


def _kept(path: str) -> str:
    return os.path.join(os.path.dirname(path), KEPT)


def _keep(path: str) -> None:
    """Under a second name, so that there is no moment at which a commit would meet no hook."""
    try:
        os.link(path, _kept(path), follow_symlinks=False)
    except OSError:
        shutil.copy2(path, _kept(path), follow_symlinks=False)


def _is_kept(path: str) -> bool:
    """After a kill, the earlier hook may stand under both names."""
    kept = _kept(path)
    if os.path.islink(path) and os.path.islink(kept):
        return os.readlink(path) == os.readlink(kept)
    return os.path.isfile(path) and os.path.isfile(kept) and filecmp.cmp(path, kept, shallow=False)


def _installed_script(path: str) -> str | None:
    """The text of the hook, if we wrote it."""
    if not os.path.isfile(path) or os.path.getsize(path) > 1 << 16:
        return None
    text = os.fsdecode(read_bytes(path))
    return text if text.startswith(f"#!/bin/sh\n{_MARK}") else None


def _script(services: Services, folders: int) -> str:
    chosen = services.places.chosen
    flags = [*services.home.flags(), *(("--data", str(chosen.path)) if chosen else ())]
    command, made = shlex.join(own_command()), f"{_MADE}{folders}"
    return _SCRIPT.format(mark=_MARK, made=made, kept=KEPT, command=command, flags=shlex.join(flags))


def _folders_missing(folder: str) -> int:
    return 0 if os.path.lexists(folder) else 1 + _folders_missing(os.path.dirname(folder))


def _folders_made(script: str) -> int:
    count = script.partition(_MADE)[2].partition("\n")[0]
    return int(count) if count.isdecimal() else 0
