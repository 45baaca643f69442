"""Diffs, as blocks for a page."""

from __future__ import annotations

import difflib
import re
from itertools import groupby

from sofagent_tui.widgets.blocks import Block, Indented, lines_of
from sofagent_tui.widgets.syntax import coloured
from sofagent_tui.widgets.text import Span

_HEADERS = ("diff ", "index ", "--- ", "+++ ", "*** ")
_MOST_COLOURED = 100_000
_MOST_COMPARED = 4_000_000


def diff_line(sign: str, text: str, number: int | None = None, tone: str = "") -> Block:
    """One line of a diff.

    `sign` is `+`, `-` or a space. With a `number`, or 0 for a blank, it has a margin of line numbers.
    """
    tone = tone or {"+": "ok", "-": "bad"}.get(sign, "")
    margin = "" if number is None else f"{number or '':>5} "
    first = (Span(margin, "dim"), Span(f"{sign} ", tone))
    return Indented(Span(text.expandtabs(4), tone), first, Span(" " * len(margin) + "↪", "dim"), sign)


def patch_blocks(patch: str) -> list[Block]:
    """A unified diff, or a patch in a like form, whole. One block a line."""
    lines = lines_of(patch.removesuffix("\n"))
    blocks: list[Block] = []
    file_name = ""
    for sign, run in groupby(lines, lambda line: "" if line.startswith(_HEADERS) else line[:1]):
        if sign in ("+", " "):
            blocks += _signed(
                sign, [line[1:] for line in run], file_name if len(patch) < _MOST_COLOURED else ""
            )
            continue
        for line in run:
            if named := re.match(r"\+\+\+ (.+)|\*\*\* \w+ File: (.+)", line):
                file_name = named[1] or named[2]
            blocks.append(_patch_line(line))
    return blocks


def _patch_line(line: str) -> Block:
    if line.startswith("@@"):
        return Span(line, "accent")
    if line.startswith(_HEADERS) or line[:1] not in "+- ":
        return Span(line, "bold")
    return diff_line(line[:1] or " ", line[1:])


def compare_blocks(old: str, new: str, context: int | None = 3, file_name: str = "") -> list[Block]:
    """What turns `old` into `new`. With no limit on `context`, every line of both is there.

    With a `file_name`, new and unchanged lines have syntax colours.
    """
    if len(old) + len(new) > _MOST_COLOURED:
        file_name = ""
    before, after = (text.split("\n") if text else [] for text in (old, new))
    if all(text.endswith("\n") or not text for text in (old, new)):
        before, after = before[:-1], after[:-1]
    if len(before) * len(after) > _MOST_COMPARED:
        # Matching takes quadratic time, so only what both start and end with is told apart.
        head = _alike(before, after)
        tail = _alike(before[head:][::-1], after[head:][::-1])
        ends = len(before) - tail, len(after) - tail
        steps = [("equal", 0, head, 0, head), ("replace", head, ends[0], head, ends[1])]
        steps.append(("equal", ends[0], len(before), ends[1], len(after)))
    else:
        steps = list(difflib.SequenceMatcher(None, before, after).get_opcodes())
    blocks: list[Block] = []
    for kind, old_start, old_end, new_start, new_end in steps:
        if kind != "equal":
            blocks += _signed("-", before[old_start:old_end]) + _signed(
                "+", after[new_start:new_end], file_name
            )
            continue
        same = before[old_start:old_end]
        if context is None or len(same) <= 2 * context + 1:
            blocks += _signed(" ", same, file_name)
            continue
        lead = same[:context] if old_start or new_start else []
        trail = same[len(same) - context :] if (old_end, new_end) != (len(before), len(after)) else []
        blocks += [*_signed(" ", lead), Span("  ⋯", "dim"), *_signed(" ", trail)]
    return blocks


def _alike(one: list[str], other: list[str]) -> int:
    unlike = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(unlike, min(len(one), len(other)))


def _signed(sign: str, lines: list[str], file_name: str = "") -> list[Block]:
    if not file_name:
        return [diff_line(sign, line) for line in lines]
    first, rest = (Span(sign, "ok bold reverse" if sign == "+" else ""), " "), Span("↪", "dim")
    return [
        Indented(line, first, rest, sign)
        for line in coloured([each.expandtabs(4) for each in lines], file_name)
    ]
