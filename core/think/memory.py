"""Every think.md in view, with its lessons and whatever is wrong with it."""

from __future__ import annotations

import contextlib
import gc
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, Problem, problem_of
from sofagent_tui.core.base.times import DAY, MINUTE
from sofagent_tui.core.env.locations import DataFolder
from sofagent_tui.core.files.reading import stamp
from sofagent_tui.core.files.watch import Poll, when_changed
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.think.bullets import BULLET
from sofagent_tui.core.think.confidence import LessonState, Scale, read_scale
from sofagent_tui.core.think.entries import plain_lines
from sofagent_tui.core.think.folders import lesson_folders
from sofagent_tui.core.think.history import Change, change_states, kept_apart, last_change, reviewed_texts
from sofagent_tui.core.think.journal import catch_up
from sofagent_tui.core.think.lessons import NAME, Lesson, ThinkFile, gather, read_think_file, think_folders
from sofagent_tui.core.think.replace import replaced_files, waiting_bytes


@dataclass(frozen=True)
class Memory:
    files: Sequence[ThinkFile] = ()
    lessons: Sequence[Lesson] = ()
    """Oldest first."""
    scale: Scale = Scale()
    problems: Sequence[Problem] = ()
    last_change: Change | None = None
    """What `undo` would take back."""
    apart: frozenset[tuple[str, str]] = frozenset()
    """The pairs of lessons that are never grouped."""

    @property
    def budget(self) -> int:
        """How many tokens each file may hold."""
        return self.scale.token_budget

    def in_state(self, state: LessonState) -> list[Lesson]:
        return [lesson for lesson in self.lessons if lesson.state == state]


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """Pauses the garbage collector.

    A large file makes many records and no cycles. Searching those would take a fifth of the time.
    """
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()


@collector_paused()
def load_memory(services: Services, more: Sequence[DataFolder] = ()) -> Memory:
    """Reads every think.md in view, and in `more`. What cannot be read becomes a problem, beside the rest."""
    problems: list[Problem] = []
    scale, last, now = Scale(), None, services.clock()
    reviewed: dict[str, str] = {}
    apart = frozenset[tuple[str, str]]()
    try:
        scale = read_scale(services.settings())
    except EXPECTED as error:
        problems.append(problem_of(services.home.settings, error))
    try:
        problems += catch_up(services)
        reviewed, last = reviewed_texts(services.store), last_change(services)
        apart = kept_apart(services.store)
    except EXPECTED as error:
        problems.append(problem_of(services.store.path, error))
    files = []
    for folder in think_folders(services.places, more):
        try:
            files.append(read_think_file(folder))
        except EXPECTED as error:
            problems.append(problem_of(folder.path / NAME, error))
        else:
            problems += files[-1].document.problems + _from_the_future(files[-1], now) + _unread(files[-1])
    return Memory(files, gather(files, scale, now, reviewed), scale, problems, last, apart)


def _from_the_future(file: ThinkFile, now: float) -> list[Problem]:
    # Headings name no zone, so a day's lead is no fault.
    early = [entry for entry in file.entries if entry.clauses and (entry.time or now) > now + DAY]
    if not early:
        return []
    message = say("{n:,} {n:entry is|entries are} dated in the future, and will not decay yet", n=len(early))
    return [Problem(str(file.path), message, early[0].line)]


def _unread(file: ThinkFile) -> list[Problem]:
    """A file that is only a list of another kind must not pass for an empty one."""
    text = file.document.text
    if file.entries or "归档区" in text or not (bullet := BULLET.search(plain_lines(text))):
        return []
    message = say("no lesson was found in this list; put '# Lessons' above it, or a date on each item")
    return [Problem(str(file.path), message, file.document.line_at(bullet.start()))]


def secret_problems(memory: Memory) -> list[Problem]:
    message = say("text that looks like a secret is masked here, but agents read it")
    return [Problem(str(file.path), message, line) for file in memory.files for line in file.secret_lines]


def memory_poll(services: Services) -> Poll[Memory]:
    """Gives the memory at first, and then whenever it differs, if only because a lesson has aged."""
    shown: list[Memory] = []

    def state() -> object:
        files = [stamp(folder.path / NAME) for folder in lesson_folders(services.places)]
        try:
            changes = change_states(services.store), len(kept_apart(services.store))
            late = sum(waiting_bytes(services, record) for record in replaced_files(services))
        except EXPECTED:
            changes, late = ({}, 0), 0
        # While an append waits, as behind somebody's lock, it is tried again each second.
        tick = services.clock() // (1 if late else MINUTE)
        return files, stamp(services.home.settings), changes, late, tick

    load = when_changed(state, lambda: load_memory(services))

    def poll() -> Memory | None:
        if (memory := load()) is None or [memory] == shown:
            return None
        shown[:] = [memory]
        return memory

    return poll
