"""Brings our repository up to date with a workspace. After the first time, only what changed is read."""

import json
import os
import stat
import time
from collections import Counter
from typing import Any

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.base.secret_files import may_hold_secrets
from sofagent_tui.core.checkpoints.ignoring import learn
from sofagent_tui.core.checkpoints.records import Snapshot, WhyLeftOut
from sofagent_tui.core.checkpoints.shadow import Shadow, in_batches
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.files import MB
from sofagent_tui.core.files.reading import read_bytes
from sofagent_tui.core.files.writing import write_atomic

MOST_FILES = 500_000
_BATCH = 10_000, 100 * MB
"""A first checkpoint that runs out of time keeps the batches that it finished, and the next one goes on."""
_FRESH_NS = 1_100_000_000
"""Git compares a file's times to the second. So we look again at a file that had changed this lately."""


def snapshot(shadow: Shadow, home: Home, largest: float, most: float = float("inf")) -> Snapshot:
    """The workspace as it is now, without files of more than `largest` bytes. `most` limits the new bytes."""
    if not os.path.isdir(shadow.workspace):
        raise UserError(say("{path} is gone; make the folder again, and then undo", path=shadow.workspace))
    state_file, began = os.path.join(shadow.folder, "state.json"), time.time_ns()
    state: dict[str, Any] = {"git": {}, "modes": {}, "modes_blob": "", "fresh": {}}
    if os.path.exists(state_file):
        state = json.loads(read_bytes(state_file, 1 << 30))
    user = learn(shadow, state["git"])
    changed = shadow.paths("diff-files", "--name-only", "-z")
    new = shadow.paths("ls-files", "--others", "--exclude-standard", "-z")
    if len(new) > MOST_FILES:
        raise UserError(say("it holds more than the limit of {n:,} files", n=MOST_FILES))
    missed = _changed_again(shadow.workspace, state["fresh"], set(changed))
    look = _Look(shadow.workspace, home, largest, [*changed, *missed, *new, *user.get("forced", ())])
    sizes = {path: status.st_size for path, status in look.kept.items()}
    if sum(sizes.values()) > most:
        raise UserError(
            say("its new files take more than the {n:,g} MB of checkpoints.max_total_mb", n=most / MB)
        )

    umask = state["umask"] if "umask" in state else look.usual_umask()
    modes = look.unusual_modes(state["modes"], umask)
    blob = state["modes_blob"] if modes == state["modes"] else shadow.keep_modes(modes)
    fresh = {path: s.st_ctime_ns for path, s in look.kept.items() if s.st_ctime_ns > began - _FRESH_NS}
    fresh = {**{path: at for path, at in state["fresh"].items() if at > began - _FRESH_NS}, **fresh}
    if gone := [*missed, *(path for path in changed if path not in look.kept)]:
        shadow.git("update-index", "--force-remove", "-z", "--stdin", stdin=_listed(gone))
    # The modes are written first: a file that git has taken in is not looked at again.
    if (after := {"git": user, "umask": umask, "modes": modes, "modes_blob": blob, "fresh": fresh}) != state:
        write_atomic(state_file, json.dumps(after).encode(), 0o600)
    for batch in in_batches(sizes, *_BATCH):
        shadow.git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=_listed(batch))
    tree = shadow.git("write-tree", "--missing-ok").decode().strip()
    return Snapshot(tree, blob, umask, look.left_out, user.get("head"))


def usual_mode(executable: bool, umask: int) -> int:
    return (0o777 if executable else 0o666) & ~umask


class _Look:
    """A look at the paths that may have changed: which to keep, and why any is left out."""

    def __init__(self, workspace: str, home: Home, largest: float, paths: list[str]) -> None:
        self._workspace, self._paths = workspace, dict.fromkeys(paths)
        self._folders: dict[str, int | None] = {"": 0}
        """The permissions of each folder on the way. None for one that is gone, or is reached by a link."""
        self.kept: dict[str, os.stat_result] = {}
        self.left_out: dict[str, WhyLeftOut] = {}
        own = os.path.join(os.path.realpath(home.folder), "")
        for path in self._paths:
            whole = f"{workspace}/{path}"
            if whole.startswith(own) or self._folder(path.rpartition("/")[0]) is None:
                continue
            if not (status := _status(whole)):
                continue
            if why := _why_left_out(path, whole, status, largest):
                self.left_out[path] = why
            elif stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
                self.kept[path] = status

    def _folder(self, path: str) -> int | None:
        if path not in self._folders:
            reached = self._folder(path.rpartition("/")[0]) is not None
            status = _status(f"{self._workspace}/{path}") if reached else None
            self._folders[path] = (
                stat.S_IMODE(status.st_mode) if status and stat.S_ISDIR(status.st_mode) else None
            )
        return self._folders[path]

    def usual_umask(self) -> int:
        """The umask that explains the most files, so that few need their permissions written down."""
        modes = Counter(
            status.st_mode & 0o666 for status in self.kept.values() if stat.S_ISREG(status.st_mode)
        )
        missing = 0o666 & ~modes.most_common(1)[0][0] if modes else 0o022
        return missing | (missing & 0o444) >> 2

    def unusual_modes(self, before: dict[str, int], umask: int) -> dict[str, int]:
        """The permissions that `umask` does not give, with those from `before` of what was not looked at.

        A folder's path ends in a slash.
        """
        looked_at = {*self._paths, *(f"{path}/" for path in self._folders)}
        modes = {path: mode for path, mode in before.items() if path not in looked_at}
        for path, status in self.kept.items():
            mode = stat.S_IMODE(status.st_mode)
            if stat.S_ISREG(status.st_mode) and mode != usual_mode(bool(mode & 0o100), umask):
                modes[path] = mode
        usual = usual_mode(True, umask)
        return modes | {f"{path}/": each for path, each in self._folders.items() if each and each != usual}


def _changed_again(workspace: str, fresh: dict[str, int], noticed: set[str]) -> list[str]:
    """The files that changed once more within the second in which the last snapshot saw them."""
    statuses = ((path, _status(f"{workspace}/{path}")) for path in fresh if path not in noticed)
    return [path for path, status in statuses if status and status.st_ctime_ns != fresh[path]]


def _status(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except OSError:
        return None


def _why_left_out(path: str, whole: str, status: os.stat_result, largest: float) -> WhyLeftOut | None:
    # Git lists a repository inside the workspace as one folder.
    if path.endswith("/"):
        return "repository"
    if not stat.S_ISREG(status.st_mode):
        return None
    if may_hold_secrets(path.lower().split("/")):
        return "secret"
    return "large" if status.st_size > largest else None if os.access(whole, os.R_OK) else "unreadable"


def _listed(paths: list[str]) -> bytes:
    return os.fsencode("".join(f"{path}\0" for path in paths))
