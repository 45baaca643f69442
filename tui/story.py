"""A session's whole story, written out as Markdown or as plain text, a piece at a time."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import _, local
from sofagent_tui.core.base.safetext import visible
from sofagent_tui.core.base.times import full_time
from sofagent_tui.core.node.usage import Step, Story, Wanted
from sofagent_tui.core.node.values import state_word

if TYPE_CHECKING:
    from sofagent_tui.core.node.interface import Node


def whole_story(node: Node, session: str, words: str = "") -> tuple[Story, Iterator[Step]]:
    """The first page, and every step from the first on. Only one page is in memory at a time."""
    first = node.story(session, Wanted(words, after=0))

    def steps() -> Iterator[Step]:
        page, seen = first, set[str]()
        while True:
            yield from (step for step in page.steps if step.key not in seen)
            if page.last:
                return
            seen.update(step.key for step in page.steps)
            page = node.story(session, Wanted(words, after=page.end))

    return first, steps()


def markdown(story: Story, steps: Iterable[Step]) -> Iterator[str]:
    """Every outside text stands in a code span or block, so none of it can become a link, image or HTML."""
    yield f"# {_span(story.name)}"
    for text in filter(None, (story.task, story.problem)):
        yield "\n" + _block(text)
    for step in steps:
        name = _span(step.tool) if step.kind == "call" else _speaker(step)
        yield f"\n{'##' if step.kind == 'prompt' else '###'} {name} · {full_time(step.at)}"
        if facts := _facts(step):
            yield "\n" + " · ".join([*facts, *([_span(step.why)] if step.why else [])])
        for text, language in (step.text, "text"), (step.diff, "diff"), (step.output, "text"):
            if text:
                yield "\n" + _block(text, language)


def plain_text(story: Story, steps: Iterable[Step]) -> Iterator[str]:
    yield visible(f"{story.name}  {story.task or ''}".rstrip())
    if story.problem:
        yield visible(local(story.problem))
    for step in steps:
        why = [local(step.why)] if step.why and step.decision != "passed" else []
        yield "\n" + visible(
            " · ".join([full_time(step.at), step.tool or _speaker(step), *_facts(step), *why])
        )
        for text, margin in (step.text, "  "), (step.diff, "    "), (step.output, "  > "):
            if text:
                yield textwrap.indent(_safe(text), margin, lambda line: True)


def _speaker(step: Step) -> str:
    return {"prompt": _("Prompt"), "reply": _("Reply")}.get(step.kind) or _("Note")


def _facts(step: Step) -> list[str]:
    """Our own words about a call: whose it is, its decision, its size and how it went."""
    if step.kind != "call":
        return []
    facts = [
        _("by a subagent") if step.subagent else "",
        local(state_word(step.decision)) if step.decision else _("not in the gate's record"),
        f"+{step.added} −{step.removed}" if step.diff else "",
        _("failed") if step.ok is False else "",
    ]
    return [fact for fact in facts if fact]


def _safe(text: str) -> str:
    lines = local(text).replace("\r\n", "\n").split("\n")
    return "\n".join("\t".join(map(visible, line.split("\t"))) for line in lines)


def _backticks(text: str, least: int) -> str:
    """More backticks than the text has in a row."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _span(text: str) -> str:
    line = visible(local(text))
    ticks, pad = _backticks(line, 1), " " * ("`" in line)
    return f"{ticks}{pad}{line}{pad}{ticks}"


def _block(text: str, language: str = "text") -> str:
    fence = _backticks(lines := _safe(text), 3)
    return f"{fence}{language}\n{lines}\n{fence}"
