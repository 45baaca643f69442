"""Git sources. Each fetch is a fresh shallow clone, which becomes the cached copy only once it is whole."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import re
import select
import signal
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, UserError
from sofagent_tui.core.env.git import ENVIRONMENT, Git, git_command
from sofagent_tui.core.env.repos import require_git
from sofagent_tui.core.files.jsonfile import read_object
from sofagent_tui.core.files.writing import write_atomic
from sofagent_tui.core.hub.locking import locked
from sofagent_tui.core.hub.template import is_folder_name
from sofagent_tui.core.hub.tree import remove_tree

VERSION = 1
_CLONING = {
    **ENVIRONMENT,
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_LFS_SKIP_SMUDGE": "1",
    "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh",
}
"""The hardened environment, except that a clone may reach its remote. Nothing asks for a password."""


class Copy(NamedTuple):
    folder: Path
    commit: str
    fetched_at: float


@dataclass(frozen=True)
class Patience:
    seconds: float
    progress: Callable[[int], None] = lambda percent: None
    stop: threading.Event = field(default_factory=threading.Event)


def is_url(text: str) -> bool:
    return bool(re.match(r"\w[\w+.-]*://|\w[\w.-]*@[\w.-]+:|[^#]*\.git/?(#|$)", text))


def public(text: str) -> str:
    """`text` without the password or token that a URL in it may carry."""
    return re.sub(r"(https?://)[^/\s]*@", r"\1", text, flags=re.I)


def _place(cache: Path, url: str) -> Path:
    return cache / hashlib.sha256(os.fsencode(public(url))).hexdigest()[:16]


def _name(url: str) -> str:
    name = re.split("[/:]", url.partition("#")[0].rstrip("/"))[-1].removesuffix(".git")
    return name if is_folder_name(name) else "source"


def cached(cache: Path, url: str) -> Copy | None:
    """A cache that is damaged counts as none: the next fetch makes it again."""
    place = _place(cache, url)
    with contextlib.suppress(*EXPECTED, KeyError, TypeError, ValueError):
        note = read_object(place / "current.json")
        if (folder := place / note["commit"] / _name(url)).is_dir():
            return Copy(folder, note["commit"], float(note["fetched_at"]))
    return None


def fetch(cache: Path, url: str, now: float, patience: Patience) -> None:
    """Fetches a git source into the cache. `url` may end in `#branch` or `#tag`."""
    require_git()
    place = _place(cache, url)
    place.mkdir(0o700, exist_ok=True)
    with locked(str(place)), tempfile.TemporaryDirectory(dir=place) as scratch:
        clone, deadline = Path(scratch, "new", _name(url)), time.monotonic() + patience.seconds
        address, _mark, branch = url.partition("#")
        words = [*([f"--branch={branch}"] if branch else []), "--", os.path.expanduser(address), str(clone)]
        complaint = _clone(["--depth=1", *words], deadline, patience)
        if complaint and "shallow" in complaint:
            complaint = _clone(words, deadline, patience)
        if complaint:
            raise UserError(public(complaint))
        if not (commit := Git(clone).resolve("HEAD")):
            raise UserError(say("its default branch has no commit"))
        # It holds the URL, credentials and all.
        remove_tree(clone / ".git")
        if not (place / commit / clone.name).is_dir():
            remove_tree(place / commit)
            clone.parent.rename(place / commit)
        # Another panel may still be reading the copy before this one.
        earlier = cached(cache, url)
        kept = {commit, earlier and earlier.commit, Path(scratch).name}
        note = {"version": VERSION, "commit": commit, "fetched_at": now}
        write_atomic(place / "current.json", json.dumps(note).encode(), 0o600)
        for folder in place.iterdir():
            if folder.is_dir() and folder.name not in kept:
                remove_tree(folder)


def _clone(words: list[str], deadline: float, patience: Patience) -> str | None:
    """What git complained of, or None. GitPython's own time limit leaves git's helpers running."""
    import git

    argv = git_command("-c", "core.autocrlf=false", "clone", "--progress", "--template=", *words)
    # A session of its own has no terminal, so that neither git nor ssh can ask anything.
    running = git.Git().execute(argv, as_process=True, env=_CLONING, start_new_session=True)
    process: Any = running.proc
    said = b""
    try:
        while not patience.stop.is_set() and time.monotonic() < deadline:
            if not select.select([process.stderr], [], [], 0.1)[0]:
                if process.poll() is None:
                    continue
            elif more := os.read(process.stderr.fileno(), 4096):
                said = (said + more)[-4096:]
                for percent in re.findall(rb"Receiving objects: +(\d+)%", more)[-1:]:
                    patience.progress(int(percent))
                continue
            return _complaint(said.decode(errors="replace")) if process.wait() else None
        return say("not finished within {n} s", n=f"{patience.seconds:g}")
    finally:
        if process.poll() is None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _complaint(said: str) -> str:
    lines = re.findall(r"^(?:fatal|error|ssh): (.+)", said.replace("\r", "\n"), re.M)
    return str(lines[0]) if lines else said.strip().rpartition("\n")[2] or say("git failed")
