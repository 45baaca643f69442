"""Saving text to a file: the way to copy where the terminal ignores OSC 52."""

from __future__ import annotations

import os
from collections.abc import Callable
from datetime import datetime
from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.files.writing import write_atomic
from sofagent_tui.tui.dialogs.common import Ask
from sofagent_tui.tui.requests import Request

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel


def save_dialog(panel: Panel, subject: str, text: str | Callable[[], str], suffix: str = ".txt") -> Ask:
    """Asks for a file's name. A function that gives the text is called in another thread."""

    def write(name: str) -> str:
        path = os.path.abspath(os.path.expanduser(name.strip()))
        if os.path.lexists(path):
            raise FileError(path, say("it exists already; choose another name"))
        write_atomic(path, f"{text if isinstance(text, str) else text()}\n".encode(), 0o600)
        return path

    def save(name: str) -> Request:
        return panel.requests.read(
            lambda: write(name), lambda path: panel.tell(say("Saved to {file}.", file=path), "ok")
        )

    proposed = f"~/sofagent-{subject}-{datetime.fromtimestamp(panel.services.clock()):%Y%m%d-%H%M%S}{suffix}"
    return Ask(
        say("Save to a file"), [say("The file is on this machine.")], say("save"), save, value=proposed
    )
