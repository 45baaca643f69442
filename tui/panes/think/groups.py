"""How similar lessons are drawn: a row for each member of a group, and the group's page."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.think.lessons import Lesson
from sofagent_tui.core.think.memory import Memory
from sofagent_tui.tui.actions.action import Action
from sofagent_tui.tui.panes.think.questions import listed
from sofagent_tui.tui.panes.think.views import flag
from sofagent_tui.widgets.blocks import Block, Heading
from sofagent_tui.widgets.records import Column
from sofagent_tui.widgets.text import Line, Span

if TYPE_CHECKING:
    from sofagent_tui.core.think.similar import Group

COLUMNS = (Column(most=10), Column(most=1), Column(most=4), Column(most=1), Column())


class Member(NamedTuple):
    group: Group
    lesson: Lesson

    @property
    def key(self) -> tuple[str, ...]:
        return self.lesson.id, *(side[0].id for side in self.group.sides)


def find_groups(memory: Memory) -> list[Group]:
    """Groups the lessons. The matcher is loaded only now, so that the pane opens without it."""
    from sofagent_tui.core.think.similar import similar

    return similar(memory.lessons, memory.apart)


def members(groups: Iterable[Group]) -> list[Member]:
    return [Member(group, lesson) for group in groups for lesson in group.lessons]


def cells(member: Member, is_marked: bool) -> list[Line]:
    group, lesson = member
    first, last = lesson is group.sides[0][0], lesson is group.sides[-1][-1]
    tone = "bad" if group.kind == "conflict" else "accent"
    bracket = Span("┌" if first else "└" if last else "│", tone)
    name = Span(group.name if first else "", tone)
    return [name, bracket, f"{lesson.confidence:.2f}", flag(lesson, is_marked), lesson.text]


def title(group: Group) -> str:
    return say("Opposed lessons") if group.kind == "conflict" else say("Lessons that say the same")


def page(group: Group, actions: Mapping[str, Action]) -> list[Block]:
    keys = {verb: actions[f"think.{verb}"].key for verb in ("merge", "retire", "apart")}
    if group.kind == "conflict":
        advice = say(
            "{x} retires the selected one. If both hold, {n} says so.", x=keys["retire"], n=keys["apart"]
        )
        one, other = group.sides
        return [Span(advice, "dim"), *listed(one), Heading(say("against")), *listed(other)]
    advice = say(
        "{m} merges them, in the selected one's words. If they differ, {n} says so.",
        m=keys["merge"],
        n=keys["apart"],
    )
    return [Span(advice, "dim"), *listed(group.lessons)]
