"""Editing a whole entry of think.md, which others may change meanwhile."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from textual.widget import Widget

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.think import changes
from sofagent_tui.core.think.history import Change
from sofagent_tui.core.think.lessons import Sighting
from sofagent_tui.core.think.rewrite import for_editing
from sofagent_tui.tui.dialogs.edit import Edit
from sofagent_tui.tui.dialogs.lesson import Saved, Saver
from sofagent_tui.widgets.blocks import Block
from sofagent_tui.widgets.diff import compare_blocks
from sofagent_tui.widgets.meters import marked
from sofagent_tui.widgets.page import Page
from sofagent_tui.widgets.text import Span

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel


class EditEntry(Edit):
    """Edits one entry. If the file's version changes meanwhile, it shows the difference."""

    def __init__(self, panel: Panel, sighting: Sighting, saved: Saved, outside: bool = False) -> None:
        """Opens on the entry of `sighting`: in `$EDITOR`, if `outside` is set."""
        self._file, self._entry, _clause = sighting
        self._saver, self._outside, self._gone = Saver(panel, saved), outside, False
        self._file_version = Page(say("In the file now (+), against what you started from (-)"))
        self._file_version.display = False
        place = panel.services.places.short(self._file.path)
        title = f"{place}:{self._entry.line}"
        masked = say("A secret is masked. It stays in the file unless you change its line.")
        above = [marked("warn", masked)] if self._entry.start in self._file.secrets else []
        text = for_editing(self._file.text_of(self._entry))
        super().__init__(title, text, self._save, above=above, suffix=".md")

    def parts(self) -> Iterable[Widget]:
        return self._file_version, *super().parts()

    def boxes(self) -> list[Widget]:
        return [self.text_box, self._file_version] if self._file_version.display else [self.text_box]

    def on_mount(self) -> None:
        if self._outside:
            self.app.call_after_refresh(self.panel.perform, self.panel.actions["dialog.editor"])

    def _save(self, typed: str) -> bool:
        services, file, entry = self.panel.services, self._file, self._entry

        def change(allow_secret: bool) -> Change:
            if self._gone:
                return changes.append_entry(services, file.folder, typed, allow_secret)
            return changes.edit_entry(services, file, entry, typed, allow_secret)

        return self._saver.save(self, change, self._show_both)

    def _show_both(self, error: Exception) -> None:
        if not isinstance(error, changes.EntryChanged):
            return
        before, now = for_editing(self._file.text_of(self._entry)), ""
        if error.now:
            self._file, self._entry = error.file, error.now
            now = for_editing(error.file.text_of(error.now))
            advice = say("Your text is below. Saving again replaces the version above.")
        else:
            self._gone = True
            advice = say("The entry is gone from the file. Saving again adds your text at its end.")
        blocks: list[Block] = compare_blocks(before, now, None)
        self._file_version.display = True
        self._file_version.show(blocks, now)
        self.above.show([Span(advice, "warn")])
