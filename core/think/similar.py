"""Finds the lessons to look at together: those that say nearly the same, and those that are opposed.

Comparing every pair would take quadratic time. So each lesson is filed under its rarest terms, rapidfuzz
picks the closest among those filed with it, and only these are compared in full.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from itertools import chain
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Indel

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.think.comparing import Relation, relation
from sofagent_tui.core.think.lessons import Lesson
from sofagent_tui.core.think.memory import collector_paused
from sofagent_tui.core.think.statements import Statement, read_statement

LONGEST = 2000
"""A lesson of more characters is not compared."""
_ROUGHLY_ALIKE = 0.5
_MOST_KEYS, _MOST_UNDER_A_KEY, _MOST_COMPARED = 5, 30, 4
_LONGEST_DISPUTE = 4
"""More lessons than this that differ only in a number are a series, and no disagreement."""


class Group(NamedTuple):
    kind: Relation
    sides: tuple[tuple[Lesson, ...], ...]
    """One side for duplicates, and two for a conflict. Each has its most confident lesson first."""

    @property
    def name(self) -> str:
        return say("opposed") if self.kind == "conflict" else say("alike")

    @property
    def lessons(self) -> list[Lesson]:
        return [lesson for side in self.sides for lesson in side]


@collector_paused()
def similar(lessons: Sequence[Lesson], apart: Set[tuple[str, str]]) -> list[Group]:
    """The conflicts, and then the duplicates. A lesson is in at most one group of duplicates.

    `apart` are pairs of digests, the lesser first, that are never grouped.
    """
    lessons = [lesson for lesson in lessons if len(lesson.text) <= LONGEST]
    lessons.sort(key=lambda lesson: (-lesson.confidence, not lesson.reviewed, -(lesson.last_seen or 0)))
    places = {lesson.digest: index for index, lesson in enumerate(lessons)}
    separate = {(places[a], places[b]) for a, b in apart if a in places and b in places}
    return [
        Group(kind, tuple(tuple(lessons[index] for index in side) for side in sides))
        for kind, sides in group_texts([lesson.text for lesson in lessons], separate)
    ]


def opponents(lessons: Sequence[Lesson], apart: Set[tuple[str, str]]) -> defaultdict[str, set[str]]:
    """The ids of the lessons that each one is opposed to, by its id."""
    found = defaultdict[str, set[str]](set)
    for sides in (group.sides for group in similar(lessons, apart) if group.kind == "conflict"):
        for side, other in sides, sides[::-1]:
            for lesson in side:
                found[lesson.id].update(each.id for each in other)
    return found


def group_texts(
    texts: Sequence[str], apart: Set[tuple[int, int]] = frozenset()
) -> list[tuple[Relation, list[list[int]]]]:
    """As `similar`, with positions in `texts` for lessons."""
    statements = [read_statement(text) for text in texts]
    clusters = [[index] for index in range(len(texts))]
    opposed = []
    for _closeness, one, other in sorted(_close_pairs(statements), reverse=True):
        if clusters[one] is clusters[other] or (apart and _any_apart(clusters[one], clusters[other], apart)):
            continue
        found = relation(statements[one], statements[other])
        if found == "conflict":
            opposed.append((one, other))
        elif found and _may_join(statements, clusters[one], clusters[other]):
            small, large = sorted((clusters[one], clusters[other]), key=len)
            large += small
            for index in small:
                clusters[index] = large
    distinct = {id(cluster): cluster for cluster in clusters}.values()
    for cluster in distinct:
        cluster.sort()
    disputes = {tuple(sorted((clusters[one][0], clusters[other][0]))) for one, other in opposed}
    groups: list[tuple[Relation, list[list[int]]]] = [
        ("conflict", [clusters[one], clusters[other]]) for one, other in sorted(disputes) if one != other
    ]
    return groups + [("duplicate", [cluster]) for cluster in distinct if len(cluster) > 1]


def _any_apart(one: list[int], other: list[int], apart: Set[tuple[int, int]]) -> bool:
    return any((a, b) in apart or (b, a) in apart for a in one for b in other)


def _may_join(statements: Sequence[Statement], one: list[int], other: list[int]) -> bool:
    """Whether two clusters are alike as wholes. Otherwise a chain of small steps would join anything."""
    if len(one) == len(other) == 1:
        return True
    found = [relation(statements[a], statements[b]) for a in one[:3] for b in other[:3]]
    return "conflict" not in found and 2 * found.count("duplicate") >= len(found)


def _close_pairs(statements: Sequence[Statement]) -> Iterator[tuple[float, int, int]]:
    """The pairs that share enough terms to be worth comparing, each with how close it is."""
    bags = [statement.bag for statement in statements]
    counts = Counter(chain.from_iterable(bags))
    # Each term becomes one character, rarest first. Two such strings have in common what the lessons have.
    codes = {
        term: chr(0x10000 + n % 0xF0000)
        for n, term in enumerate(sorted(sorted(counts), key=counts.__getitem__))
    }
    unique = chr(0x10000 + sum(count == 1 for count in counts.values()) % 0xF0000)
    spelt = ["".join(sorted(map(codes.__getitem__, bag))) for bag in bags]
    numbers: dict[str, set[object]] = {}
    for text, statement in zip(spelt, statements, strict=True):
        numbers.setdefault(text, set()).add((statement.values, statement.names))
    filed: dict[object, list[int]] = {}
    # In this order, the lessons that were last filed under a key are the most alike.
    for index in sorted(range(len(spelt)), key=lambda index: spelt[index][::-1]):
        text, statement = spelt[index], statements[index]
        keys: Sequence[object] = [code for code in text if code >= unique][:_MOST_KEYS]
        if len(numbers[text]) > _LONGEST_DISPUTE:
            keys = [(text, statement.values, statement.names)]
        near: set[int] = set()
        for key in keys:
            under = filed.setdefault(key, [])
            near.update(under[-_MOST_UNDER_A_KEY:])
            under.append(index)
        if near:
            others = list(near)
            for _text, closeness, at in process.extract(
                text,
                [spelt[other] for other in others],
                scorer=Indel.normalized_similarity,
                score_cutoff=_ROUGHLY_ALIKE,
                limit=_MOST_COMPARED,
            ):
                yield closeness, index, others[at]
