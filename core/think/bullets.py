"""Finds the lessons that are written as a list, as under `# Lessons`: `- 2026-06-24: Pin the SDK`."""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

from sofagent_tui.core.base.patterns import lazy_pattern
from sofagent_tui.core.base.times import MOMENT, parse_time

_MARKER = r"(?:[-*+•－][ \t]+|[-•－](?=\d{4})|\d{1,3}(?:[.)][ \t]+|、))"
_DATE = rf"[*_`\[(（【]{{0,3}}(?P<date>{MOMENT})[*_`\])）】]{{0,3}}"
BULLET = lazy_pattern(rf"^ ?{_MARKER}", re.M)
_DATE_FIRST = lazy_pattern(
    rf"{_DATE}(?:[ \t]*(?:[:：|｜,，]|[-–—]+(?=\s|[^\x00-\x7f]))[*_]{{0,2}}|(?=\s))[ \t]*"
)
_DATE_LAST = lazy_pattern(rf"(?=[\[(（【]){_DATE}(?<=[\])）】])$")
_LIST_TITLE = lazy_pattern(
    r"(?i)\W*(?:(?:\w+ )?(?:lessons?|learnings)(?: learne?[dt])?|(?:经验与?教训|教训|经验)\w{0,2})\W*"
)
_MAY_HOLD = lazy_pattern(
    rf"\n(?!- #|\n|## \d)(?: ?{_MARKER}(?:.{{0,3}}\d{{4}}|.*[\[(（【]\d{{4}}.{{4,20}}[\])）】] *$)"
    r"|#+ .{0,20}(?i:lesson|learnings|教训|经验).{0,12}$)",
    re.M,
)


class Bullet(NamedTuple):
    """One item of a list, with the lines that go on below it."""

    start: int
    end: int
    words: tuple[int, int]
    """Where what it says starts and ends, without the marker and the date."""
    date: str

    @property
    def time(self) -> float | None:
        return parse_time(unicodedata.normalize("NFKC", self.date)) if self.date else None


def may_hold_list(text: str) -> bool:
    """A quick test that spares a file in sofagent's own forms all the rest."""
    return bool(_MAY_HOLD.search("\n" + text))


def names_lessons(title: str) -> bool:
    """Whether a heading says that what follows is a list of lessons."""
    return bool(_LIST_TITLE.fullmatch(title))


def find_bullets(text: str, start: int, limit: int) -> list[Bullet]:
    """The outermost items between two places, outside code fences."""
    spans: list[list[int]] = []
    position, fenced, joined = start, False, False
    for line in text[start:limit].split("\n"):
        end = min(position + len(line) + 1, limit)
        if line.startswith(("```", "~~~")):
            fenced = not fenced
        if not fenced and BULLET.match(line):
            spans.append([position, end])
            joined = True
        elif spans and line.strip():
            goes_on = position == spans[-1][1] and not line.startswith(
                ("```", "~~~", "#", ">", "<!--", "---")
            )
            if joined := joined and (goes_on or line.startswith(("  ", "\t"))):
                spans[-1][1] = end
        position = end
    return [_bullet(text, first, end) for first, end in spans]


def _bullet(text: str, start: int, end: int) -> Bullet:
    marker = BULLET.match(text, start)
    assert marker
    first, last = marker.end(), start + len(text[start:end].rstrip())
    if dated := _DATE_FIRST.match(text, first, end):
        first = dated.end()
    elif dated := _DATE_LAST.search(text, max(first, last - 40), last):
        last = start + len(text[start : dated.start()].rstrip())
    first += len(text[first:last]) - len(text[first:last].lstrip())
    return Bullet(start, end, (first, max(first, last)), dated["date"] if dated else "")
