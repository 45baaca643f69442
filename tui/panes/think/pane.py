"""The Think pane: reviewing the agents' memory."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any

from textual.app import ComposeResult
from textual.widget import Widget

from sofagent_tui.core.base.i18n import local, say
from sofagent_tui.core.base.problems import Problem
from sofagent_tui.core.base.secrets import mask
from sofagent_tui.core.base.times import full_time
from sofagent_tui.core.files import MB
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.think import changes
from sofagent_tui.core.think.brief import brief
from sofagent_tui.core.think.confidence import STATES, LessonState
from sofagent_tui.core.think.history import Change
from sofagent_tui.core.think.lessons import ARCHIVE, Lesson, Sighting, think_folders, total_size
from sofagent_tui.core.think.memory import Memory, memory_poll, secret_problems
from sofagent_tui.core.think.wording import id_of
from sofagent_tui.tui.actions.action import Action
from sofagent_tui.tui.dialogs.common import Choose, Confirm, Option, Show
from sofagent_tui.tui.dialogs.lesson import lesson_dialog, reword_dialog
from sofagent_tui.tui.panes.base import Pane
from sofagent_tui.tui.panes.think import views
from sofagent_tui.widgets.bar import Bar
from sofagent_tui.widgets.blocks import Block, Indented, code
from sofagent_tui.widgets.page import Page
from sofagent_tui.widgets.records import RecordList
from sofagent_tui.widgets.text import Span, joined


def _in_state(state: LessonState) -> Callable[[Lesson], bool]:
    return lambda lesson: lesson.state == state


# Each sorts lessons that come newest first, with the undated last.
_ORDERS: list[tuple[str, Callable[[Lesson], Any]]] = [
    (say("most confident first"), lambda lesson: -lesson.confidence),
    (say("least confident first"), lambda lesson: lesson.confidence),
    (say("newest first"), lambda lesson: 0),
    (say("longest idle first"), lambda lesson: (lesson.last_seen is None, lesson.last_seen or 0)),
    (say("most seen first"), lambda lesson: -len(lesson.sightings)),
]
_KINDS: list[tuple[str, Callable[[Lesson], bool]]] = [
    ("", lambda lesson: True),
    (say("not reviewed"), lambda lesson: not lesson.reviewed),
    *((name, _in_state(state)) for state, name in STATES.items()),
    (say("with a secret"), lambda lesson: lesson.has_secret),
]
_ON_A_LESSON = ("confirm", "reword", "retire", "edit", "editor")
_MOST_LISTED = 200
_READ_AT_ONCE = 2 * MB


class ThinkPane(Pane):
    scopes = ("think", "pane")
    DEFAULT_CSS = """
    .-narrow ThinkPane .split > .main { height: 3fr; }
    .-wide ThinkPane .split > .main { width: 11fr; }
    .-wide ThinkPane .split > .detail { width: 10fr; }
    """

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.memory: Memory | None = None
        self._order = self._kind = 0
        self._wanted: Hashable = None
        self._problems: list[Problem] = []
        self._labelled = False
        # The summary starts at the height that it will have, so that nothing jumps or is laid out again.
        files = len(think_folders(services.places))
        summary_rows = files + 1 if files else 0
        self._summary, self._page = Bar([""] * summary_rows), Page("", classes="detail")
        self.list = RecordList[Lesson](
            say("Lessons"),
            views.columns(False),
            lambda lesson: views.cells(lesson, self._labelled),
            lambda lesson: lesson.id,
            empty=say("Reading think.md…"),
            on_select=self._show_lesson,
            classes="main",
        )

    def compose(self) -> ComposeResult:
        yield self._summary
        yield Widget(self.list, self._page, classes="split")

    def on_mount(self) -> None:
        if not self.panel.started and total_size(self.services.places) <= _READ_AT_ONCE:
            poll = memory_poll(self.services)
            if memory := self.read_at_launch(poll):
                self._show_memory(memory)
            self.follow(poll, self._show_memory)
        else:
            self.share(memory_poll, self._show_memory)

    @property
    def problems(self) -> list[Problem]:
        return self._problems

    def _show_memory(self, memory: Memory) -> None:
        if memory == self.memory:
            return
        self.memory, self._labelled = memory, len(memory.files) > 1
        self._problems = problems = [*memory.problems, *secret_problems(memory)]
        self._summary.show(lambda width: views.summary(memory, problems, self.services.places, width))
        self.list.columns = views.columns(self._labelled)
        self.filter_changed()
        self._select_wanted()

    def filter_changed(self) -> None:
        if self.memory is None:
            return
        (order, key), (kind, wanted) = _ORDERS[self._order], _KINDS[self._kind]
        lessons = [lesson for lesson in self.memory.lessons[::-1] if wanted(lesson) and self._passes(lesson)]
        self.caption(self.list, joined([say("Lessons"), kind, order]), self._why_empty(self.memory))
        self.list.show(sorted(lessons, key=key))

    def _passes(self, lesson: Lesson) -> bool:
        if not self.filter:
            return True
        names = [STATES[lesson.state], *(file.folder.label for file in lesson.files)]
        return self.matches(lesson.text, lesson.id, *names, *map(local, names))

    def _why_empty(self, memory: Memory) -> str:
        if memory.lessons:
            return say("No lesson matches. {key} shows them all.", key=self.panel.actions["pane.back"].key)
        if memory.problems and not memory.files:
            return say("No think.md could be read.")
        return say(
            "No lessons yet. Agents write them to think.md; add yours with {key}, or with "
            "'sofagent-tui think add TEXT'.",
            key=self.panel.actions["think.add"].key,
        )

    def _show_lesson(self, lesson: Lesson | None) -> None:
        self._page.retitle(say("Lesson {id}", id=lesson.id) if lesson else "")
        if lesson is None or self.memory is None:
            return self._page.show(())
        scale, places, now = self.memory.scale, self.services.places, self.services.clock()
        self._page.show(lambda width: views.page(lesson, scale, places, now, width), lesson.id)

    def reveal(self, key: Hashable) -> None:
        self._wanted = key
        self._select_wanted()

    def _select_wanted(self) -> None:
        if self._wanted and self.memory and any(each.id == self._wanted for each in self.memory.lessons):
            if not self.list.select(self._wanted):
                self._kind = 0
                self.set_filter("")
                self.list.select(self._wanted)
            self._wanted = None

    def before_input(self, action: Action | None) -> None:
        self._wanted = None

    def why_not(self, verb: str) -> str | None:
        memory = self.memory or Memory()
        if verb in _ON_A_LESSON and not self.list.selected:
            return say("No lesson is selected.")
        if verb == "retire_stale" and not any(lesson.state == "stale" for lesson in memory.lessons):
            return say("No lesson is stale.")
        if verb == "undo" and not memory.last_change:
            return say("There is nothing to undo.")
        return super().why_not(verb)

    # Looking

    def do_back(self) -> None:
        if self.app.focused is self.list and not self.filter:
            self._kind = 0
            self.filter_changed()
        super().do_back()

    def do_sort(self) -> None:
        self._order = (self._order + 1) % len(_ORDERS)
        self.filter_changed()
        self.list.move("first")

    def do_cycle(self) -> None:
        self._kind = (self._kind + 1) % len(_KINDS)
        self.filter_changed()

    def do_brief(self) -> None:
        nothing = say("Nothing yet. Lessons that you add, reword or confirm are told until they are stale.")
        title = say("What agents are told at their start")
        self.panel.requests.read(
            lambda: brief(self.services),
            lambda text: self.panel.open(Show(title, code(text) if text else [nothing])),
        )

    # Changing

    @property
    def _lesson(self) -> Lesson:
        assert self.list.selected
        return self.list.selected

    def _follow(self, change: Change) -> None:
        """Selects the lesson that a change has written, once it shows."""
        if change.lessons:
            self.reveal(id_of(change.lessons[0][0]))

    def _ask(self, title: str, blocks: list[Block], verb: str, change: Callable[[], Change]) -> None:
        def done(made: Change) -> None:
            key = self.panel.actions["think.undo"].key
            self.panel.tell(say("{change}. {key} undoes it.", change=made.summary, key=key), "ok")

        self.panel.open(Confirm(title, blocks, verb, lambda: self.panel.work(change, done)))

    def do_add(self) -> None:
        self.panel.open(lesson_dialog(self.panel, "", self._follow))

    def do_reword(self) -> None:
        self.panel.open(reword_dialog(self.panel, self._lesson, self._follow))

    def do_confirm(self) -> None:
        lesson = self._lesson
        effect = say("It gets a new sighting, tagged as confirmed by you, and joins the agents' brief.")
        blocks: list[Block] = [*code(lesson.text), "", Span(effect, "dim")]
        self._ask(
            say("Confirm this lesson?"),
            blocks,
            say("confirm"),
            lambda: changes.confirm(self.services, lesson.id),
        )

    def do_retire(self) -> None:
        lesson = self._lesson
        blocks: list[Block] = [*code(lesson.text), "", _archive_note(len(lesson.sightings))]
        self._ask(
            say("Retire this lesson?"),
            blocks,
            say("retire"),
            lambda: changes.retire(self.services, lesson.id),
        )

    def do_retire_stale(self) -> None:
        stale = (self.memory or Memory()).in_state("stale")
        blocks: list[Block] = [_archive_note(sum(len(lesson.sightings) for lesson in stale)), ""]
        blocks += [Indented(lesson.text, Span("· ", "dim")) for lesson in stale[:_MOST_LISTED]]
        if len(stale) > _MOST_LISTED:
            blocks.append(Span(say("and {n:,} more", n=len(stale) - _MOST_LISTED), "dim"))
        title = say("Retire {n:,} stale {n:lesson|lessons}?", n=len(stale))
        ids = [lesson.id for lesson in stale]
        self._ask(title, blocks, say("retire"), lambda: changes.retire_stale(self.services, ids))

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

        sightings, places = self._lesson.sightings[::-1][:_MOST_LISTED], self.services.places
        if len(sightings) == 1:
            return edit(sightings[0])
        options = [Option(each, mask(each.entry.title), views.place_of(each, places)) for each in sightings]
        question = [say("This lesson stands in several entries.")]
        self.panel.open(Choose(say("Edit which entry?"), question, say("edit entry"), options, edit))

    def do_editor(self) -> None:
        self.do_edit(outside=True)


def _archive_note(sightings: int) -> Span:
    return Span(say("{n:,} {n:sighting moves|sightings move} to {file}.", n=sightings, file=ARCHIVE), "dim")
