"""What an agent is told at its start: the lessons that the operator stands behind, while they last."""

from __future__ import annotations

from sofagent_tui.core.base.personal import mask_private
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.think.folders import other_worktrees
from sofagent_tui.core.think.history import reviewed_texts
from sofagent_tui.core.think.lessons import Lesson
from sofagent_tui.core.think.memory import Memory, load_memory
from sofagent_tui.core.think.wording import estimate_tokens

_HEADING = "Lessons that the operator has reviewed, most confident first:"
_DISPUTED = " (This contradicts another lesson here. Ask the operator which holds.)"


def brief(services: Services) -> str:
    """The text that agents are told at their start. Empty when there is nothing to tell."""
    return brief_text(briefed(services, project_memory(services))) if reviewed_texts(services.store) else ""


def project_memory(services: Services) -> Memory:
    """The lessons in view, and those of the project's other worktrees."""
    return load_memory(services, other_worktrees(services.places))


def briefed(services: Services, memory: Memory) -> list[Lesson]:
    """The lessons of the brief, in the operator's own words: an agent can vary those in the file."""
    wordings = reviewed_texts(services.store)
    lasting = [lesson for lesson in memory.lessons if lesson.digest in wordings and lesson.state != "stale"]
    chosen, room = [], memory.budget - estimate_tokens(_HEADING + "\n")
    for lesson in sorted(lasting, key=lambda lesson: (-lesson.confidence, -(lesson.last_seen or 0))):
        text = mask_private(wordings[lesson.digest])
        if (cost := estimate_tokens(f"- {text}\n")) <= room:
            chosen.append(lesson._replace(text=text))
            room -= cost
    return _with_conflicts(chosen, memory)


def _with_conflicts(lessons: list[Lesson], memory: Memory) -> list[Lesson]:
    """Marks the lessons that are opposed. The least confident ones make room for the remarks."""
    if len(lessons) < 2:
        return lessons
    from sofagent_tui.core.think.similar import opponents

    opposed = opponents(lessons, memory.apart)
    while True:
        ids = {lesson.id for lesson in lessons}
        lessons = [each._replace(opposes=tuple(sorted(opposed[each.id] & ids))) for each in lessons]
        if estimate_tokens(brief_text(lessons)) <= memory.budget:
            return lessons
        lessons.pop()


def brief_text(lessons: list[Lesson]) -> str:
    lines = [f"- {lesson.text}{_DISPUTED if lesson.opposes else ''}" for lesson in lessons]
    return "\n".join((_HEADING, *lines)) if lessons else ""
