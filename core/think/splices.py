"""Changes to a text, and how to take them back after others have changed it too."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from sofagent_tui.core.base.personal import find_private

_CONTEXT = 120
_BLANK = "\0"


class Splice(NamedTuple):
    """Puts `new` in the place of `old`. A list of them is in the text's order, and they do not overlap."""

    at: int
    old: str
    new: str
    before: str = ""
    after: str = ""
    """What stands around the gap that a removal leaves, by which it is found again. Secrets are blanked."""


def spliced(text: str, splices: Sequence[Splice]) -> str:
    pieces, done = [], 0
    for splice in splices:
        pieces += [text[done : splice.at], splice.new]
        done = splice.at + len(splice.old)
    return "".join(pieces) + text[done:]


def with_context(text: str, splices: Sequence[Splice]) -> list[Splice]:
    """The splices, each removal with the text that surrounds its gap."""
    result, shift, anchored = spliced(text, splices), 0, []
    if not all(splice.new for splice in splices):
        result = _blanked(result)
    for splice in splices:
        at = splice.at + shift
        shift += len(splice.new) - len(splice.old)
        before = "" if splice.new else result[max(0, at - _CONTEXT) : at]
        after = "" if splice.new else result[at : at + _CONTEXT]
        anchored.append(splice._replace(before=before, after=after))
    return anchored


def reversed_splices(text: str, splices: Sequence[Splice], line_end: str) -> list[Splice] | None:
    """What takes `splices` back out of `text`, or None if something that they wrote is no longer there."""
    undoing: list[Splice] = []
    shift = floor = 0
    blanked = _blanked(text) if any(_BLANK in each.before + each.after for each in splices) else text
    for splice in splices:
        expected = splice.at + shift
        at = (
            _nearest(text, splice.new, expected, floor)
            if splice.new
            else _gap(blanked, splice, expected, floor)
        )
        if at is None:
            return None
        old, floor = splice.old, at + len(splice.new)
        # What was once at the end of the file may since have got a neighbour, and must not run into it.
        if not splice.new and at and text[at - 1] not in "\r\n":
            old = line_end + old
        if text[floor : floor + 1] not in "\r\n" and (old[-1:] or text[at - 1 : at]) not in "\r\n":
            old += line_end
        undoing.append(Splice(at, splice.new, old))
        shift = floor - splice.at - len(splice.old)
    return undoing


def _blanked(text: str) -> str:
    """A text of the same length without its secrets, so that the undo history holds none of a neighbour's."""
    pieces, done = [], 0
    for secret in find_private(text):
        start, end = max(done, secret.start), max(done, secret.end)
        pieces += [text[done:start], _BLANK * (end - start)]
        done = end
    return "".join(pieces) + text[done:]


def _gap(text: str, splice: Splice, expected: int, floor: int) -> int:
    """Where the gap that a removal left is now."""
    if expected >= floor and expected <= len(text) and text.endswith(splice.before, 0, expected):
        return expected
    if splice.after and (at := _nearest(text, splice.after, expected, floor)) is not None:
        return at
    reach = len(splice.before)
    at = _nearest(text, splice.before, expected - reach, max(0, floor - reach))
    return len(text) if at is None else at + reach


def _nearest(text: str, part: str, expected: int, floor: int) -> int | None:
    """The position of `part` that is nearest to `expected`, and not before `floor`."""
    expected = max(expected, floor)
    if text.startswith(part, expected):
        return expected
    found = text.find(part, expected), text.rfind(part, floor, expected + len(part))
    return min((at for at in found if at >= 0), key=lambda at: abs(at - expected), default=None)
