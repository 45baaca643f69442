"""Our own git repository for one workspace. It stands in our folder, and has the workspace as its work tree.

It reads no settings of the user's, so none of their hooks or filters runs, and it converts nothing. It has no
commits or refs: the table of checkpoints names its trees.
"""

import contextlib
import fcntl
import os
import time
import zlib
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.env.git import TIMEOUT, run_git
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.files.writing import descriptor_of, write_atomic

FOLDER = "checkpoints"
LINK, PROGRAM, PLAIN = "120000", "100755", "100644"
_SETTINGS = """[core]
\trepositoryformatversion = 0
\tfilemode = true
\tsymlinks = true
\tautocrlf = false
\thooksPath = /dev/null
\tattributesFile = /dev/null
\texcludesFile = /dev/null
\tprotectNTFS = false
\tlooseCompression = 1
[gc]
\tauto = 0
"""
_ATTRIBUTES = "* -text -eol -filter -ident -working-tree-encoding\n"
"""They stand above every `.gitattributes` in the workspace."""


class Blob(NamedTuple):
    """One version of a file, as git knows it."""

    mode: str
    id: str


class Shadow:
    """Use it through `opened`. Every step ends by `deadline`, on the monotonic clock."""

    def __init__(self, folder: str, workspace: str, deadline: float) -> None:
        self.folder, self.workspace, self.deadline = folder, workspace, deadline
        self.env = {
            "GIT_DIR": folder,
            "GIT_COMMON_DIR": folder,
            "GIT_WORK_TREE": workspace,
            "GIT_INDEX_FILE": os.path.join(folder, "index"),
            "GIT_OBJECT_DIRECTORY": os.path.join(folder, "objects"),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CONFIG_COUNT": "0",
            "GIT_CONFIG_PARAMETERS": "",
        }

    def git(self, *words: str, stdin: bytes = b"", env: Mapping[str, str] = {}, sound: int = 0) -> bytes:
        """What git prints. An exit code above `sound` is an error."""
        here = self.workspace if os.path.isdir(self.workspace) else self.folder
        environment = {**self.env, "GIT_WORK_TREE": here, **env}
        left = max(0.01, round(self.deadline - time.monotonic(), 2))
        done = run_git(here, *words, env=environment, stdin=stdin, timeout=left)
        if not 0 <= done.code <= sound:
            raise UserError(say("git {command} failed: {cause}", command=words[0], cause=done.complaint))
        return done.stdout

    def paths(self, *words: str) -> list[str]:
        """The paths that a command lists, with a NUL after each."""
        return os.fsdecode(self.git(*words)).split("\0")[:-1]

    def differences(self, old: str, new: str) -> dict[str, tuple[Blob | None, Blob | None]]:
        """By path, the two versions of each file that differs between two trees. None is no file."""
        fields = self.paths("diff-tree", "-r", "-z", "--no-renames", old, new)
        found = {}
        for line, path in zip(fields[::2], fields[1::2], strict=True):
            old_mode, new_mode, old_id, new_id, _status = line[1:].split()
            found[path] = (
                Blob(old_mode, old_id) if int(old_mode) else None,
                Blob(new_mode, new_id) if int(new_mode) else None,
            )
        return found

    def blobs(self, tree: str) -> dict[str, Blob]:
        """Every file of a tree."""
        rows = (line.partition("\t") for line in self.paths("ls-tree", "-r", "-z", tree))
        return {path: Blob(*head.split()[::2]) for head, _tab, path in rows}

    def contents(self, blobs: list[Blob]) -> Iterator[bytes]:
        """The bytes of each blob. They are read a few at a time, as each may be large."""
        for start in range(0, len(blobs), 32):
            data, at = (
                self.git(
                    "cat-file",
                    "--batch",
                    stdin="".join(f"{b.id}\n" for b in blobs[start : start + 32]).encode(),
                ),
                0,
            )
            while at < len(data):
                end = data.index(b"\n", at)
                if not (size := data[at:end].split()[-1]).isdigit():
                    raise UserError(say("the checkpoint's copy of a file is missing"))
                yield data[end + 1 : (at := end + 2 + int(size)) - 1]

    def content(self, blob: Blob) -> bytes:
        return next(self.contents([blob]))

    def keep(self, data: bytes) -> str:
        """Stores bytes as a blob, and returns its id."""
        return self.git("hash-object", "-w", "--no-filters", "--stdin", stdin=data).decode().strip()


def folder_of(home: Home, workspace: str) -> str:
    """Where a workspace's repository stands.

    Its name is for a person, and its number tells namesakes apart.
    """
    name = "".join(char for char in os.path.basename(workspace) if char.isalnum())[:40]
    path = os.fsencode(workspace)
    return home.path(FOLDER, f"{name}-{zlib.crc32(path):08x}{zlib.crc32(path[::-1]):08x}")


@contextlib.contextmanager
def opened(home: Home, workspace: str, seconds: float = TIMEOUT, looking: bool = False) -> Iterator[Shadow]:
    """A workspace's repository, locked against our other processes.

    When only `looking`, it is a throw-away copy that borrows the objects, and nothing of ours is written.
    """
    folder, deadline = folder_of(home, workspace), time.monotonic() + seconds
    if looking:
        import shutil
        import tempfile

        with tempfile.TemporaryDirectory() as copy:
            _create(copy)
            write_atomic(os.path.join(copy, "objects/info/alternates"), os.fsencode(folder) + b"/objects\n")
            with contextlib.suppress(FileNotFoundError):
                # In this order, a checkpoint that is taken meanwhile only makes more files be read again.
                shutil.copy2(os.path.join(folder, "state.json"), copy)
                shutil.copy2(os.path.join(folder, "index"), copy)
            yield Shadow(copy, workspace, deadline)
        return
    home.make(FOLDER)
    with descriptor_of(home.make(FOLDER, os.path.basename(folder))) as lock:
        while not _locked(lock):
            if time.monotonic() > deadline:
                raise UserError(say("another checkpoint of this workspace is still being taken"))
            time.sleep(0.01)
        if not os.path.exists(os.path.join(folder, "HEAD")):
            _create(folder)
        # We hold the only lock that counts, so git's own was left by a kill.
        with contextlib.suppress(FileNotFoundError):
            os.unlink(os.path.join(folder, "index.lock"))
        yield Shadow(folder, workspace, deadline)


def _locked(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _create(folder: str) -> None:
    """Makes an empty repository. `HEAD` comes last, so that one which a kill cut short is made again."""
    for name in "objects", "objects/info", "refs", "info":
        os.makedirs(os.path.join(folder, name), 0o700, exist_ok=True)
    files = {"config": _SETTINGS, "info/attributes": _ATTRIBUTES, "HEAD": "ref: refs/heads/none\n"}
    for name, text in files.items():
        write_atomic(os.path.join(folder, name), text.encode(), 0o600)
