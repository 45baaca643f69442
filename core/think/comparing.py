"""Whether two lessons say the same, say the opposite, or are about different things."""

from __future__ import annotations

from collections.abc import Set
from typing import Literal

from rapidfuzz.distance import Indel

from sofagent_tui.core.think.statements import Statement, meaning_of
from sofagent_tui.core.think.vocabulary import OPPOSITES

Relation = Literal["duplicate", "conflict"]

_LEAST_SHARED = 0.64
"""The share of their terms that two lessons must have in common."""
_LEAST_IF_BOTH_ADD = 0.7
_LEAST_FOR_CONFLICT = 0.8
"""Where each has words of its own, a negation more often marks another case than a contradiction."""
_SAME_SPELLING = 0.85

_PAIRS = [[frozenset(meaning_of(word)[1]) for word in pair.split("/")] for pair in OPPOSITES.split()]
_OPPOSITES = {(a - b, b - a) for one, other in _PAIRS for a, b in ((one, other), (other, one))}


def relation(one: Statement, other: Statement) -> Relation | None:
    """How two lessons stand to each other. None if they are about different things."""
    if one.names and other.names and one.names != other.names:
        return None
    shared, mine, theirs = one.bag & other.bag, one.bag - other.bag, other.bag - one.bag
    # A word says as much as two Chinese characters.
    common, opposites = len(shared) + len(shared & one.words), (mine, theirs) in _OPPOSITES
    if opposites:
        mine, theirs, common = frozenset(), frozenset(), common + 2
    elif one.words and (spelt_alike := _spelt_alike(mine, theirs)):
        mine, theirs, common = mine - spelt_alike, theirs - spelt_alike, common + len(spelt_alike)
    own = len(mine) + len(mine & one.words) + len(theirs) + len(theirs & other.words)
    if not shared or (common < 4 and own) or (share := 2 * common / (2 * common + own)) < _LEAST_SHARED:
        return None
    if mine and theirs and (share < _LEAST_IF_BOTH_ADD or _same_frame(one, other, shared)):
        return None
    opposed = opposites ^ _negation_differs(one, other, shared) ^ _order_differs(one, other, shared)
    if opposed and mine and theirs and share < _LEAST_FOR_CONFLICT:
        return None
    if one.values - other.values and other.values - one.values:
        # "Retry 3 times" and "never retry 5 times" can both hold.
        return None if opposed or (mine and theirs) else "conflict"
    return "conflict" if opposed else "duplicate"


def _negation_differs(one: Statement, other: Statement, shared: Set[str]) -> bool:
    mine, theirs = one.negated & shared, other.negated & shared
    if mine and theirs:
        return bool((mine - theirs) & other.asserted and (theirs - mine) & one.asserted)
    return bool(mine or theirs)


def _order_differs(one: Statement, other: Statement, shared: Set[str]) -> bool:
    kept = (one.earlier & other.earlier) | (one.later & other.later)
    turned = (one.earlier & other.later, one.later & other.earlier)
    return all(turned) and len(turned[0] | turned[1]) > len(kept & shared)


def _spelt_alike(mine: Set[str], theirs: Set[str]) -> set[str]:
    """The words that the other lesson has too, but for a typo or an ending."""
    pairs = [(a, b) for a in mine if len(a) > 4 for b in theirs if a[0] == b[0]]
    return {word for pair in pairs if Indel.normalized_similarity(*pair) >= _SAME_SPELLING for word in pair}


def _same_frame(one: Statement, other: Statement, shared: Set[str]) -> bool:
    """Whether they are one sentence with a word exchanged, as in "restart the API" and "restart the cache".

    Somebody who says a thing again in other words also changes the small words, or the order.
    """
    return one.fillers == other.fillers and [term for term in one.terms if term in shared] == [
        term for term in other.terms if term in shared
    ]
