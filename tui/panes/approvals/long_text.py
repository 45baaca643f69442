"""Cuts a very long text into excerpts, which a page sets out only when they are on screen.

Set out at once, ten megabytes are millions of objects. Collecting or freeing those would stop the keys.
"""

from __future__ import annotations

from collections.abc import Callable

from sofagent_tui.widgets.blocks import Block, Indented, lines_of
from sofagent_tui.widgets.page import Excerpt
from sofagent_tui.widgets.text import Span

_MOST_CHARACTERS, _MOST_LINES = 1_000_000, 20_000
_CHARACTERS_AT_ONCE, _LINES_AT_ONCE = 8000, 200
_GOES_ON = Span("↪ ", "dim")


def size_of(value: object) -> int:
    """About how many characters a call's arguments have."""
    if isinstance(value, dict):
        return size_of([*value, *value.values()])
    return sum(map(size_of, value)) if isinstance(value, list) else 4 + len(str(value))


def is_long(text: str) -> bool:
    return len(text) > _MOST_CHARACTERS or text.count("\n") > _MOST_LINES


def excerpts(text: str, set_out: Callable[[str], list[Block]]) -> list[Block]:
    """All of `text`. `set_out` is given whole lines, or the start of a line that is too long for that."""
    found: list[Block] = []
    start, within_line = 0, False
    while start <= len(text):
        ahead = text[start : start + _CHARACTERS_AT_ONCE]
        if start + len(ahead) == len(text):
            ahead += "\n"
        whole_lines = ahead.split("\n", 1 if within_line else _LINES_AT_ONCE)[:-1]
        piece = "\n".join(whole_lines) if whole_lines else ahead
        found.append(Excerpt(piece, set_out=_rest_of_line if within_line else set_out, goes_on=within_line))
        start, within_line = start + len(piece) + bool(whole_lines), not whole_lines
    return found


def _rest_of_line(text: str) -> list[Block]:
    return [Indented(lines_of(text)[0], _GOES_ON, _GOES_ON)]
