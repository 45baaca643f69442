"""Our own git repository for one workspace. It stands in our folder, and has the workspace as its work tree.

It reads no settings of the user's, so none of their hooks or filters runs, and it converts nothing. It has no
commits: the table of checkpoints names its trees.
"""

import contextlib
import errno
import fcntl
import json
import os
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, TypeVar

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.env.git import TIMEOUT, run_git
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.files import MB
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
[index]
\tversion = 4
[repack]
\tupdateServerInfo = false
"""
_ATTRIBUTES = "* -text -eol -filter -ident -working-tree-encoding !diff\n"
"""They stand above every `.gitattributes` in the workspace."""
_STORING = "update-index", "write-tree", "hash-object"
"""The commands with which we add objects."""
_READ_AT_ONCE = 32 * MB
_Item = TypeVar("_Item")


class Blob(NamedTuple):
    """One version of a file, as git knows it."""

    mode: str
    id: str


class Shadow:
    """Use it through `opened`. Every step ends by `deadline`, on the monotonic clock."""

    def __init__(self, folder: str, workspace: str, deadline: float) -> None:
        self.folder, self.workspace, self.deadline = folder, workspace, deadline
        self.new_objects = os.path.join(folder, "objects")
        self._modes: dict[str, dict[str, int]] = {"": {}}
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
        if words[0] in _STORING:
            environment["GIT_OBJECT_DIRECTORY"] = self.new_objects
        left = max(0.01, self.deadline - time.monotonic())
        done = run_git(here, *words, env=environment, stdin=stdin, timeout=left)
        if not 0 <= done.code <= sound:
            # Git has two ways to say this, and not always in its last line.
            if b"No space left on device" in done.stderr or b"Out of diskspace" in done.stderr:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), self.folder)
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

    def contents(self, blobs: list[str]) -> Iterator[bytes]:
        """The bytes of each blob, read in batches. If one is missing, that is raised before any is given."""
        lines = self.git("cat-file", "--batch-check=%(objectsize)", stdin=_lines(blobs)).splitlines()
        if not all(map(bytes.isdigit, lines)):
            raise UserError(say("the checkpoint's copy of a file is missing"))
        return self._read(dict(enumerate(map(int, lines))), blobs)

    def _read(self, sizes: dict[int, int], blobs: list[str]) -> Iterator[bytes]:
        for batch in in_batches(sizes, len(blobs), _READ_AT_ONCE):
            data, at = self.git("cat-file", "--batch", "--buffer", stdin=_lines(blobs[n] for n in batch)), 0
            for number in batch:
                start = data.index(b"\n", at) + 1
                at = start + sizes[number] + 1
                yield data[start : at - 1]

    def missing(self, names: Iterable[str]) -> set[str]:
        """Those of some objects that the repository does not have."""
        lines = self.git("cat-file", "--batch-check", stdin=_lines(names)).decode().splitlines()
        return {line.split()[0] for line in lines if line.endswith("missing")}

    def keep(self, data: bytes) -> str:
        """Stores bytes as a blob, and returns its id."""
        return self.git("hash-object", "-w", "--no-filters", "--stdin", stdin=data).decode().strip()

    def keep_modes(self, modes: Mapping[str, int]) -> str:
        """Stores a snapshot's unusual permissions, and returns its `modes`."""
        return self.keep(json.dumps(modes, sort_keys=True).encode()) if modes else ""

    def modes(self, blob: str) -> dict[str, int]:
        """The permissions that `keep_modes` stored."""
        if blob not in self._modes:
            self._modes[blob] = json.loads(next(self.contents([blob])))
        return self._modes[blob]


def in_batches(sizes: Mapping[_Item, int], most_items: int, most_bytes: int) -> Iterator[list[_Item]]:
    """Groups things in their order. A batch ends with the one that takes it to either limit."""
    batch, total = [], 0
    for item, size in sizes.items():
        batch.append(item)
        total += size
        if len(batch) >= most_items or total >= most_bytes:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def _lines(names: Iterable[str]) -> bytes:
    return "".join(f"{name}\n" for name in names).encode()


def folder_of(home: Home, workspace: str) -> str:
    """Where a workspace's repository stands.

    Its name is for a person, and its number tells namesakes apart.
    """
    name = "".join(char for char in os.path.basename(workspace) if char.isalnum())[:40]
    path = os.fsencode(workspace)
    return home.path(FOLDER, f"{name}-{zlib.crc32(path):08x}{zlib.crc32(path[::-1]):08x}")


@contextlib.contextmanager
def opened(folder: str, workspace: str, seconds: float = TIMEOUT) -> Iterator[Shadow]:
    """The repository in `folder`, locked against our other processes."""
    deadline = time.monotonic() + seconds
    for each in os.path.dirname(folder), folder:
        os.makedirs(each, 0o700, exist_ok=True)
    with descriptor_of(folder) as lock:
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


@contextlib.contextmanager
def borrowed(home: Home, workspace: str) -> Iterator[Shadow]:
    """A throw-away repository that borrows a workspace's objects, so that looking writes nothing of ours."""
    import shutil
    import tempfile

    folder = folder_of(home, workspace)
    with tempfile.TemporaryDirectory() as copy:
        _create(copy)
        shadow = Shadow(copy, workspace, time.monotonic() + TIMEOUT)
        # Git would set the time of a borrowed object that it meets again, so new ones are kept apart.
        shadow.new_objects = os.path.join(copy, "new")
        os.mkdir(shadow.new_objects)
        write_atomic(
            os.path.join(copy, "objects/info/alternates"), os.fsencode(f"{folder}/objects\n../new\n")
        )
        # The state is written before the index, so in this order it is never the older of the two.
        with contextlib.suppress(FileNotFoundError):
            shutil.copy2(os.path.join(folder, "index"), copy)
            shutil.copy2(os.path.join(folder, "state.json"), copy)
        yield shadow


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
