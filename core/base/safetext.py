"""Makes outside text safe to show: whatever would be invisible, or steer the terminal, becomes an escape."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby

# `str.isprintable` passes these, yet they draw as a blank or as nothing: fillers, joiners, variation
# selectors and the empty Braille cell.
_BLANKS = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\U0001d159\U000e0100-\U000e01ef]"
)
# One selector straight after a pictogram, as in sofagent's warning sign, only asks for colour. It hides
# nothing, but terminals disagree on its width, so it is left out.
_EMOJI_STYLE = re.compile("(?<=[\u2139\u2600-\u27bf\U0001f300-\U0001faff])\ufe0f")
_COLOUR = re.compile(r"\x1b(?:\[[\d;:]{0,60}[mK]|\(B)")
_NAMED = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}
_IDEOGRAPHIC_SPACE = "\u3000"


def visible(text: str) -> str:
    """`text` on one line, every character of it visible. Brackets and backslashes stay as they are."""
    return text if _plain(text) else "".join(run for run, _escaped in runs(text))


def runs(text: str) -> Iterator[tuple[str, bool]]:
    """`visible(text)` in pieces, each with whether it is made of escapes."""
    for plain, run in groupby(_EMOJI_STYLE.sub("", text), _plain):
        yield "".join(map(str if plain else _escape, run)), not plain


def uncoloured(text: str) -> str:
    """A program's output without its colour codes. Any other escape stays, for `visible` to show."""
    return _COLOUR.sub("", text) if "\x1b" in text else text


def disguised(text: str) -> bool:
    """Whether `text` holds characters that could hide something. Line ends and tabs do not count."""
    return not _plain(_EMOJI_STYLE.sub("", text).replace("\r\n", "").replace("\n", "").replace("\t", ""))


def _plain(text: str) -> bool:
    if text.isascii():
        return text.isprintable()
    return text.replace(_IDEOGRAPHIC_SPACE, "").isprintable() and not _BLANKS.search(text)


def _escape(char: str) -> str:
    code = ord(char)
    if code < 0x100:
        return _NAMED.get(char) or f"\\x{code:02x}"
    return f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}"
