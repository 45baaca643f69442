"""Saving text to a file: the way to copy where the terminal ignores OSC 52."""

from __future__ import annotations

import os
from datetime import datetime
from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.files.writing import write_atomic
from sofagent_tui.tui.dialogs.common import Ask

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel


def save_dialog(panel: Panel, subject: str, text: str) -> Ask:
    def save(name: str) -> None:
        path = os.path.abspath(os.path.expanduser(name.strip()))
        if os.path.lexists(path):
            raise FileError(path, say("it exists already; choose another name"))
        write_atomic(path, f"{text}\n".encode(), 0o600)
        panel.tell(say("Saved to {file}.", file=path), "ok")

    proposed = f"~/sofagent-{subject}-{datetime.fromtimestamp(panel.services.clock()):%Y%m%d-%H%M%S}.txt"
    return Ask(
        say("Save to a file"), [say("The file is on this machine.")], say("save"), save, value=proposed
    )
