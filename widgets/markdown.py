"""Turns Markdown into blocks for a page: headings, lists, quotes, code and tables.

markdown-it-py does the parsing. Nothing that the author wrote is hidden: HTML and link definitions stay as
written, and a link shows its address.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from markdown_it import MarkdownIt
from markdown_it.rules_block.table import escapedSplit
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from sofagent_tui.widgets.blocks import Block, Cut, Heading, Indented, code, fields, lines_of
from sofagent_tui.widgets.text import Line, Span, fit, joined, plain, spans, width_of


class _Parser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        """Leaves an address as it was written, since it is for a person to read."""
        return url


_PARSER = _Parser("commonmark", {"html": False}).enable("table").disable(["reference", "autolink"])
# The block structure is parsed on its own, so that deeply nested emphasis cannot make its tree deep.
_BLOCK_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["reference", "inline"])
_QUOTE_BAR = Span("▎ ", "dim")


def markdown_blocks(text: str, width: int) -> list[Block]:
    """`text` as blocks for a page that is `width` cells wide."""
    lines = lines_of(text.strip("\n"))
    # The parser ends a line at a carriage return too, and its line numbers must be those of `lines`.
    lines = [part for line in lines for part in line.removesuffix("\r").split("\r")]
    return _contents(SyntaxTreeNode(_BLOCK_PARSER.parse("\n".join(lines))), lines, width)


def _contents(parent: SyntaxTreeNode, lines: list[str], width: int) -> list[Block]:
    """The blocks inside a document, list, item or quote, with the blank lines that stood between them."""
    done, end = (0, len(lines)) if parent.is_root else _line_range(parent)
    blocks: list[Block] = []
    for node in parent.children:
        start, stop = _line_range(node)
        blocks += ["" for _line in range(done, start)]
        blocks += _blocks(node, lines, width)
        done = stop
    return blocks + ["" for _line in range(done, end)]


def _line_range(node: SyntaxTreeNode) -> tuple[int, int]:
    assert node.map
    return node.map


def _blocks(node: SyntaxTreeNode, lines: list[str], width: int) -> list[Block]:
    match node.type:
        case "paragraph":
            return [_inline(node.children[0].content)]
        case "heading":
            return [Heading(plain(_inline(node.children[0].content)))]
        case "fence" | "code_block":
            return code(node.content.removesuffix("\n"))
        case "hr":
            return [Span("─" * width, "frame")]
        case "table":
            return _table([_cells(row, lines) for part in node.children for row in part.children], width)
        case "bullet_list" | "ordered_list" if node.children:
            return _contents(node, lines, width)
        case "blockquote" if node.children:
            return [_behind(_QUOTE_BAR, _QUOTE_BAR, block) for block in _contents(node, lines, width - 2)]
        case "list_item" if node.children:
            mark = f"{node.info}{node.markup} " if node.info else "• "
            blanks = " " * len(mark)
            first, *rest = _contents(node, lines, width - len(mark))
            return [_behind(mark, blanks, first), *(b and _behind(blanks, blanks, b) for b in rest)]
    # It is empty, or nested deeper than the parser goes.
    start, end = _line_range(node)
    return list(lines[start:end])


def _behind(first: Line, rest: Line, block: Block) -> Block:
    """`block` behind a margin: `first` on its first row, and `rest` on the others."""
    if isinstance(block, Indented):
        inner_rest = fit(block.rest or "", width_of(block.first))
        return Indented(block.line, spans(first) + spans(block.first), spans(rest) + inner_rest)
    if isinstance(block, Heading):
        return Indented(Span(plain(block.title), "bold"), first, rest)
    return Indented(block.line if isinstance(block, Cut) else block, first, rest)


def _inline(text: str) -> list[Span]:
    """The text of one paragraph, heading or cell, as one line."""
    return list(_spans(_PARSER.parseInline(text)[0].children or []))


def _spans(tokens: Sequence[Token]) -> Iterator[Span]:
    tones, addresses = [""], []
    for token in tokens:
        match token.type:
            case "strong_open":
                tones.append("bold")
            case "strong_close":
                tones.pop()
            case "link_open":
                tones.append("underline")
                addresses.append(_address(token))
            case "link_close":
                tones.pop()
                yield addresses.pop()
            case "image":
                yield from (Span(token.content.replace("\n", " "), "underline"), _address(token))
            case "code_inline":
                yield Span(token.content, "accent")
            case "softbreak" | "hardbreak":
                yield Span(" ", tones[-1])
            case _:
                yield Span(token.content or token.markup, tones[-1])


def _address(link: Token) -> Span:
    """Where a link or an image leads, with its title. Its words alone could claim anything."""
    parts = (link.attrGet(name) for name in ("href", "src", "title"))
    return Span(f" ({' '.join(str(part) for part in parts if part)})", "dim")


def _cells(row: SyntaxTreeNode, lines: list[str]) -> list[list[Span]]:
    """A table row's cells, with those beyond the last column, which the parser leaves out."""
    cells = [cell.children[0].content for cell in row.children]
    if row.children[0].type == "td":
        written = escapedSplit(lines[_line_range(row)[0]].lstrip(" >").removeprefix("|"))
        cells += filter(None, map(str.strip, written[len(cells) :]))
    return [_inline(cell) for cell in cells]


def _table(cells: list[list[list[Span]]], width: int) -> list[Block]:
    """A table in columns if they fit, and otherwise each row as labelled values, so that nothing is cut."""
    head, *rows = cells
    sizes = ([width_of(cell) for cell in row] for row in cells)
    widths = [max(column) for column in zip_longest(*sizes, fillvalue=0)]
    if sum(widths) + 2 * (len(widths) - 1) <= width or not rows:
        head = [[Span(plain(cell), "dim")] for cell in head]
        return [joined(map(fit, row, widths), "  ") for row in (head, *rows)]
    labels = [plain(cell) for cell in head] + ["" for _column in widths]
    return [block for row in rows for block in (*fields(*zip(labels, row, strict=False)), "")][:-1]
