"""A page of a session's story, as blocks."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.node.usage import Step, Story
from sofagent_tui.core.node.values import state_word
from sofagent_tui.tui.panes.approvals.detail import STATE_TONES
from sofagent_tui.tui.panes.sessions.facts import line_counts
from sofagent_tui.widgets.blocks import Block, Heading, Indented, lines_of
from sofagent_tui.widgets.diff import patch_blocks
from sofagent_tui.widgets.meters import marked
from sofagent_tui.widgets.text import Line, Span, fit, joined, spans, width_of

_MARGIN, _NAME_WIDTH = "      ", 6
_TEXT_LINES, _COMMAND_LINES, _DIFF_LINES, _OUTPUT_LINES = 12, 3, 10, 4
"""How much of each shows while the story is folded."""


def story_blocks(story: Story, whole: bool, now: float) -> tuple[list[Block], dict[str, int]]:
    """The blocks, and by its key the block at which each step starts."""
    blocks: list[Block] = [Span(story.problem, "warn")] if story.problem else []
    starts, day = {}, datetime.fromtimestamp(now).date()
    for step in story.steps:
        starts[step.key] = len(blocks)
        at = datetime.fromtimestamp(step.at) if step.at else None
        if at and at.date() != day:
            day = at.date()
            blocks.append(Heading(Span(day.isoformat(), "dim")))
        time = Span(f"{at:%H:%M} " if at else _MARGIN, "dim")
        blocks += (_call if step.kind == "call" else _said)(step, time, whole)
    return blocks, starts


def _said(step: Step, time: Span, whole: bool) -> Iterator[Block]:
    tone = {"prompt": "bold", "note": "dim"}.get(step.kind, "")
    speaker = {"prompt": Span(say("you"), "ok bold"), "reply": Span(say("agent"), "dim")}.get(step.kind, "")
    first, *rest = lines_of(step.text)
    lead = [time, *_named(speaker)] if speaker else [time]
    yield Indented(Span(first, tone), lead)
    margin = " " * width_of(lead)
    yield from _folded([Indented(Span(line, tone), margin) for line in rest], _TEXT_LINES, whole)


def _named(name: Line) -> list[Span]:
    """Who speaks, or the tool. Short names fill one column, so that what follows them lines up."""
    width = width_of(name)
    return fit(name, _NAME_WIDTH if width < _NAME_WIDTH else width + 2)


def _call(step: Step, time: Span, whole: bool) -> Iterator[Block]:
    first, *rest = lines_of(step.text)
    tool = Span(f"└ {step.tool}" if step.subagent else step.tool, "accent")
    size = line_counts(step.added, step.removed)
    yield Indented([*_named(tool), *joined((first, size, *_fate(step)), "  ")], time)
    yield from _folded([Indented(line, _MARGIN) for line in rest], _COMMAND_LINES, whole)
    if step.why and step.decision not in ("passed", None):
        yield Indented(Span(step.why, "dim"), _MARGIN)
    if step.diff:
        # The call's own line names its file, so only a patch of several files needs its headings.
        several = "\n*** " in step.diff
        lines = [line for line in patch_blocks(step.diff) if several or isinstance(line, Indented)]
        yield from _folded([_indented(line) for line in lines], _DIFF_LINES, whole)
    if step.output:
        bar = _MARGIN, Span("│ ", "frame")
        lines_shown = lines_of(step.output.rstrip())
        for line in lines_shown if whole else lines_shown[-_OUTPUT_LINES:]:
            yield Indented(Span(line, "dim"), bar, bar)


def _fate(step: Step) -> Iterator[Line]:
    """What the gate decided and how the call went. One that simply passed and worked says nothing."""
    if step.decision and (step.decision != "passed"):
        yield Span(state_word(step.decision), STATE_TONES[step.decision])
    if step.ok is False and step.decision in ("passed", "approved", "waived", None):
        yield marked("bad", say("failed"))


def _indented(block: Block) -> Block:
    if isinstance(block, Indented):
        return Indented(block.line, [_MARGIN, *spans(block.first)], [_MARGIN, *spans(block.rest or "")])
    return Indented(block, _MARGIN) if isinstance(block, str | Span) else block


def _folded(blocks: list[Block], most: int, whole: bool) -> list[Block]:
    if whole or len(blocks) <= most + 1:
        return blocks
    more = say("⋯ {n:,} more {n:line|lines}", n=len(blocks) - most)
    return [*blocks[:most], Indented(Span(more, "dim"), _MARGIN)]
