"""Our hook script, which starts this installation. A hook that stood in its place is kept, and runs first."""

from __future__ import annotations

import filecmp
import os
import shlex
import shutil
from typing import NamedTuple

from sofagent_tui.core.env.programs import own_command
from sofagent_tui.core.files import MB
from sofagent_tui.core.files.reading import read_bytes
from sofagent_tui.core.files.writing import Staged
from sofagent_tui.core.store.services import Services

NAME = "commit-msg"
KEPT = "commit-msg.before-sofagent-tui"

_START = "#!/bin/sh\n# sofagent-tui commit-msg hook, format "
_MADE = "# Folders made for it: "
_TEMPLATE = """{start}2. `sofagent-tui disconnect git` removes it.
{made}
if [ -x "$(dirname "$0")/{kept}" ]; then (
    # A hook may look at its own name and at the files beside it. So the earlier one runs under its
    # old name in a twin of this folder, and the files that it makes there are moved here.
    hooks=$(CDPATH= cd -- "$(dirname "$0")" && pwd -P) && twin=$(mktemp -d "$hooks.XXXXXX") || exit
    name=$(basename "$0")
    trap 'rm -rf "$twin"' EXIT
    trap 'exit 130' HUP INT TERM
    ln -s "$hooks"/* "$hooks"/.[!.]* "$twin" && rm "$twin/$name" "$twin/{kept}" || exit
    cp -P "$hooks/{kept}" "$twin/$name" || exit
    "$twin/$name" "$@"
    code=$?
    find "$twin" -mindepth 1 -maxdepth 1 ! -type l ! -name "$name" -exec mv -f {{}} "$hooks" ';'
    exit $code
) || exit; fi
# Under PYTHONPATH=. a file in the repository could stand in for the audit.
unset PYTHONPATH PYTHONHOME
exec {command} audit --commit-msg "$1" {flags}
"""


class Script(NamedTuple):
    """A script of ours that is on disk."""

    path: str
    text: str

    @property
    def first_format(self) -> bool:
        """Whether it is of the format that sources the earlier hook, and knows of no hook manager."""
        return self.text.startswith(f"{_START}1.")

    @property
    def command(self) -> str | None:
        """The program that it starts."""
        try:
            return shlex.split(self.text.rpartition("\nexec ")[2])[0]
        except (ValueError, IndexError):
            return None

    @property
    def folders_made(self) -> int:
        count = self.text.partition(_MADE)[2].partition("\n")[0]
        return int(count) if count.isdecimal() else 0


def text_of(path: str) -> str:
    """A hook or a manager's file, as text that encodes to the same bytes. Empty if absent or over 4 MB."""
    if not os.path.isfile(path) or os.path.getsize(path) > 4 * MB:
        return ""
    return os.fsdecode(read_bytes(path))


def script_at(path: str) -> Script | None:
    text = text_of(path)
    return Script(path, text) if text.startswith(_START) else None


def script_text(services: Services, folders_made: int) -> str:
    chosen = services.places.chosen
    flags = [*services.home.flags(), *(("--data", str(chosen.path)) if chosen else ())]
    command, made = shlex.join(own_command()), f"{_MADE}{folders_made}"
    return _TEMPLATE.format(start=_START, made=made, kept=KEPT, command=command, flags=shlex.join(flags))


def kept_beside(path: str) -> str:
    return os.path.join(os.path.dirname(path), KEPT)


def is_foreign(path: str) -> bool:
    return os.path.lexists(path) and script_at(path) is None


def is_kept(path: str) -> bool:
    """Whether the hook stands under both names, as it may after a kill."""
    kept = kept_beside(path)
    if os.path.islink(path) and os.path.islink(kept):
        return os.readlink(path) == os.readlink(kept)
    return os.path.isfile(path) and os.path.isfile(kept) and filecmp.cmp(path, kept, shallow=False)


def install(path: str, text: str) -> None:
    """Writes our script. Another hook is kept first, so that at no moment would a commit meet no hook."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    foreign = is_foreign(path)
    with Staged(path, os.fsencode(text), 0o755, afresh=foreign) as staged:
        os.chmod(staged.path, 0o755)
        if foreign and not is_kept(path):
            try:
                os.link(path, kept_beside(path), follow_symlinks=False)
            except OSError:
                shutil.copy2(path, kept_beside(path), follow_symlinks=False)
        staged.commit()
