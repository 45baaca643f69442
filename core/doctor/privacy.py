"""Whether other users of the machine can get at the keys, or at our store."""

from __future__ import annotations

import contextlib
import glob
import os
import stat
from collections.abc import Iterable
from functools import partial

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import Severity
from sofagent_tui.core.doctor.result import Fault, Found, Repair, unused
from sofagent_tui.core.doctor.stamps import store_files
from sofagent_tui.core.sofagent.history_files import data_key_file, signing_key_files
from sofagent_tui.core.store.ledger import KEY_FILE
from sofagent_tui.core.store.services import Services

_OTHERS = 0o077


def key_modes(services: Services) -> dict[str, int]:
    current = str(data_key_file(services.places))
    earlier = sorted(glob.glob(glob.escape(current) + ".*.bak"))
    return _modes(
        [*map(str, signing_key_files(services.places)), current, *earlier, services.home.path(KEY_FILE)]
    )


def store_modes(services: Services) -> dict[str, int]:
    files = _modes([*store_files(services), f"{services.store.path}-shm"])
    # SQLite's side files come and go, and so count only when they are at fault.
    files = {path: mode for path, mode in files.items() if path == services.store.path or mode & _OTHERS}
    return files and {**_modes([services.home.folder]), **files}


def _modes(paths: Iterable[str]) -> dict[str, int]:
    modes = {}
    for path in paths:
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            modes[path] = os.stat(path).st_mode
    return modes


def check_keys(services: Services) -> Found:
    if not (modes := key_modes(services)):
        return unused(say("none yet"))
    well = say("{n} {n:key|keys}, closed to other users", n=len(modes))
    return Found(well, _open(services, modes, "fail"), [say("Any program that runs as you can read them.")])


def check_store_privacy(services: Services) -> Found:
    if not (modes := store_modes(services)):
        return unused(say("no store yet"))
    return Found(say("closed to other users"), _open(services, modes, "warn"))


def _open(services: Services, modes: dict[str, int], level: Severity) -> list[Fault]:
    faults = []
    for path, mode in modes.items():
        if not mode & _OTHERS:
            continue
        message = say("open to other users (mode {mode})", mode=f"{mode & 0o777:03o}")
        if stat.S_ISDIR(mode) and _has_other_uses(services, path, mode):
            fix = say("Set $SOFAGENT_TUI_HOME to a folder of its own, and connect the agents again.")
            faults.append(Fault(level, path, message, fix))
            continue
        text = say("Close {file} to other users.", file=services.places.short(path))
        fix = say("Run: {command}", command=f"chmod go= {services.places.for_shell(path)}")
        faults.append(Fault(level, path, message, fix, repair=Repair(text, partial(_close, path))))
    return faults


def _has_other_uses(services: Services, folder: str, mode: int) -> bool:
    """Closing a folder such as /tmp, a home or a repository would lock out more than it should."""
    own = (services.places.user_home, services.places.repo)
    return bool(mode & stat.S_ISVTX) or any(p.resolve().is_relative_to(os.path.realpath(folder)) for p in own)


def _close(path: str, _services: Services) -> None:
    for mode in _modes([path]).values():
        os.chmod(path, stat.S_IMODE(mode) & ~_OTHERS)
