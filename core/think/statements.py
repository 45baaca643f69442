"""Reads what a lesson asks for: its terms, which of them it negates, their order in time, and its numbers.

A term is the stem of a word, or one Chinese character.
"""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from sofagent_tui.core.think import vocabulary as words

_NUMERALS = {word: pair[0] for pair in (each.split("/") for each in words.NUMERALS.split()) for word in pair}
_ROLES = {
    word.replace("_", " "): role
    for role, listed in (
        ("filler", words.FILLERS),
        ("not", words.NEGATIONS),
        ("then", words.THEN),
        ("before", words.BEFORE),
        ("after", words.AFTER),
        ("before it", words.CHINESE_BEFORE),
        ("after it", words.CHINESE_AFTER),
        ("pause", ", ; : . ! ? 。 — ( because since"),
    )
    for word in listed.split()
}
_GROUPS = [[word.replace("_", " ") for word in group.split()] for group in re.split(r"[|\n]", words.SYNONYMS)]
_CONTRASTS = frozenset(word.replace("_", " ") for word in words.CONTRASTS.split())
_LABELS = frozenset(words.LABELS.split())
_ENDING = re.compile(r"(?<=\w{3})(?:ations?|ate[sd]?|ating|ions?|ings?|ments?|ie[sd]|e[sd]|ly|(?<!s)s|[ey])$")


def _stem(word: str) -> str:
    stem = _ENDING.sub("", word)
    return stem[:-1] if len(stem) > 3 and stem[-1] == stem[-2] else stem


_SYNONYMS = {_stem(word): _stem(group[0]) for group in _GROUPS for word in group}


def _token_pattern() -> re.Pattern[str]:
    known = {*_ROLES, *words.WHOLE_WORDS.split(), *_LABELS, *re.split(r"[\s/]", words.OPPOSITES)}
    known.update(word for group in _GROUPS for word in group)
    longest_first = sorted(known, key=lambda word: (-len(word), word))
    phrases = "|".join(word for word in longest_first if " " in word)
    # Sorted by first character, so that the pattern tries few words at each place.
    endings: dict[str, list[str]] = {}
    for word in (word for word in longest_first if len(word) > 1 and not word.isascii()):
        endings.setdefault(word[0], []).append(word[1:])
    chinese = "|".join(f"{first}(?:{'|'.join(rest)})" for first, rest in endings.items())
    letter = r"[^\W_\u2e80-\u9fff]"
    return re.compile(
        rf"\d+(?:[.,:]\d+)*|(?:{phrases})\b|{letter}+(?:'t)?|(?:周|星期)[一二三四五六日天]"
        rf"|(?=[{''.join(endings)}])(?:{chinese})|[\u2e80-\u9fff]|[,;!?—(#]|[.:](?!\w)"
    )


_TOKEN = _token_pattern()


class Statement(NamedTuple):
    terms: tuple[str, ...]
    """In the order of the text."""
    bag: frozenset[str]
    words: frozenset[str]
    """All its terms, and those among them that are more than one character."""
    fillers: tuple[str, ...]
    negated: frozenset[str]
    asserted: frozenset[str]
    """The terms that no negation touches. The subject of "X must not Y" is in neither set."""
    earlier: frozenset[str]
    later: frozenset[str]
    """What is to happen first, and what then. Both are empty if the lesson gives no order."""
    values: frozenset[str]
    names: frozenset[str]
    """Numbers that name a thing, as in `step 3`."""


@lru_cache(maxsize=1 << 16)
def meaning_of(token: str) -> tuple[str, tuple[str, ...]]:
    """A word's role in a sentence, and its terms."""
    if role := _ROLES.get(token):
        return role, ()
    if token[0].isdigit() or token in _NUMERALS:
        return "number", (_NUMERALS.get(token) or token.replace(",", ""),)
    stem = _SYNONYMS.get(stem := _stem(token.replace("星期", "周")), stem)
    if stem in ("#", "、", "s"):
        return "filler", ()
    return "term", tuple(stem) if stem[0] >= "\u2e80" and stem[0] != "周" else (stem,)


def read_statement(text: str) -> Statement:
    terms: list[str] = []
    fillers: list[str] = []
    values: list[str] = []
    names: list[str] = []
    negated: set[str] = set()
    asserted: set[str] = set()
    negations: list[int] = []
    clause, previous = 0, ""
    order, spoken_of = "", slice(0)
    for token in *_TOKEN.findall(unicodedata.normalize("NFKC", text).casefold().replace("’", "'")), ".":
        role, found = meaning_of(token)
        if role == "term":
            terms += found
        elif role == "filler":
            fillers.append(token)
        elif role == "number":
            (names if previous in _LABELS else values).append(found[0])
        elif role == "not":
            negations.append(len(terms))
            if token in _CONTRASTS or (token == "not" and previous not in _ROLES):
                asserted.update(terms[clause:])
        elif role == "pause":
            # Two negations cancel out. One at the end, as in "X is forbidden", is about its whole clause.
            if len(negations) % 2:
                negated.update(terms[negations[-1] :] or terms[clause:])
            else:
                asserted.update(terms[clause:])
            if order and spoken_of.stop is None:
                spoken_of = slice(spoken_of.start, len(terms))
            clause, negations = len(terms), []
        elif not order:
            order, spoken_of = (
                role,
                slice(clause, len(terms)) if role.endswith("it") else slice(len(terms), None),
            )
        previous = token
    second = frozenset(terms[spoken_of])
    first = frozenset(terms) - second if second else second
    if order.startswith("after"):
        first, second = second, first
    return Statement(
        tuple(terms),
        frozenset(terms),
        frozenset([term for term in terms if len(term) > 1]),
        tuple(fillers),
        frozenset(negated),
        frozenset(asserted),
        first,
        second,
        frozenset(values),
        frozenset(names),
    )
