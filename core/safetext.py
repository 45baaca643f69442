"""Makes outside text safe to show: whatever would be invisible, or steer the terminal, becomes an escape."""

from __future__ import annotations

import re

# `str.isprintable` passes these, yet they draw as a blank or as nothing: fillers, joiners, variation
# selectors and the empty Braille cell.
_BLANKS = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\U0001d159\U000e0100-\U000e01ef]"
)
_NAMED = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}
_IDEOGRAPHIC_SPACE = "\u3000"


def visible(text: str) -> str:
    """`text` on one line, every character of it visible. Brackets and backslashes stay as they are."""
    if _plain(text):
        return text
    return "".join(char if _plain(char) else _escape(char) for char in text)


def disguised(text: str) -> bool:
    """Whether `text` holds characters that could hide something. Line ends and tabs do not count."""
    return not _plain(text.replace("\r\n", "").replace("\n", "").replace("\t", ""))


def _plain(text: str) -> bool:
    if text.isascii():
        return text.isprintable()
    return text.replace(_IDEOGRAPHIC_SPACE, "").isprintable() and not _BLANKS.search(text)


def _escape(char: str) -> str:
    code = ord(char)
    if code < 0x100:
        return _NAMED.get(char) or f"\\x{code:02x}"
    return f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}"
