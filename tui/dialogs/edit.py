"""Editing several lines, in place or in `$EDITOR`."""

from __future__ import annotations

import os
import shlex
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from textual.app import App, SuspendNotSupported
from textual.widget import Widget

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.files.reading import read_text
from sofagent_tui.tui.dialogs.base import Dialog
from sofagent_tui.widgets.bar import Bar
from sofagent_tui.widgets.page import Contents
from sofagent_tui.widgets.text import Line
from sofagent_tui.widgets.textbox import TextBox


class Edit(Dialog):
    def __init__(
        self,
        title: Line,
        text: str,
        accept: Callable[[str], object],
        *,
        verb: str = "",
        above: Contents = (),
        suffix: str = ".txt",
    ) -> None:
        super().__init__(title, verb, large=True)
        self.text_box, self.above = TextBox(text), Bar(above)
        self._accept, self._suffix = accept, suffix
        self._kept = self.text_box.text

    def parts(self) -> Iterable[Widget]:
        return self.above, self.text_box

    def do_submit(self) -> None:
        self.finish(lambda: self._accept(self.text_box.text))

    def do_editor(self) -> None:
        self.text_box.text = edit_outside(self.app, self.text_box.text, self._suffix)

    def do_cancel(self) -> None:
        if self.text_box.text == self._kept:
            return super().do_cancel()
        self._kept = self.text_box.text
        key = self.panel.actions["dialog.cancel"].key
        self.panel.tell(say("Your changes are not saved. Press {key} again to drop them.", key=key), "warn")


def edit_outside(app: App[Any], text: str, suffix: str) -> str:
    """What the operator makes of a text in their own editor."""
    with tempfile.TemporaryDirectory(prefix="sofagent-tui-") as folder:
        draft = Path(folder, "draft" + suffix)
        draft.write_bytes(text.encode(errors="backslashreplace"))
        open_in_editor(app, draft)
        return read_text(draft)


def open_in_editor(app: App[Any], file: Path) -> None:
    """Hands the terminal to the operator's editor. It is the one program that runs with no time limit."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    try:
        with app.suspend():
            code = subprocess.call(f"{editor} {shlex.quote(str(file))}", shell=True)
    except SuspendNotSupported:
        raise UserError(say("This terminal cannot be handed to an editor.")) from None
    if code:
        raise UserError(say("{editor} ended with code {n}; the text is as it was.", editor=editor, n=code))
