"""A directed graph drawn downwards, as git draws its history: lanes on the left, and text beside them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.widgets.blocks import Block, Cut, Indented
from sofagent_tui.widgets.text import Line, Span, fit, width_of

_UP, _DOWN, _LEFT, _RIGHT = 1, 2, 4, 8
_JOINTS = " ╵╷│╴╯╮┤╶╰╭├─┴┬┼"
"""By the sum of the directions in which a line leaves the cell."""
MAX_LANES = 12

Lanes = list[str | None]
"""The node that each lane leads to."""


class Vertex(NamedTuple):
    key: str
    title: Line
    details: Sequence[tuple[str, Line]] = ()
    leads_to: Sequence[str] = ()


def graph_blocks(vertices: Sequence[Vertex]) -> list[Block]:
    """A link that no lane can show is told in words: one that goes back, leads nowhere, or finds no room."""
    ordered, known = _in_order(vertices), {vertex.key for vertex in vertices}
    ahead, lanes = set(known), Lanes()
    steps = []
    for vertex in ordered:
        ahead.discard(vertex.key)
        lane, ends = _lane_for(lanes, vertex.key), list(dict.fromkeys(vertex.leads_to))
        above, lanes[lane] = list(lanes), None
        room = MAX_LANES - sum(key is not None for key in lanes)
        fresh = [end for end in ends if end in ahead and end not in lanes][: max(0, room)]
        if fresh:
            lanes[lane] = fresh[0]
        joined = {_lane_for(lanes, end) for end in ends if end in fresh or end in lanes}
        words = [_in_words(end, known, ahead) for end in ends if end not in lanes]
        steps.append((vertex, words, lane, above, list(lanes), joined))
    width = 2 * len(lanes)
    blocks: list[Block] = []
    for vertex, words, lane, above, below, joined in steps:
        passing = {n for n, key in enumerate(above) if key is not None and n != lane}
        beside = _margin(passing | ({lane} if joined else set()), width)
        dot = [*_margin(passing, width)]
        dot[lane] = Span("● ", "accent")
        blocks.append(Indented(vertex.title, dot, beside))
        margin = max((width_of(label) for label, _value in (*vertex.details, *words)), default=0) + 2
        for label, value in (*vertex.details, *words):
            blocks.append(Indented(value, [*beside, *fit(Span(label, "dim"), margin)], beside))
        blocks.append(Cut(Span(_junction(lane, passing, joined, len(below)), "dim")))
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


def _lane_for(lanes: Lanes, key: str) -> int:
    if key not in lanes:
        if None not in lanes:
            lanes.append(None)
        lanes[lanes.index(None)] = key
    return lanes.index(key)


def _margin(lanes: set[int], width: int) -> list[Span]:
    return [Span("│ " if lane in lanes else "  ", "dim") for lane in range(width // 2)]


def _junction(lane: int, passing: set[int], joined: set[int], count: int) -> str:
    """The row below a node. A lane that is only crossed stays a plain upright line."""
    low, high = min({lane, *joined}), max({lane, *joined})
    cells = []
    for n in range(count):
        ways = (_UP if n in passing or (n == lane and joined) else 0) + (
            _DOWN if n in passing | joined else 0
        )
        if n == lane or n in joined or n not in passing:
            ways += (_LEFT if low < n <= high else 0) + (_RIGHT if low <= n < high else 0)
        cells.append(_JOINTS[ways] + ("─" if low <= n < high else " "))
    return "".join(cells).rstrip()
