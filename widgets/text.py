"""Styled text as plain values. Every widget draws through `spans`, so outside text is always made safe.

A line is a string, a `Span`, or a sequence of those. Nothing in it is ever read as markup.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from rich.cells import cell_len, get_character_cell_size

from sofagent_tui.core.base.i18n import local
from sofagent_tui.core.base.safetext import runs, visible

_NEVER_FIRST = "，。、；：！？）】》」』”’"


@dataclass(frozen=True, slots=True)
class Span:
    text: str
    tone: str = ""
    """Any of: dim, bold, accent, ok, warn, bad, frame, mark, reverse, underline."""


Line = str | Span | Sequence[str | Span]


def spans(line: Line) -> list[Span]:
    """`line` translated and safe to draw. Escapes are marked, to tell them from text that spells one."""
    safe = []
    for piece in (line,) if isinstance(line, str | Span) else line:
        span = Span(piece) if isinstance(piece, str) else piece
        text, tone = local(span.text), span.tone
        if visible(text) is text:
            safe.append(span if text is span.text else Span(text, tone))
        else:
            safe += [Span(run, "mark" if escaped else tone) for run, escaped in runs(text)]
    return safe


def plain(line: Line) -> str:
    return "".join(span.text for span in spans(line))


def width_of(line: Line) -> int:
    return sum(cell_len(span.text) for span in spans(line))


def joined(lines: Iterable[Line], separator: str | Span = " · ") -> list[Span]:
    """The lines that are not empty, on one line."""
    between, parts = spans(separator), (part for part in map(spans, lines) if any(s.text for s in part))
    return [span for part in parts for span in between + part][len(between) :]


def fit(line: Line, width: int, right: bool = False) -> list[Span]:
    """`line` in exactly `width` cells: padded, or cut with an ellipsis."""
    pieces = spans(line)
    # No character is wider than two cells, so a megabyte line need not be measured.
    text = "".join(span.text[: 4 * width + 4] for span in pieces)
    if cell_len(text) > width:
        pieces = [*_slice(pieces, 0, _reach(text, 0, width - 1)), Span("…"[: max(0, width)], "dim")]
        text = "".join(span.text for span in pieces)
    padding = Span(" " * (width - cell_len(text)))
    return [padding, *pieces] if right else [*pieces, padding]


def wrap(line: Line, width: int) -> list[list[Span]]:
    """`line` in rows of at most `width` cells. Every character stays, spaces too."""
    pieces = spans(line)
    text = "".join(span.text for span in pieces)
    if 2 * len(text) <= width or (len(text) <= width and text.isascii()):
        return [pieces]
    rows: list[list[Span]] = []
    position = taken = 0
    for length in _row_lengths(text, max(2, width)):
        rows.append([])
        while length:
            span = pieces[position]
            part = span.text[taken : taken + length]
            rows[-1].append(Span(part, span.tone))
            length, taken = length - len(part), taken + len(part)
            if taken == len(span.text):
                position, taken = position + 1, 0
    return rows or [[]]


def _row_lengths(text: str, width: int) -> Iterator[int]:
    start = 0
    while start < len(text):
        end = _reach(text, start, width)
        if end < len(text):
            # A word that would leave more than half the row empty is broken instead.
            breaks = (at for at in range(end, (start + end) // 2, -1) if _may_break(text[at - 1], text[at]))
            end = next(breaks, end)
        yield end - start
        start = end


def _may_break(before: str, after: str) -> bool:
    if after in _NEVER_FIRST:
        return False
    return before == " " or (max(before, after) >= "\u2e80" and after != " ")


def _reach(text: str, start: int, width: int) -> int:
    """Where the text from `start` has filled `width` cells."""
    end = start + max(0, width)
    if text[start : end + 1].isascii():
        return min(end, len(text))
    for end in range(start, len(text)):
        if (width := width - get_character_cell_size(text[end])) < 0:
            return end
    return len(text)


def _slice(pieces: Sequence[Span], start: int, end: int) -> Iterator[Span]:
    for span in pieces:
        if text := span.text[max(0, start) : max(0, end)]:
            yield Span(text, span.tone)
        start, end = start - len(span.text), end - len(span.text)
