"""Markdown as blocks for a page: headings, lists, quotes, code and tables. The rest stays as written."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile, zip_longest

from sofagent_tui.widgets.blocks import Block, Heading, Indented, code, fields, lines_of
from sofagent_tui.widgets.text import Span, fit, joined, plain, width_of

_FENCE = re.compile(r"\s*(`{3,}|~{3,})")
_HEADING = re.compile(r" {0,3}#{1,6} +(.*)")
_ITEM = re.compile(r"( *)([-*+]|\d{1,9}[.)]) +(.*)")
_QUOTE = re.compile(r" {0,3}> ?(.*)")
_RULE = re.compile(r" {0,3}(?:-{3,}|\*{3,}|_{3,}|={3,}) *$")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[|: -]+$")
_INLINE = re.compile(r"`([^`]{1,500})`|\*\*([^*]{1,500})\*\*|!?\[([^\[\]]{0,200})\]\(([^()\s]{1,500})\)")


def markdown_blocks(text: str, width: int) -> list[Block]:
    lines, at = lines_of(text.strip("\n")), 0
    blocks: list[Block] = []

    def following() -> Iterator[str]:
        return (lines[n] for n in range(at, len(lines)))

    while at < len(lines):
        line, at = lines[at], at + 1
        if fence := _FENCE.match(line):
            end = next(
                (n for n in range(at, len(lines)) if lines[n].lstrip().startswith(fence[1])), len(lines)
            )
            blocks, at = blocks + code("\n".join(lines[at:end])), end + 1
        elif heading := _HEADING.match(line):
            blocks.append(Heading(plain(_inline(heading[1]))))
        elif "|" in line and _TABLE_RULE.match(next(following(), "")):
            rows = list(takewhile(lambda row: "|" in row, following()))
            blocks += _table([line, *rows[1:]], width)
            at += len(rows)
        elif _RULE.match(line):
            blocks.append(Span("─" * width, "frame"))
        elif quote := _QUOTE.match(line):
            blocks.append(Indented(_inline(quote[1]), Span("▎ ", "dim"), Span("▎ ", "dim")))
        elif line.strip():
            rest = list(takewhile(_continues, following()))
            item, at = _ITEM.match(line), at + len(rest)
            words = _inline(" ".join(part.strip() for part in (item[3] if item else line, *rest)))
            mark = item and f"{item[1]}{'•' if item[2] in '-*+' else item[2]} "
            blocks.append(Indented(words, mark) if mark else words)
        else:
            blocks.append("")
    return blocks


def _continues(line: str) -> bool:
    starts = (pattern.match(line) for pattern in (_FENCE, _HEADING, _ITEM, _QUOTE, _RULE))
    return bool(line.strip()) and "|" not in line and not any(starts)


def _inline(text: str) -> list[Span]:
    """A link keeps its address, since its words alone could claim anything."""
    pieces, at = [], 0
    for match in _INLINE.finditer(text):
        pieces.append(Span(text[at : match.start()]))
        if match[4]:
            pieces += Span(match[3], "underline"), Span(f" ({match[4]})", "dim")
        else:
            pieces.append(Span(match[1], "accent") if match[1] else Span(match[2], "bold"))
        at = match.end()
    return [*pieces, Span(text[at:])]


def _table(lines: list[str], width: int) -> list[Block]:
    """In columns if they fit, and otherwise each row as labelled values, so that nothing is cut."""
    split = (re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|")) for line in lines)
    head, *rows = [[_inline(cell.strip().replace("\\|", "|")) for cell in cells] for cells in split]
    sizes = ([width_of(cell) for cell in row] for row in (head, *rows))
    widths = [max(column) for column in zip_longest(*sizes, fillvalue=0)]
    if sum(widths) + 2 * (len(widths) - 1) <= width or not rows:
        head = [[Span(plain(cell), "dim")] for cell in head]
        return [joined(map(fit, row, widths), "  ") for row in (head, *rows)]
    labels = [plain(cell) for cell in head] + [""] * len(widths)
    return [block for row in rows for block in (*fields(*zip(labels, row, strict=False)), "")][:-1]
