"""The Think pane: reviewing the agents' memory, and changing it."""

from __future__ import annotations

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.personal import mask_private
from sofagent_tui.core.base.times import full_time
from sofagent_tui.core.think import changes
from sofagent_tui.core.think.fitting import Fit, fit
from sofagent_tui.core.think.history import Change, keep_apart
from sofagent_tui.core.think.lessons import Lesson, Sighting
from sofagent_tui.core.think.memory import Memory
from sofagent_tui.core.think.wording import id_of
from sofagent_tui.tui.dialogs.common import Choose, Confirm, Option
from sofagent_tui.tui.dialogs.lesson import lesson_dialog, reword_dialog
from sofagent_tui.tui.panes.think import questions, views
from sofagent_tui.tui.panes.think.browser import MemoryBrowser
from sofagent_tui.tui.panes.think.questions import Question
from sofagent_tui.widgets.blocks import Block
from sofagent_tui.widgets.text import Span

_ON_A_LESSON = ("confirm", "reword", "retire", "edit", "editor", "mark", "mark_all", "merge", "apart")
_NOT_OFFERED = {
    "lessons": {"apart"},
    "similar": {"add", "retire_stale", "fit", "sort", "cycle", "mark_all"},
    "files": {*_ON_A_LESSON, "add", "undo", "retire_stale", "fit", "sort", "cycle"} - {"editor"},
}


class ThinkPane(MemoryBrowser):
    scopes = ("think", "pane")

    def offers(self, verb: str) -> bool:
        if verb == "merge" and self._mode == "lessons":
            return bool(self._marks)
        return super().offers(verb) and verb not in _NOT_OFFERED[self._mode]

    def why_not(self, verb: str) -> str | None:
        memory = self.memory or Memory()
        if self._mode == "files":
            return (
                say("No file is selected.")
                if verb == "editor" and not self.files.selected
                else super().why_not(verb)
            )
        if verb in _ON_A_LESSON and not self._selected:
            return say("No lesson is selected.")
        if verb in ("merge", "apart") and len(self._together) < 2:
            return say("Mark at least two lessons first.")
        if verb == "merge" and not self._marks and self._group and self._group.kind == "conflict":
            return say("Opposed lessons are not merged. Retire or reword one.")
        if verb == "retire_stale" and not any(lesson.state == "stale" for lesson in memory.lessons):
            return say("No lesson is stale.")
        if verb == "undo" and not memory.last_change:
            return say("There is nothing to undo.")
        return super().why_not(verb)

    @property
    def _lesson(self) -> Lesson:
        assert self._selected
        return self._selected

    @property
    def _chosen(self) -> list[Lesson]:
        """The marked lessons, or else the selected one."""
        return list(self._marks.values()) or [self._lesson]

    @property
    def _together(self) -> list[Lesson]:
        """The marked lessons, or else the selected one's group. The selected one is first, if it is there."""
        lessons = self._group.lessons if self._group and not self._marks else self._chosen
        return sorted(lessons, key=lambda lesson: lesson.digest != self._lesson.digest)

    def _follow(self, change: Change) -> None:
        """Selects the lesson that a change has written, once it shows."""
        if change.lessons and self._mode == "lessons":
            self.reveal(id_of(change.lessons[0][0]))

    def _ask(self, question: Question) -> None:
        def done(made: Change) -> None:
            key = self.panel.actions["think.undo"].key
            self._changed(say("{change}. {key} undoes it.", change=made.summary, key=key))

        title, blocks, verb, change = question
        self.panel.open(Confirm(title, blocks, verb, lambda: self.panel.work(change, done)))

    def _changed(self, message: str) -> None:
        self._set_marks([])
        self.panel.tell(message, "ok")

    def do_add(self) -> None:
        self.panel.open(lesson_dialog(self.panel, "", self._follow))

    def do_reword(self) -> None:
        self.panel.open(reword_dialog(self.panel, self._lesson, self._follow))

    def do_confirm(self) -> None:
        self._ask(questions.confirming(self.services, self._chosen))

    def do_retire(self) -> None:
        self._ask(questions.retiring(self.services, self._chosen))

    def do_retire_stale(self) -> None:
        self._ask(questions.retiring_stale(self.services, (self.memory or Memory()).in_state("stale")))

    def do_merge(self) -> None:
        self._ask(questions.merging(self.services, self.memory or Memory(), self._together))

    def do_fit(self) -> None:
        memory = self.memory or Memory()

        def propose(plan: Fit) -> None:
            if plan.proposes:
                self._ask(questions.fitting(self.services, memory, plan))
            else:
                self.panel.tell(plan.remarks(memory.budget)[-1], "warn")

        self.panel.requests.read(lambda: fit(memory), propose)

    def do_apart(self) -> None:
        lessons, store = self._together, self.services.store

        def accept() -> None:
            self.panel.work(
                lambda: keep_apart(store, [lesson.digest for lesson in lessons]),
                lambda _nothing: self._changed(say("These lessons are no longer grouped.")),
            )

        self.panel.open(
            Confirm(say("Keep these apart?"), questions.listed(lessons), say("keep apart"), accept)
        )

    def do_undo(self) -> None:
        last = (self.memory or Memory()).last_change
        assert last

        def done(undone: Change) -> None:
            self.panel.tell(say("Undone: {change}", change=undone.summary), "ok")
            if undone.kind == "retired":
                self._follow(undone)

        def undo() -> None:
            self.panel.work(lambda: changes.undo(self.services, last), done)

        blocks: list[Block] = [last.summary, Span(full_time(last.at), "dim")]
        self.panel.open(Confirm(say("Undo this change?"), blocks, say("undo"), undo))

    def do_edit(self, outside: bool = False) -> None:
        # Textual's text area is slow to import.
        from sofagent_tui.tui.dialogs.lesson_entry import EditEntry

        def edit(sighting: Sighting) -> None:
            self.panel.open(EditEntry(self.panel, sighting, self._follow, outside))

        sightings, places = self._lesson.sightings[::-1][: questions.MOST_LISTED], self.services.places
        if len(sightings) == 1:
            return edit(sightings[0])
        options = [
            Option(each, mask_private(each.entry.title), views.place_of(each, places)) for each in sightings
        ]
        question = [say("This lesson stands in several entries.")]
        self.panel.open(Choose(say("Edit which entry?"), question, say("edit entry"), options, edit))

    def do_editor(self) -> None:
        if self._mode == "files" and self.files.selected:
            from sofagent_tui.tui.dialogs.edit import open_in_editor

            open_in_editor(self.app, self.files.selected.path)
            self.live.wake()
        else:
            self.do_edit(outside=True)
