"""What differs between two snapshots of a workspace."""

import contextlib
import os
import tempfile
from collections.abc import Mapping
from typing import Literal, NamedTuple

from sofagent_tui.core.checkpoints.records import Snapshot
from sofagent_tui.core.checkpoints.shadow import LINK, PROGRAM, Blob, Shadow
from sofagent_tui.core.checkpoints.snapshots import usual_mode

Change = Literal["added", "changed", "removed"]


class Version(NamedTuple):
    """A file's bytes and permissions, or a link's target."""

    blob: Blob
    permissions: int


Changes = dict[str, tuple[Version | None, Version | None]]
"""By path, the two versions of each file that differs. None is no file."""


def compare(shadow: Shadow, old: Snapshot, new: Snapshot) -> Changes:
    blobs = shadow.differences(old.tree, new.tree)
    modes = shadow.modes(old.modes).items() ^ shadow.modes(new.modes).items()
    if only_modes := {path for path, _mode in modes if path not in blobs and not path.endswith("/")}:
        every = shadow.blobs(old.tree)
        blobs |= {path: (every[path], every[path]) for path in only_modes if path in every}
    return {
        path: (_version(shadow, old, path, before), _version(shadow, new, path, after))
        for path, (before, after) in blobs.items()
    }


def with_versions(shadow: Shadow, files: Snapshot, versions: Mapping[str, Version | None]) -> Snapshot:
    """A snapshot that is like `files`, but for these versions."""
    modes, lines = dict(shadow.modes(files.modes)), []
    for path, version in sorted(versions.items(), key=lambda each: each[1] is not None):
        modes.pop(path, None)
        mode, blob = version.blob if version else ("0", "0" * 40)
        lines.append(f"{mode} {blob}\t{path}\0")
        if version and mode != LINK and version.permissions != usual_mode(mode == PROGRAM, files.umask):
            modes[path] = version.permissions
    env = {"GIT_INDEX_FILE": (index := os.path.join(shadow.folder, "planned"))}
    with contextlib.suppress(FileNotFoundError):
        os.unlink(f"{index}.lock")
    shadow.git("read-tree", files.tree, env=env)
    listed = os.fsencode("".join(lines))
    shadow.git("update-index", "--add", "--replace", "-z", "--index-info", stdin=listed, env=env)
    tree = shadow.git("write-tree", "--missing-ok", env=env).decode().strip()
    os.unlink(index)
    return files._replace(tree=tree, modes=shadow.keep_modes(modes))


def change_of(before: Version | None, after: Version | None) -> Change:
    return "added" if before is None else "removed" if after is None else "changed"


def unseen(shadow: Shadow, then: Snapshot, changes: Changes) -> set[str]:
    """The files that only seem new. The snapshot `then` passed over them, so they may have been there."""
    new = [path for path, (before, _after) in changes.items() if before is None]
    folders = tuple(path for path in then.left_out if path.endswith("/"))
    left_out = {path for path in new if path in then.left_out or path.startswith(folders)}
    return left_out.union(_ignored(shadow, then, new) if new else ())


def _ignored(shadow: Shadow, then: Snapshot, paths: list[str]) -> list[str]:
    """Those of `paths` that the ignore files of a snapshot name."""
    files = {
        path: blob.id
        for path, blob in shadow.blobs(then.tree).items()
        if os.path.basename(path) == ".gitignore" and blob.mode != LINK
    }
    with tempfile.TemporaryDirectory() as folder:
        for path, data in zip(files, shadow.contents(list(files.values())), strict=True):
            os.makedirs(os.path.dirname(whole := os.path.join(folder, path)), exist_ok=True)
            with open(whole, "wb") as file:
                file.write(data)
        rebuilt = Shadow(shadow.folder, folder, shadow.deadline)
        # With `./` before it, a name that starts with a colon is no pattern.
        listed = os.fsencode("".join(f"./{path}\0" for path in paths))
        found = rebuilt.git("check-ignore", "--no-index", "-z", "--stdin", stdin=listed, sound=1)
    return [path.removeprefix("./") for path in os.fsdecode(found).split("\0")[:-1]]


def _version(shadow: Shadow, files: Snapshot, path: str, blob: Blob | None) -> Version | None:
    if blob is None or blob.mode == LINK:
        return blob and Version(blob, 0)
    return Version(blob, shadow.modes(files.modes).get(path, usual_mode(blob.mode == PROGRAM, files.umask)))
