"""What an agent is told at its start: the lessons that the operator stands behind, while they last."""

from __future__ import annotations

from sofagent_tui.core.base.secrets import mask
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.think.folders import other_worktrees
from sofagent_tui.core.think.history import reviewed_texts
from sofagent_tui.core.think.lessons import Lesson
from sofagent_tui.core.think.memory import Memory, load_memory
from sofagent_tui.core.think.wording import estimate_tokens

_HEADING = "Lessons that the operator has reviewed, most confident first:"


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
        text = mask(wordings[lesson.digest])
        if (cost := estimate_tokens(f"- {text}\n")) <= room:
            chosen.append(lesson._replace(text=text))
            room -= cost
    return chosen


def brief_text(lessons: list[Lesson]) -> str:
    return "\n".join((_HEADING, *(f"- {lesson.text}" for lesson in lessons))) if lessons else ""
