"""Changing an agent's files, and the receipt that lets `disconnect` put back what cannot be seen in them."""

from __future__ import annotations

import contextlib
import errno
import json
import os
from pathlib import Path
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, FileError
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.files.encoding import decode
from sofagent_tui.core.files.jsonfile import read_object
from sofagent_tui.core.files.writing import Staged, write_atomic
from sofagent_tui.core.vendors.installing.document import bytes_if_there

VERSION = 1
_RECEIPTS = "connections"


class Edit(NamedTuple):
    """A change to one file: its bytes before and after. None stands for no file."""

    path: Path
    old: bytes | None
    new: bytes | None

    def diff(self) -> str:
        import difflib

        from sofagent_tui.core.base.secrets import mask

        sides = self.old, self.new
        old, new = (mask(decode(side or b"", self.path, "replace")).splitlines() for side in sides)
        source, result = (os.devnull if side is None else str(self.path) for side in sides)
        return "\n".join(difflib.unified_diff(old, new, source, result, lineterm=""))


class Receipt(NamedTuple):
    """What `connect` found before it changed a file. It holds none of the settings, which may be secret."""

    before: dict[str, str | None]
    """See `Document.before`."""
    folders: list[str]
    """Those that we made."""


def read_receipt(home: Home, file: Path) -> Receipt:
    """The receipt for a file, or an empty one. Without it, `disconnect` may leave an empty file behind."""
    with contextlib.suppress(*EXPECTED, KeyError, AttributeError, TypeError):
        stored = read_object(_receipt_file(home, file))
        texts = [*(text or "" for text in stored["before"].values()), *stored["folders"]]
        if stored["version"] == VERSION and all(isinstance(text, str) for text in texts):
            return Receipt(stored["before"], list(stored["folders"]))
    return Receipt({}, [])


def write_receipt(home: Home, file: Path, receipt: Receipt) -> None:
    home.make(_RECEIPTS)
    stored = {"version": VERSION, "file": str(file), **receipt._asdict()}
    write_atomic(_receipt_file(home, file), json.dumps(stored).encode(), 0o600)


def discard_receipt(home: Home, file: Path) -> None:
    # The hook is gone by now, and a receipt that stays behind is not read while there is none.
    with contextlib.suppress(OSError):
        os.unlink(_receipt_file(home, file))
    remove_empty([home.path(_RECEIPTS)])


def _receipt_file(home: Home, file: Path) -> str:
    import hashlib

    return home.path(_RECEIPTS, hashlib.sha256(os.fsencode(file)).hexdigest()[:16] + ".json")


def missing_folders(edits: list[Edit]) -> list[str]:
    above = (Path(os.path.realpath(edit.path)).parents for edit in edits if edit.new is not None)
    return sorted({str(folder) for folders in above for folder in folders if not os.path.lexists(folder)})


def remove_empty(folders: list[str]) -> None:
    for folder in sorted(folders, reverse=True):
        with contextlib.suppress(OSError):
            os.rmdir(folder)


def apply(edits: list[Edit]) -> None:
    """Makes the edits in order, or none if one cannot be written or its file has changed meanwhile."""
    folders = missing_folders(edits)
    with contextlib.ExitStack() as stack:
        stack.callback(remove_empty, folders)
        for folder in folders:
            os.mkdir(folder, 0o700)
        for edit in edits:
            # A rename would go through, but the user has said that this file is not to be changed.
            if edit.old is not None and not os.stat(edit.path).st_mode & 0o222:
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(edit.path))
        drafts = [
            None if edit.new is None else stack.enter_context(Staged(edit.path, edit.new, 0o600))
            for edit in edits
        ]
        for edit in edits:
            if bytes_if_there(edit.path) != edit.old:
                raise FileError(edit.path, say("another program has just changed it; try again"))
        for edit, draft in zip(edits, drafts, strict=True):
            if draft:
                draft.commit()
            else:
                os.unlink(os.path.realpath(edit.path))
