"""Adding a lesson, from any pane, and rewording one."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.personal import mask_private
from sofagent_tui.core.base.problems import cause
from sofagent_tui.core.files.watch import hold_polls
from sofagent_tui.core.think import changes
from sofagent_tui.core.think.history import Change
from sofagent_tui.core.think.lessons import NAME, Lesson
from sofagent_tui.core.think.wording import as_clause
from sofagent_tui.tui.dialogs.base import Dialog
from sofagent_tui.tui.dialogs.common import Ask, Confirm
from sofagent_tui.widgets.blocks import Block, code
from sofagent_tui.widgets.field import Field
from sofagent_tui.widgets.text import Span, width_of

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel

Saved = Callable[[Change], object]


class Saver:
    """Saves what a dialog holds, in the background. The dialog and its text stay until that has worked."""

    def __init__(self, panel: Panel, saved: Saved | None) -> None:
        self._panel, self._saved, self._busy = panel, saved, False

    def save(
        self,
        dialog: Dialog,
        change: Callable[[bool], Change],
        failed: Callable[[Exception], object] = lambda error: None,
        allow_secret: bool = False,
    ) -> bool:
        """Starts `change`, and closes the dialog once it has worked.

        `change` is told whether a secret may be saved. Returns False, which keeps the dialog open.
        """
        panel = self._panel

        def done(made: Change) -> None:
            self._busy = False
            panel.close(dialog)
            panel.tell(made.summary, "ok")
            panel.call_after_refresh(release)
            if self._saved:
                self._saved(made)

        def refused(error: Exception) -> None:
            self._busy = False
            release()
            if isinstance(error, changes.HoldsSecret):
                panel.open(_secret_question(error, lambda: self.save(dialog, change, failed, True) or None))
            else:
                panel.tell(cause(error), "bad")
                failed(error)

        if not self._busy:
            self._busy, release = True, hold_polls()
            panel.work(lambda: change(allow_secret), done, refused)
        return False


def _secret_question(error: changes.HoldsSecret, accept: Callable[[], object]) -> Confirm:
    warning = say(
        "This looks like a secret ({kind}). Agents load think.md whole, and it may get committed.",
        kind=error.kind,
    )
    return Confirm(say("Save a secret?"), [Span(warning, "warn")], say("save it all the same"), accept)


class _Wording(Ask):
    """Asks for a lesson's words, and shows all of them above the line, which may be too short."""

    def __init__(
        self, title: str, intro: list[Block], value: str, saver: Saver, change: Callable[[str, bool], Change]
    ) -> None:
        def accept(typed: str) -> bool:
            return saver.save(self, lambda allow_secret: change(typed, allow_secret))

        super().__init__(title, (), say("save"), accept)
        hint = say("what agents should do next time")
        self.field = Field(value=value, hint=hint, on_change=lambda _typed: self.explain(self._intro))
        self.field.keep_value()
        self.explain(intro)

    def explain(self, intro: list[Block]) -> None:
        self._intro, typed = intro, self.field.value
        self.page.show(lambda width: [*intro, "", *code(typed)] if width_of(typed) > width - 4 else intro)


def lesson_dialog(panel: Panel, text: str, saved: Saved | None = None) -> Dialog:
    """Adds a lesson. `text` is a proposal, such as the reason for a denial."""
    services = panel.services

    def find_file() -> str:
        return services.places.short(changes.folder_for_adding(services.places).path / NAME)

    def name_file(file: str) -> None:
        dialog.explain([Span(say("It goes into {file}, tagged as confirmed by you.", file=file), "dim")])

    def add(typed: str, allow_secret: bool) -> Change:
        return changes.add(services, typed, allow_secret)

    dialog = _Wording(say("Add a lesson"), [""], as_clause(mask_private(text)), Saver(panel, saved), add)
    panel.requests.read(find_file, name_file)
    return dialog


def reword_dialog(panel: Panel, lesson: Lesson, saved: Saved) -> Dialog:
    count = len(lesson.sightings)
    notes = [say("These words change in {n:,} {n:entry|entries}, and nothing else does.", n=count)]
    if lesson.has_secret:
        notes.append(say("A secret in them is replaced by what you leave here."))

    def reword(typed: str, allow_secret: bool) -> Change:
        return changes.reword(panel.services, lesson.id, typed, allow_secret)

    intro: list[Block] = [Span(note, "dim") for note in notes]
    return _Wording(say("Reword the lesson"), intro, lesson.text, Saver(panel, saved), reword)
