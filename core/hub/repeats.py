"""Finds where else a value stands that the operator has changed, as templates repeat their thresholds."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from decimal import Decimal
from difflib import SequenceMatcher
from stat import S_ISREG
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.hub.amounts import amount_of
from sofagent_tui.core.hub.filling import text_in
from sofagent_tui.core.hub.params import PARAMS
from sofagent_tui.core.hub.tree import Tree, differing

MAX_VALUES, MAX_PLACES = 50, 20
_MOST_COMPARED, _LONGEST_LINE, _MOST_WORDS = 4_000_000, 1000, 3
_SMALL = 100
"""A whole number below this is everywhere, so it is the same value only before the same word."""
_TOKEN = re.compile(
    r"(?P<number>\d+(?:,\d{3})*(?:\.\d+)?)(?P<scale> ?[万亿千%％]|k\b)?(?![\w@]|[.-][a-z]|\.\d)"
    r"|[\w@]+(?:[./+-][\w@]+)*|[\u4e00-\u9fff]+",
    re.ASCII,
)
_NEXT_WORD = re.compile(r" ?([A-Za-z]+|[\u4e00-\u9fff]{1,2})")


class Place(NamedTuple):
    file: str
    line: int
    text: str


class Repeat(NamedTuple):
    """A value that was changed in one place, and the places that still have it."""

    old: str
    new: str
    file: str
    line: int
    places: tuple[Place, ...]
    """The first `MAX_PLACES` of them."""
    total: int

    @property
    def text(self) -> str:
        return say(
            "{file}:{line} now has {new} for {old}, which still stands on {n:,} {n:line|lines}:",
            file=self.file,
            line=self.line,
            new=self.new,
            old=self.old,
            n=self.total,
        )


class _Token(NamedTuple):
    text: str
    start: int
    number: tuple[Decimal, str] | None
    """What makes two spellings one value: `10,000` and `1万`, or `5%` and `0.05`."""


def find_repeats(before: Tree, after: Tree) -> list[Repeat]:
    """The values that differ between the two trees, and that `after` still has elsewhere."""
    if not (changed := [path for path in differing(before, after) if path in before and path in after]):
        return []
    lines = {path: _lines(after, path) for path in sorted(after) if path != PARAMS}
    changes: dict[object, tuple[_Token, str, str, int]] = {}
    typed: dict[tuple[str, int], set[object]] = {}
    for path in changed:
        for was, now, number in _changed_lines(_lines(before, path), lines.get(path, [])):
            for old, new in _changed_values(was, now):
                changes.setdefault(old.number or old.text, (old, new.text, path, number))
                typed.setdefault((path, number), set()).add(new.number or new.text)
    wanted = dict(list(changes.items())[:MAX_VALUES])
    words = [key for key in wanted if isinstance(key, str)]
    found: dict[object, list[Place]] = {key: [] for key in wanted}
    for path, texts in lines.items() if wanted else ():
        for number, line in enumerate(texts, 1):
            here: set[object] = {token.number for token in _tokens(line)} if re.search(r"\d", line) else set()
            here.update(word for word in words if word in line and _stands_alone(word, line))
            # A value that the operator has just typed is meant, even if another line has given it up.
            for key in (here & found.keys()) - typed.get((path, number), set()):
                if key not in words or wanted[key][2:] != (path, number):
                    found[key].append(Place(path, number, line.strip()[:200]))
    return [
        Repeat(old.text, new, path, number, tuple(found[key][:MAX_PLACES]), len(found[key]))
        for key, (old, new, path, number) in wanted.items()
        if found[key]
    ]


def _lines(tree: Tree, path: str) -> list[str]:
    text = text_in(tree[path]) if S_ISREG(tree[path].mode) else None
    return [line[:_LONGEST_LINE] for line in text.split("\n")] if text else []


def _stands_alone(word: str, line: str) -> bool:
    return not word.isascii() or bool(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", line, re.ASCII))


def _changed_lines(old: list[str], new: list[str]) -> Iterator[tuple[str, str, int]]:
    """Each line that was rewritten: as it was, as it is, and its number now."""
    if len(old) * len(new) > _MOST_COMPARED:
        # Matching takes quadratic time, and changing a value seldom moves a line.
        pairs = enumerate(zip(old, new, strict=True), 1) if len(old) == len(new) else ()
        yield from ((was, now, number) for number, (was, now) in pairs if was != now)
        return
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag == "replace":
            was, now = old[start:end], new[new_start:new_end]
            yield from ((was[at], now[to], new_start + to + 1) for at, to in _paired(was, now))


def _paired(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    """Which line of a rewritten block became which. Lines that differ only in their numbers are pairs."""
    was, now = ([re.sub(r"\d[\d,.]*", "0", line) for line in side] for side in (old, new))
    for tag, start, end, new_start, new_end in SequenceMatcher(None, was, now, autojunk=False).get_opcodes():
        for at in range(start, end) if tag in ("equal", "replace") else ():
            to = new_start + at - start
            if end - start != new_end - new_start:
                near = range(max(new_start, min(to, new_end) - 5), min(new_end, to + 6))
                to = max((SequenceMatcher(None, old[at], new[n]).quick_ratio(), n) for n in near)[1]
            yield at, to


def _tokens(line: str) -> list[_Token]:
    tokens = []
    for match in _TOKEN.finditer(line):
        percent = match[0].endswith(("%", "％"))
        amount = amount_of(match[0].rstrip("%％")) if match["number"] else None
        number = None
        if amount is not None and (percent or amount >= _SMALL or amount != int(amount)):
            number = amount / 100 if percent else amount, ""
        elif amount is not None and (unit := _NEXT_WORD.match(line, match.end())):
            number = amount, unit[1].lower()
        tokens.append(_Token(match[0], match.start(), number))
    return tokens


def _changed_values(was: str, now: str) -> Iterator[tuple[_Token, _Token]]:
    """Each number or name of a line that was replaced, with what replaced it. Reworded prose is none."""
    old, new = _tokens(was), _tokens(now)
    matcher = SequenceMatcher(None, [t.text for t in old], [t.text for t in new], autojunk=False)
    for tag, start, end, new_start, new_end in matcher.get_opcodes():
        if tag != "replace":
            continue
        gone, come = old[start:end], new[new_start:new_end]
        numbers = [[token for token in side if token.number] for side in (gone, come)]
        yield from ((a, b) for a, b in zip(*numbers, strict=False) if a.number != b.number)
        if not numbers[0] and max(len(gone), len(come)) <= _MOST_WORDS:
            name, new_name = _spanned(was, gone), _spanned(now, come)
            if not name.isascii():
                name, new_name = _differing_words(name, new_name)
            whole_value = re.search(rf"[:：|\[,-]\s*['\"]?{re.escape(name)}['\"]?\s*(?:$|[|\],#])", was)
            if (
                len(name) > 1
                and not name.isdigit()
                and (whole_value or not re.fullmatch("[A-Z]?[a-z ]+", name))
            ):
                yield _Token(name, 0, None), _Token(new_name, 0, None)


def _spanned(line: str, tokens: list[_Token]) -> str:
    return line[tokens[0].start : tokens[-1].start + len(tokens[-1].text)]


def _differing_words(old: str, new: str) -> tuple[str, str]:
    """Chinese has no spaces, so the value is the part of a phrase that differs, unless that is too short."""
    head = len(os.path.commonprefix([old, new]))
    tail = len(os.path.commonprefix([old[head:][::-1], new[head:][::-1]]))
    parts = old[head : len(old) - tail], new[head : len(new) - tail]
    return parts if len(parts[0]) > 1 and parts[1] else (old, new)
