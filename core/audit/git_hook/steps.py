"""The changes to files that `connect git` and `disconnect git` are made of."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable
from typing import NamedTuple

from sofagent_tui.core.audit.git_hook.script import Script, install, kept_beside
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.files.writing import write_atomic

Short = Callable[[str], str]
"""Makes a path short enough to show."""


class Step(NamedTuple):
    preview: list[str]
    """What a dry run says."""
    done: list[str]
    apply: Callable[[], object]


def installing(path: str, text: str, keeps: bool, short: Short) -> Step:
    """Writes our script. It `keeps` a hook that stands there."""
    preview: list[str] = [say("Would write {path}:", path=short(path)), text]
    done: list[str] = [say("Wrote {path}.", path=short(path))]
    if keeps:
        kept = short(kept_beside(path))
        preview.insert(0, say("Would keep the present hook as {path}.", path=kept))
        done.append(say("The earlier hook is kept as {path}, and runs first.", path=kept))
    return Step(preview, done, lambda: install(path, text))


def restoring(script: Script, short: Short) -> Step:
    """Puts the earlier hook in the place of our script."""
    path = script.path
    return Step(
        [say("Would put the earlier hook back as {path}.", path=short(path))],
        [say("Put the earlier hook back as {path}.", path=short(path))],
        lambda: os.replace(kept_beside(path), path),
    )


def removing(path: str, folders: int, short: Short) -> Step:
    """Removes a file, and so many of the folders above it as are then empty."""

    def apply() -> None:
        os.unlink(folder := path)
        with contextlib.suppress(OSError):  # Something else has moved in.
            for _level in range(folders):
                os.rmdir(folder := os.path.dirname(folder))

    shown = short(path)
    return Step([say("Would remove {path}.", path=shown)], [say("Removed {path}.", path=shown)], apply)


def editing(path: str, old: str, new: str, short: Short, mode: int = 0o666) -> Step:
    """Writes a file that is not ours alone. `mode` is for a new one."""

    def apply() -> None:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        write_atomic(path, os.fsencode(new), mode)

    before = set(old.splitlines())
    added = "\n".join(line for line in new.splitlines() if line not in before)
    shown = short(path)
    return Step([say("Would add to {path}:", path=shown), added], [say("Changed {path}.", path=shown)], apply)
