"""What the operator is asked before each change to the lessons."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.think import changes
from sofagent_tui.core.think.fitting import Fit
from sofagent_tui.core.think.history import Change
from sofagent_tui.core.think.lessons import ARCHIVE, Lesson, merged
from sofagent_tui.core.think.memory import Memory
from sofagent_tui.tui.panes.think.views import token_meter
from sofagent_tui.widgets.blocks import Block, Indented, code, fields
from sofagent_tui.widgets.text import Span

MOST_LISTED = 200


class Question(NamedTuple):
    title: str
    blocks: list[Block]
    verb: str
    change: Callable[[], Change]


def confirming(services: Services, lessons: Sequence[Lesson]) -> Question:
    if len(lessons) == 1:
        effect = say("It gets a new sighting, tagged as confirmed by you, and joins the agents' brief.")
        title, blocks = say("Confirm this lesson?"), [*code(lessons[0].text), "", Span(effect, "dim")]
    else:
        effect = say("Each gets a new sighting, tagged as confirmed by you, and joins the agents' brief.")
        title, blocks = (
            say("Confirm {n:,} lessons?", n=len(lessons)),
            [Span(effect, "dim"), "", *listed(lessons)],
        )
    return Question(title, blocks, say("confirm"), lambda: changes.confirm(services, *_ids(lessons)))


def retiring(services: Services, lessons: Sequence[Lesson]) -> Question:
    if len(lessons) == 1:
        title, blocks = say("Retire this lesson?"), [*code(lessons[0].text), "", _archive_note(lessons)]
    else:
        title, blocks = (
            say("Retire {n:,} lessons?", n=len(lessons)),
            [_archive_note(lessons), "", *listed(lessons)],
        )
    return Question(title, blocks, say("retire"), lambda: changes.retire(services, *_ids(lessons)))


def retiring_stale(services: Services, stale: Sequence[Lesson]) -> Question:
    title = say("Retire {n:,} stale {n:lesson|lessons}?", n=len(stale))
    blocks = [_archive_note(stale), "", *listed(stale)]
    return Question(title, blocks, say("retire"), lambda: changes.retire_stale(services, _ids(stale)))


def merging(services: Services, memory: Memory, lessons: Sequence[Lesson]) -> Question:
    """The first of `lessons` is kept."""
    keep, *others = lessons
    count = len(merged(lessons, memory.scale, services.clock()).sightings)
    effect = say(
        "It will have {n:,} {n:sighting|sightings}. These wordings move to {file}:", n=count, file=ARCHIVE
    )
    blocks = [Span(keep.text, "bold"), "", Span(effect, "dim"), *listed(others)]
    title = say("Merge {n:,} lessons into this one?", n=len(lessons))
    return Question(title, blocks, say("merge"), lambda: changes.merge(services, *_ids(lessons)))


def fitting(services: Services, memory: Memory, plan: Fit) -> Question:
    blocks: list[Block] = []
    for file, after in plan.after.items():
        blocks.append(Span(services.places.short(file.path), "bold"))
        blocks += fields(
            (say("Now"), token_meter(file.tokens, memory.budget, 20)),
            (say("Afterwards"), token_meter(after, memory.budget, 20)),
        )
    blocks += ["", *(Span(remark, "dim") for remark in plan.remarks(memory.budget)), *listed(plan.lessons)]
    title = say("Retire {n:,} {n:lesson|lessons} to fit the budget?", n=len(plan.lessons))
    return Question(title, blocks, say("retire"), lambda: changes.retire_to_fit(services, plan))


def listed(lessons: Sequence[Lesson]) -> list[Block]:
    """The lessons, each after its confidence."""
    blocks: list[Block] = [
        Indented(lesson.text, Span(f"{lesson.confidence:.2f}  ", "dim")) for lesson in lessons[:MOST_LISTED]
    ]
    if len(lessons) > MOST_LISTED:
        blocks.append(Span(say("and {n:,} more", n=len(lessons) - MOST_LISTED), "dim"))
    return blocks


def _ids(lessons: Sequence[Lesson]) -> list[str]:
    return [lesson.id for lesson in lessons]


def _archive_note(lessons: Sequence[Lesson]) -> Block:
    count = sum(len(lesson.sightings) for lesson in lessons)
    return Span(say("{n:,} {n:sighting moves|sightings move} to {file}.", n=count, file=ARCHIVE), "dim")
