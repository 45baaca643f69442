"""Text for a terminal that lacks our symbols. Each stand-in is as wide as what it stands for."""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable

from rich.cells import cell_len

_STAND_INS = {
    "-": "─╌╴╶−–—",
    "=": "━",
    "|": "│┊╵╷‖▎",
    "+": "╭╮╯╰┌└├┤┬┴┼✓",
    "x": "✗×",
    "*": "●•",
    "o": "○",
    ".": "·░▁▂",
    ":": "▒▃▄",
    "#": "▅▆▇█■",
    "~": "…⋯≈",
    "<": "←",
    ">": "→›↪▌▸",
    "^": "↑▲",
    "v": "↓▼",
    "Y": "¥",
    "E": "€",
    "'": "‘’",
    '"': "“”",
}
_PLAIN = {ord(symbol): plain for plain, symbols in _STAND_INS.items() for symbol in symbols}
_SMALL_FONT = re.compile(r"linux|vt\d")


def encoder(encoding: str, term: str) -> Callable[[str], bytes]:
    """A legacy Chinese encoding has many of the symbols, but draws them two cells wide."""
    codecs.register_error("cells", _question_marks)
    if codecs.lookup(encoding).name == "utf-8" and not _SMALL_FONT.match(term):
        return lambda text: text.encode(encoding, "cells")
    return lambda text: text.translate(_PLAIN).encode(encoding, "cells")


def _question_marks(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "?" * cell_len(error.object[error.start : error.end]), error.end
