"""What differs between two snapshots of a workspace."""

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


def compare(shadow: Shadow, old: Snapshot, new: Snapshot) -> dict[str, tuple[Version | None, Version | None]]:
    """By path, the two versions of each file that differs. None is no file."""
    blobs = shadow.differences(old.tree, new.tree)
    only_modes = [
        path for path in {*old.modes, *new.modes} - blobs.keys() if old.modes.get(path) != new.modes.get(path)
    ]
    if only_modes:
        every = shadow.blobs(old.tree)
        blobs |= {path: (every[path], every[path]) for path in only_modes if path in every}
    return {
        path: (_version(old, path, before), _version(new, path, after))
        for path, (before, after) in blobs.items()
    }


def change_of(before: Version | None, after: Version | None) -> Change:
    return "added" if before is None else "removed" if after is None else "changed"


def ignored_then(
    shadow: Shadow, then: Snapshot, differing: Mapping[str, object], paths: list[str]
) -> list[str]:
    """Those of `paths` that were ignored at the time of a snapshot. They may have been there all along."""
    if not paths or not any(os.path.basename(path) == ".gitignore" for path in differing):
        return []
    files = {
        path: blob for path, blob in shadow.blobs(then.tree).items() if os.path.basename(path) == ".gitignore"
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


def _version(files: Snapshot, path: str, blob: Blob | None) -> Version | None:
    if blob is None or blob.mode == LINK:
        return blob and Version(blob, 0)
    return Version(blob, files.modes.get(path, usual_mode(blob.mode == PROGRAM, files.umask)))
