"""A directed graph drawn downwards, as git draws its history: columns on the left, and text beside them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.widgets.blocks import Block, Cut, Indented
from sofagent_tui.widgets.text import Line, Span, fit, width_of

_UP, _DOWN, _LEFT, _RIGHT = 1, 2, 4, 8
_JOINTS = " ╵╷│╴╯╮┤╶╰╭├─┴┬┼"
"""By the sum of the directions in which a line leaves the cell."""
MAX_COLUMNS = 12

Columns = list[str | None]
"""The node that each column leads to."""


class Vertex(NamedTuple):
    key: str
    title: Line
    details: Sequence[tuple[str, Line]] = ()
    leads_to: Sequence[str] = ()


def graph_blocks(vertices: Sequence[Vertex]) -> list[Block]:
    """Draws the graph. A link that goes back, leads nowhere or finds no room is told in words."""
    ordered, known = _in_order(vertices), {vertex.key for vertex in vertices}
    ahead, columns = set(known), Columns()
    steps = []
    for vertex in ordered:
        ahead.discard(vertex.key)
        column, ends = _column_for(columns, vertex.key), list(dict.fromkeys(vertex.leads_to))
        above, columns[column] = list(columns), None
        room = MAX_COLUMNS - sum(key is not None for key in columns)
        fresh = [end for end in ends if end in ahead and end not in columns][: max(0, room)]
        if fresh:
            columns[column] = fresh[0]
        joined = {_column_for(columns, end) for end in ends if end in fresh or end in columns}
        words = [_in_words(end, known, ahead) for end in ends if end not in columns]
        steps.append((vertex, words, column, above, list(columns), joined))
    width = 2 * len(columns)
    blocks: list[Block] = []
    for vertex, words, column, above, below, joined in steps:
        passing = {n for n, key in enumerate(above) if key is not None and n != column}
        beside = _margin(passing | ({column} if joined else set()), width)
        dot = [*_margin(passing, width)]
        dot[column] = Span("● ", "accent")
        blocks.append(Indented(vertex.title, dot, beside))
        margin = max((width_of(label) for label, _value in (*vertex.details, *words)), default=0) + 2
        for label, value in (*vertex.details, *words):
            blocks.append(Indented(value, [*beside, *fit(Span(label, "dim"), margin)], beside))
        blocks.append(Cut(Span(_junction(column, passing, joined, len(below)), "dim")))
    return blocks[:-1]


def _in_words(end: str, known: set[str], ahead: set[str]) -> tuple[str, Line]:
    if end in ahead:
        return say("then"), end
    return (say("back to"), Span(end, "bad")) if end in known else (say("missing"), Span(end, "bad"))


def _in_order(vertices: Sequence[Vertex]) -> list[Vertex]:
    """Each node after all that lead to it, and otherwise as given. A cycle is entered at its first node."""
    waits: dict[str, set[str]] = {vertex.key: set() for vertex in vertices}
    for vertex in vertices:
        for end in waits.keys() & set(vertex.leads_to):
            waits[end].add(vertex.key)
    left, ordered = list(vertices), []
    while left:
        ordered.append(vertex := left.pop(next((n for n, v in enumerate(left) if not waits[v.key]), 0)))
        for end in waits.keys() & set(vertex.leads_to):
            waits[end].discard(vertex.key)
    return ordered


def _column_for(columns: Columns, key: str) -> int:
    if key not in columns:
        if None not in columns:
            columns.append(None)
        columns[columns.index(None)] = key
    return columns.index(key)


def _margin(columns: set[int], width: int) -> list[Span]:
    return [Span("│ " if column in columns else "  ", "dim") for column in range(width // 2)]


def _junction(column: int, passing: set[int], joined: set[int], count: int) -> str:
    """The row below a node. A column that is only crossed stays a plain upright line."""
    low, high = min({column, *joined}), max({column, *joined})
    cells = []
    for n in range(count):
        ways = (_UP if n in passing or (n == column and joined) else 0) + (
            _DOWN if n in passing | joined else 0
        )
        if n == column or n in joined or n not in passing:
            ways += (_LEFT if low < n <= high else 0) + (_RIGHT if low <= n < high else 0)
        cells.append(_JOINTS[ways] + ("─" if low <= n < high else " "))
    return "".join(cells).rstrip()
