"""Brings our repository up to date with a workspace. After the first time, only what changed is read."""

import contextlib
import json
import os
import stat
import time
from typing import Any

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, UserError
from sofagent_tui.core.base.secret_files import may_hold_secrets
from sofagent_tui.core.checkpoints.records import Snapshot, WhyLeftOut
from sofagent_tui.core.checkpoints.shadow import Shadow
from sofagent_tui.core.env.git import run_git
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.env.projects import common_folder, git_folder
from sofagent_tui.core.files.reading import read_bytes, stamp
from sofagent_tui.core.files.writing import write_atomic

MOST_FILES = 500_000
_AT_ONCE = 10_000
"""A first checkpoint that runs out of time keeps the batches that it finished, and the next one goes on."""
_ALWAYS_IGNORED = b"node_modules/\n.venv/\n__pycache__/\n.*.????????????.tmp\n"
"""What an install makes again, even in a folder with no ignore file, and the drafts of an undo."""


def snapshot(shadow: Shadow, home: Home, largest: float) -> Snapshot:
    """The workspace as it is now, without the files of more than `largest` bytes."""
    if not os.path.isdir(shadow.workspace):
        raise UserError(say("{path} is gone; make the folder again, and then undo", path=shadow.workspace))
    state_file = os.path.join(shadow.folder, "state.json")
    before = read_bytes(state_file, 1 << 30) if os.path.exists(state_file) else b""
    state: dict[str, Any] = json.loads(before) if before else {"umask": _umask(), "modes": {}}
    head = _learn_from_the_user(shadow, state)
    known = shadow.paths("diff-files", "--name-only", "-z")
    new = [*shadow.paths("ls-files", "--others", "--exclude-standard", "-z"), *state.get("forced", ())]
    if len(new) > MOST_FILES:
        raise UserError(say("it holds more than the limit of {n:,} files", n=MOST_FILES))
    own = os.path.join(os.path.realpath(home.folder), "")
    paths = [
        path for path in dict.fromkeys((*known, *new)) if not f"{shadow.workspace}/{path}".startswith(own)
    ]
    kept, dropped, left_out = _sorted_out(shadow.workspace, paths, largest, state)
    # The modes are written first: a file that git has taken in is not looked at again.
    if (after := json.dumps(state).encode()) != before:
        write_atomic(state_file, after, 0o600)
    if gone := [path for path in known if path in dropped]:
        shadow.git("update-index", "--force-remove", "-z", "--stdin", stdin=_listed(gone))
    for start in range(0, len(kept), _AT_ONCE):
        batch = _listed(kept[start : start + _AT_ONCE])
        shadow.git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=batch)
    tree = shadow.git("write-tree", "--missing-ok").decode().strip()
    return Snapshot(tree, state["modes"], state["umask"], left_out, head)


def usual_mode(executable: bool, umask: int) -> int:
    return (0o777 if executable else 0o666) & ~umask


def _sorted_out(
    workspace: str, paths: list[str], largest: float, state: dict[str, Any]
) -> tuple[list[str], set[str], dict[str, WhyLeftOut]]:
    """Sorts changed paths into those to keep and those to drop, says why any is left out, and notes their
    modes."""
    kept, dropped = [], set()
    left_out: dict[str, WhyLeftOut] = {}
    real_folders: dict[str, bool] = {}
    for path in paths:
        whole = os.path.join(workspace, path)
        state["modes"].pop(path, None)
        if (folder := os.path.dirname(whole)) not in real_folders:
            real_folders[folder] = os.path.realpath(folder) == folder
        try:
            status = os.lstat(whole) if real_folders[folder] else None
        except OSError:
            status = None
        if status and (why := _why_left_out(path, whole, status, largest)):
            left_out[path] = why
        if (
            not status
            or path in left_out
            or not (stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode))
        ):
            dropped.add(path)
            continue
        kept.append(path)
        mode = stat.S_IMODE(status.st_mode)
        if stat.S_ISREG(status.st_mode) and mode != usual_mode(bool(mode & 0o100), state["umask"]):
            state["modes"][path] = mode
    return kept, dropped, left_out


def _why_left_out(path: str, whole: str, status: os.stat_result, largest: float) -> WhyLeftOut | None:
    # Git lists a repository inside the workspace as one folder.
    if path.endswith("/"):
        return "repository"
    if not stat.S_ISREG(status.st_mode):
        return None
    if may_hold_secrets(path.lower().split("/")):
        return "secret"
    return "large" if status.st_size > largest else None if os.access(whole, os.R_OK) else "unreadable"


def _learn_from_the_user(shadow: Shadow, state: dict[str, Any]) -> str | None:
    """Takes over which files the user's git ignores, and which it tracks all the same. Returns its HEAD."""
    root, own_rules = shadow.workspace, []
    is_repository = os.path.lexists(os.path.join(root, ".git"))

    def ask(*words: str) -> str:
        done = run_git(root, *words, timeout=max(0.01, shadow.deadline - time.monotonic()))
        return "" if done.code else os.fsdecode(done.stdout)

    if is_repository:
        folder = git_folder(root)
        if state.get("index") != (now := repr(stamp(os.path.join(folder, "index")))):
            forced = ask(
                "ls-files", "--cached", "--ignored", "--exclude-standard", "--exclude=node_modules/", "-z"
            )
            state["index"], state["forced"] = now, forced.split("\0")[:-1]
            usual = os.path.join(
                os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git/ignore"
            )
            state["ignore_file"] = ask("config", "--path", "core.excludesFile").strip() or usual
        own_rules = [state["ignore_file"], os.path.join(common_folder(folder), "info/exclude")]
    rules = _ALWAYS_IGNORED
    for file in own_rules:
        with contextlib.suppress(*EXPECTED):
            rules += read_bytes(os.path.join(root, file)) + b"\n"
    exclude = os.path.join(shadow.folder, "info/exclude")
    if not os.path.exists(exclude) or read_bytes(exclude, 1 << 30) != rules:
        write_atomic(exclude, rules, 0o600)
    return ask("rev-parse", "--verify", "--quiet", "HEAD").strip() or None if is_repository else None


def _listed(paths: list[str]) -> bytes:
    return os.fsencode("".join(f"{path}\0" for path in paths))


def _umask() -> int:
    os.umask(umask := os.umask(0o077))
    return umask
