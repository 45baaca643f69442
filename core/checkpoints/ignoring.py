"""What a snapshot learns from the user's own git: which files it ignores, and which commit is checked out.

It only reads. Git is asked again only when one of the files behind its answer has changed.
"""

import contextlib
import os
import time
from typing import Any

from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.checkpoints.shadow import Shadow
from sofagent_tui.core.env.git import run_git
from sofagent_tui.core.env.projects import common_folder, git_folder, read_git_file
from sofagent_tui.core.files.reading import read_bytes, stamp
from sofagent_tui.core.files.writing import write_atomic

DRAFT = ".undo-draft"
"""The name under which an undo writes a file before it puts that in place."""
_ALWAYS_IGNORED = ("node_modules/", ".venv/", "__pycache__/", DRAFT)
"""These hold even in a folder with no ignore file, as an install or a run makes them again."""


def learn(shadow: Shadow, known: dict[str, Any]) -> dict[str, Any]:
    """Gives our repository the user's ignore rules, and returns what is `known`, brought up to date.

    `head` is the commit, and `forced` lists the files that are tracked although they are ignored.
    """
    rules = "\n".join((*_ALWAYS_IGNORED, "")).encode()
    if os.path.lexists(os.path.join(shadow.workspace, ".git")):
        folder = git_folder(shadow.workspace)
        common = common_folder(folder)
        known = _asked(shadow, known, folder, common)
        for file in known["ignore_file"], os.path.join(common, "info/exclude"):
            with contextlib.suppress(*EXPECTED):
                rules += (
                    read_bytes(os.path.join(shadow.workspace, file)).removeprefix(b"\xef\xbb\xbf") + b"\n"
                )
    else:
        known = {}
    exclude = os.path.join(shadow.folder, "info/exclude")
    if not os.path.exists(exclude) or read_bytes(exclude, 1 << 30) != rules:
        write_atomic(exclude, rules, 0o600)
    return known


def _asked(shadow: Shadow, known: dict[str, Any], folder: str, common: str) -> dict[str, Any]:
    def ask(*words: str) -> str:
        done = run_git(shadow.workspace, *words, timeout=max(0.01, shadow.deadline - time.monotonic()))
        return "" if done.code else os.fsdecode(done.stdout)

    def moved(name: str, *files: str) -> bool:
        known[name] = repr([stamp(file) for file in files])
        return bool(known[name] != before.get(name))

    before, known = known, dict(known)
    own = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    if moved("settings", f"{common}/config", f"{own}/git/config", os.path.expanduser("~/.gitconfig")):
        known["ignore_file"] = ask("config", "--path", "core.excludesFile").strip() or f"{own}/git/ignore"
    if moved("index", f"{folder}/index", f"{shadow.workspace}/.gitignore"):
        ours = (f"--exclude={name}" for name in _ALWAYS_IGNORED)
        known["forced"] = ask("ls-files", "--cached", "--ignored", "--exclude-standard", *ours, "-z").split(
            "\0"
        )[:-1]
    branch = "HEAD"
    with contextlib.suppress(*EXPECTED):
        branch = read_git_file(f"{folder}/HEAD").removeprefix("ref:").strip()
    refs = (f"{common}/{name}" for name in (branch, "packed-refs", "reftable/tables.list"))
    if moved("refs", f"{folder}/HEAD", f"{folder}/reftable/tables.list", *refs):
        known["head"] = ask("rev-parse", "--verify", "--quiet", "HEAD").strip() or None
    return known
