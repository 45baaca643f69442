"""What the Think pane shows: the lessons, the similar ones among them, or the instruction files."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import TYPE_CHECKING, Any, Literal

from textual.app import ComposeResult
from textual.widget import Widget

from sofagent_tui.core.base.i18n import local, say
from sofagent_tui.core.base.problems import Problem
from sofagent_tui.core.files.watch import when_changed
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.think.brief import brief
from sofagent_tui.core.think.confidence import STATES, LessonState
from sofagent_tui.core.think.lessons import Lesson
from sofagent_tui.core.think.memory import Memory, memory_poll, secret_problems
from sofagent_tui.tui.actions.action import Action
from sofagent_tui.tui.dialogs.common import Show
from sofagent_tui.tui.panes.base import Pane
from sofagent_tui.tui.panes.think import files, groups, views
from sofagent_tui.widgets.bar import Bar
from sofagent_tui.widgets.blocks import Block, code
from sofagent_tui.widgets.page import Page
from sofagent_tui.widgets.records import RecordList
from sofagent_tui.widgets.text import Span, joined

if TYPE_CHECKING:
    from sofagent_tui.core.think.similar import Group
    from sofagent_tui.core.think.standing import InstructionFile, Standing

Mode = Literal["lessons", "similar", "files"]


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


class MemoryBrowser(Pane):
    """The three lists, of which one shows at a time, and what is selected and marked in them."""

    DEFAULT_CSS = """
    .-narrow MemoryBrowser .split > .main { height: 1fr; }
    .-narrow MemoryBrowser .split > .detail { height: 1fr; }
    .-wide MemoryBrowser .split > .main { width: 11fr; }
    .-wide MemoryBrowser .split > .detail { width: 10fr; }
    .-wide MemoryBrowser.-stacked .split { layout: vertical; }
    .-wide MemoryBrowser.-stacked .split > Widget { width: 1fr; }
    Screen MemoryBrowser.-stacked .split > .main { height: auto; }
    MemoryBrowser.-stacked RecordList { height: auto; max-height: 40vh; }
    MemoryBrowser #brief { height: auto; min-height: 5; max-height: 40%; }
    .-narrow MemoryBrowser #brief, MemoryBrowser.-stacked #brief { display: none; }
    """

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.memory: Memory | None = None
        self._order = self._kind = 0
        self._wanted: Hashable = None
        self._problems: list[Problem] = []
        self._labelled = False
        self._mode: Mode = "lessons"
        self._marks: dict[str, Lesson] = {}
        self._groups: list[Group] | None = None
        self._standing: Standing | None = None
        self._follows_files = False
        self._summary, self._page = Bar(), Page("", classes="detail")
        self._brief = Page(say("What agents are told at their start"), id="brief")
        self._brief.can_focus = False
        self.list = RecordList[Lesson](
            say("Lessons"),
            views.columns(False),
            lambda lesson: views.cells(lesson, self._labelled, lesson.id in self._marks),
            lambda lesson: lesson.id,
            empty=say("Reading think.md…"),
            on_select=self._show_selected,
        )
        self.similar = RecordList[groups.Member](
            say("Similar lessons"),
            groups.COLUMNS,
            lambda member: groups.cells(member, member.lesson.id in self._marks),
            lambda member: member.key,
            empty=say("Comparing the lessons…"),
            on_select=self._show_selected,
        )
        self.files: RecordList[InstructionFile] = RecordList(
            say("Instruction files"),
            files.COLUMNS,
            lambda file: files.cells(file, services.places, services.clock()),
            lambda file: file.path,
            empty=say("Reading the files…"),
            on_select=self._show_selected,
        )
        self._lists: dict[Mode, RecordList[Any]] = {
            "lessons": self.list,
            "similar": self.similar,
            "files": self.files,
        }

    def compose(self) -> ComposeResult:
        yield self._summary
        self.similar.display = self.files.display = False
        yield Widget(Widget(*self._lists.values(), self._brief, classes="main"), self._page, classes="split")

    def on_mount(self) -> None:
        briefs = when_changed(
            self._brief_source, lambda: self._read_brief() if self._brief_source() else None
        )
        self._briefer = self.follow(briefs, self._brief.show)
        self.share(memory_poll, self._show_memory)

    def _brief_source(self) -> Memory | None:
        """The lessons, while there is room to show their brief."""
        return self.memory if self._brief.display else None

    def _read_brief(self) -> list[Block]:
        nothing = say("Nothing yet. Lessons that you add, reword or confirm are told until they are stale.")
        return code(text) if (text := brief(self.services)) else [Span(nothing, "dim")]

    @property
    def problems(self) -> list[Problem]:
        return list(self._standing.problems) if self._mode == "files" and self._standing else self._problems

    @property
    def _selected(self) -> Lesson | None:
        if self._mode == "similar":
            return self.similar.selected.lesson if self.similar.selected else None
        return self.list.selected if self._mode == "lessons" else None

    @property
    def _group(self) -> Group | None:
        return self.similar.selected.group if self._mode == "similar" and self.similar.selected else None

    def _show_memory(self, memory: Memory) -> None:
        if memory == self.memory:
            return
        self.memory, self._labelled = memory, len(memory.files) > 1
        self._problems = [*memory.problems, *secret_problems(memory)]
        self._marks = self._marks and {each.id: each for each in memory.lessons if each.id in self._marks}
        self.list.columns = views.columns(self._labelled)
        self._find_groups()
        self._briefer.wake()
        self.filter_changed()
        self._select_wanted()

    def _find_groups(self) -> None:
        def show(found: list[Group]) -> None:
            if memory is self.memory:
                self._groups = found
                self.filter_changed()

        if self._mode == "similar" and (memory := self.memory):
            self.panel.work(lambda: groups.find_groups(memory), show, wake=False)

    def _show_files(self, standing: Standing) -> None:
        self._standing = standing
        self.filter_changed()

    def filter_changed(self) -> None:
        if self._mode == "files":
            return self._list_files()
        if (memory := self.memory) is None:
            return
        self._summary.show(lambda width: views.summary(memory, self._problems, self.services.places, width))
        marks = say("{n:,} marked", n=len(self._marks)) if self._marks else ""
        if self._mode == "lessons":
            (order, key), (kind, wanted) = _ORDERS[self._order], _KINDS[self._kind]
            lessons = [lesson for lesson in memory.lessons[::-1] if wanted(lesson) and self._passes(lesson)]
            self.caption(self.list, joined([say("Lessons"), kind, order, marks]), self._why_empty(memory))
            self.list.show(sorted(lessons, key=key))
        elif self._groups is not None:
            found = [group for group in self._groups if any(map(self._passes, group.lessons))]
            name = joined([say("Similar lessons"), say("{n:,} {n:group|groups}", n=len(found)), marks])
            self.caption(self.similar, name, say("No two lessons are alike."))
            self.similar.show(groups.members(found))

    def _list_files(self) -> None:
        if self._standing:
            self._summary.show(files.summary(self._standing))
            nothing = say("No agent finds an instruction file here, such as AGENTS.md.")
            self.caption(self.files, say("Instruction files"), nothing)
            every = self._standing.files
            self.files.show([f for f in every if self.matches(str(f.path), *(use.vendor for use in f.uses))])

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

    def _show_selected(self, _record: object = None) -> None:
        page, places, now = self._page, self.services.places, self.services.clock()
        if self._mode == "files" and (file := self.files.selected):
            page.retitle(places.short(file.path))
            page.show(files.page(file, places), file.path)
        elif (lesson := self._selected) and self.memory:
            scale, group = self.memory.scale, self._group
            above = [*groups.page(group, self.panel.actions), ""] if group else []

            def contents(width: int) -> list[Block]:
                return [*above, *views.page(lesson, scale, places, now, width, page.size.height)]

            page.retitle(groups.title(group) if group else say("Lesson {id}", id=lesson.id))
            page.show(contents, lesson.id)
        else:
            page.retitle("")
            page.show(
                [Span(say("A lesson shows here, with how its confidence fades."), "dim")]
                if self._mode == "lessons"
                else ()
            )

    def _set_marks(self, lessons: Iterable[Lesson]) -> None:
        self._marks = {lesson.id: lesson for lesson in lessons}
        self.filter_changed()

    def _switch_to(self, mode: Mode) -> None:
        self._mode, self._marks, self.filter = mode, {}, ""
        for name, records in self._lists.items():
            records.display = name == mode
        self.set_class(mode == "files", "-stacked")
        self.give_focus(self._lists[mode])
        self._find_groups()
        self.filter_changed()
        self._show_selected()

    def reveal(self, key: Hashable) -> None:
        if self._mode != "lessons":
            self._switch_to("lessons")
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

    def do_back(self) -> None:
        if self.app.focused is not self._lists[self._mode] or self.filter:
            super().do_back()
        elif self._marks:
            self._set_marks([])
        elif self._mode != "lessons":
            self._switch_to("lessons")
        else:
            self._kind = 0
            self.filter_changed()

    def do_open(self) -> None:
        """On the page of an instruction file, goes to the session that last changed it."""
        file = self.files.selected if self._mode == "files" and self._page.has_focus else None
        if file and file.writer and (name := file.writer[1]):
            node = self.panel.node
            self.panel.requests.read(
                lambda: node.session(name), lambda found: self.panel.go("sessions", found.id)
            )
        else:
            super().do_open()

    def do_similar(self) -> None:
        self._switch_to("lessons" if self._mode == "similar" else "similar")

    def do_files(self) -> None:
        from sofagent_tui.core.think.standing import standing_poll

        self._switch_to("lessons" if self._mode == "files" else "files")
        if not self._follows_files:
            self._follows_files = True
            poll = standing_poll(self.services)
            self.live.follow(poll, self._show_files, unseen=lambda: self.unseen() or self._mode != "files")
        self.live.wake()

    def do_mark(self) -> None:
        assert self._selected
        if not self._marks.pop(self._selected.id, None):
            self._marks[self._selected.id] = self._selected
        self.filter_changed()
        self._lists[self._mode].step(1)

    def do_mark_all(self) -> None:
        self._set_marks([] if self._marks else self.list.items)

    def do_sort(self) -> None:
        self._order = (self._order + 1) % len(_ORDERS)
        self.filter_changed()
        self.list.move("first")

    def do_cycle(self) -> None:
        self._kind = (self._kind + 1) % len(_KINDS)
        self.filter_changed()

    def do_brief(self) -> None:
        title = say("What agents are told at their start")
        self.panel.requests.read(self._read_brief, lambda blocks: self.panel.open(Show(title, blocks)))
