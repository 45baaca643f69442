"""The parts of a page: paragraphs, headings, labelled fields and code."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from sofagent_tui.core.base.i18n import local
from sofagent_tui.widgets.syntax import coloured
from sofagent_tui.widgets.text import Line, Span, fit, spans, width_of, wrap


@dataclass(frozen=True, slots=True)
class Indented:
    """A line that wraps behind a margin: `first` on its first row, `rest` (or blanks) on the others."""

    line: Line
    first: Line = ""
    rest: Line | None = None
    sign: str = ""
    """Stands before the line when it is copied without its margin, such as a diff's `+`."""


@dataclass(frozen=True, slots=True)
class Cut:
    """A line that is cut at the edge instead of wrapped, such as a row of a chart."""

    line: Line


@dataclass(frozen=True, slots=True)
class Heading:
    title: Line


Block = Line | Indented | Cut | Heading


def rows_of(block: Block, width: int) -> list[list[Span]]:
    if isinstance(block, Heading):
        title = [Span(span.text, span.tone or "bold") for span in spans(block.title)]
        gap = " " if width_of(title) else ""
        rule = Span(gap.ljust(width - width_of(title), "─"), "frame")
        return [[*title, rule]] if width_of(title) < width else wrap(title, width)
    if isinstance(block, Cut):
        return [fit(block.line, width)]
    if not isinstance(block, Indented):
        return wrap(block, width)
    margin = width_of(block.first)
    if margin > width - 8:
        return [*wrap(block.first, width), *wrap(block.line, width)]
    top, *more = wrap(block.line, width - margin)
    rest = fit(block.rest or "", margin) if more else []
    return [spans(block.first) + top, *(rest + row for row in more)]


def lines_of(text: str) -> list[str]:
    """Outside text, line by line. Only `\\n` ends a line; any other control character shows as an escape."""
    return [line.expandtabs(4) if "\t" in line else line for line in local(text).split("\n")]


def paragraphs(text: str, tone: str = "") -> list[Block]:
    return [Span(line, tone) for line in lines_of(text)]


def code(text: str, tone: str = "", file_name: str = "") -> list[Block]:
    """Text in which line breaks matter. A row that only continues the line above is marked.

    With a `file_name`, it has the syntax colours of that file's language.
    """
    first, rest = Span("│ ", "frame"), Span("↪ ", "dim")
    return [Indented(line, first, rest) for line in coloured(lines_of(text), file_name, tone)]


def fields(*pairs: tuple[str, Line | None]) -> list[Block]:
    """Labelled values, aligned. A value of None is left out, and a plain string may hold several lines."""
    present = [(label, value) for label, value in pairs if value is not None]
    margin = min(24, max((width_of(label) for label, _value in present), default=0))
    return [block for label, value in present for block in _field(label, value, margin)]


def _field(label: str, value: Line, margin: int) -> Iterator[Block]:
    lines: Iterable[Line] = lines_of(value) if isinstance(value, str) else [value]
    first = fit(Span(label, "dim"), max(margin, width_of(label)) + 2)
    blanks = " " * (margin + 2)
    for index, line in enumerate(lines):
        yield Indented(line, blanks if index else first)
