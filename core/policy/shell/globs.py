"""Brace expansion and file-name patterns, within limits."""

from __future__ import annotations

import os
import re
from collections.abc import Callable

MAX_WORDS = 2000
_MAX_ENTRIES = 50_000


class TooComplex(Exception):
    """The line is beyond what is worked out while an agent waits."""


def braces(word: str) -> list[str]:
    starts = [at for at, char in enumerate(word) if char == "{"]
    if len(starts) > 50:
        raise TooComplex
    for start in starts:
        if found := _choices(word, start):
            choices, end = found
            heads, tails = [each for choice in choices for each in braces(choice)], braces(word[end + 1 :])
            if len(heads) * len(tails) > MAX_WORDS:
                raise TooComplex
            return [word[:start] + head + tail for head in heads for tail in tails]
    return [word]


def _choices(word: str, start: int) -> tuple[list[str], int] | None:
    """The choices of the brace that opens at `start`, and where it closes."""
    depth, cuts = 0, [start]
    for at in range(start, len(word)):
        depth += (word[at] == "{") - (word[at] == "}")
        if word[at] == "," and depth == 1:
            cuts.append(at)
        elif depth == 0:
            choices = [word[a + 1 : b] for a, b in zip(cuts, [*cuts[1:], at], strict=True)]
            if len(choices) > 1:
                return choices, at
            if ".." in choices[0]:
                return _sequence(choices[0]), at
            # In `{a},b}` bash looks further for a brace that closes a list.
            if "," in word[at:] and word[at:].count("}") > word[at:].count("{") + 1:
                raise TooComplex
            break
    return None


def _sequence(text: str) -> list[str]:
    if not (ends := re.fullmatch(r"(0|[1-9][0-9]{0,2})\.\.([1-9][0-9]{0,2})", text)) or int(ends[1]) > int(
        ends[2]
    ):
        raise TooComplex
    return [str(number) for number in range(int(ends[1]), int(ends[2]) + 1)]


def matches(pattern: str, folder: str, literal: Callable[[str], str]) -> list[str]:
    """The paths that a word stands for, if it is a pattern. `literal` gives the text of its quoted pieces."""
    if not _is_pattern(pattern):
        return []
    paths, seen = [""], 0
    for position, name in enumerate(names := pattern.split("/")):
        slash = "/" if position < len(names) - 1 else ""
        if not _is_pattern(name):
            paths = [path + literal(name) + slash for path in paths]
            continue
        regex, dotted, waiting = _regex(name, literal), literal(name).startswith("."), paths
        # To zsh `**/` is any depth, and to bash one level. The first takes in the second.
        deep = name == "**" and bool(slash)
        paths = list(waiting) if deep else []
        while waiting:
            path = waiting.pop()
            try:
                entries = os.listdir(os.path.join(folder, path))
            except OSError:
                continue
            # Before version 5.2, bash lets `.*` match `..`.
            for entry in [*entries, ".."]:
                if (dotted or entry[0] != ".") and regex.fullmatch(entry):
                    whole = os.path.join(folder, path, entry)
                    if not slash or os.path.isdir(whole):
                        paths.append(path + entry + slash)
                        waiting += [paths[-1]] if deep and not os.path.islink(whole) else []
            if (seen := seen + len(entries)) > _MAX_ENTRIES or len(paths) > MAX_WORDS:
                raise TooComplex
    return sorted(path for path in paths if os.path.lexists(os.path.join(folder, path)))


def _is_pattern(text: str) -> bool:
    return "*" in text or "?" in text or "]" in text.partition("[")[2]


def _regex(name: str, literal: Callable[[str], str]) -> re.Pattern[str]:
    if name.count("*") > 6 or len(name) > 300:
        raise TooComplex
    pieces = []
    for piece in re.findall(r"\[[!^]?+.[^]]*\]|\*+|.", name, re.DOTALL):
        if len(piece) > 1 and piece[0] == "[":
            # What a class such as `[[:alpha:]]` holds depends on the locale.
            if "[" in piece[1:]:
                raise TooComplex
            negated = piece[1] in "!^"
            members = "".join(c if c == "-" else re.escape(literal(c)) for c in piece[1 + negated : -1])
            pieces.append(f"[^{members}]" if negated else f"[{members}]")
        else:
            pieces.append({"*": ".*", "?": "."}.get(piece[0]) or re.escape(literal(piece)))
    if "--" in name:
        pieces = [".*" if piece.startswith("[") else piece for piece in pieces]
    try:
        return re.compile("".join(pieces), re.DOTALL)
    except re.error:
        raise TooComplex from None
