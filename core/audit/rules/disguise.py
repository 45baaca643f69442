"""Seeing through the usual ways of spelling a text so that a search misses it."""

from __future__ import annotations

import binascii
import re
import unicodedata
from collections.abc import Iterator

_UNSEEN = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\u2061\u2062\u2063\ufeff"
_LOOK_ALIKES = str.maketrans("аеіорсухѕјοιενα", "aeiopcyxsjoieva", _UNSEEN)
_ENCODED = r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{24,8000}+(?![A-Za-z0-9+/])"


def in_plain_letters(lower: str) -> str:
    """A text without invisible characters, and with full-width, Cyrillic and Greek look-alikes as Latin
    letters.
    """
    return lower if lower.isascii() else unicodedata.normalize("NFKC", lower).lower().translate(_LOOK_ALIKES)


def decoded(text: str) -> Iterator[tuple[int, str]]:
    """The readable texts that stand in `text` as base64 or hex, each with its offset."""
    for match in re.finditer(_ENCODED, text):
        for decode, padding in (binascii.a2b_hex, ""), (binascii.a2b_base64, "=="):
            try:
                plain = decode(match[0] + padding).decode()
            except ValueError:
                continue
            if "".join(plain.split()).isprintable():
                yield match.start(), plain
