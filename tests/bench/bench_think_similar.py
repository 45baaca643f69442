"""Grouping lessons: how well on the model-labelled set, and how fast on 5,000."""

import itertools
import random
from pathlib import Path

from sofagent_tui.core.think.similar import group_texts
from tests.bench.harness import Result, first_screen_ms, medians, run_ms, scratch_world
from tests.support.think import entry

SET = Path(__file__).parent / "data" / "lessons.txt"
LESSONS = 5000


def labelled():
    """Each lesson of the set, after its label."""
    return [line.split(" ", 1) for line in SET.read_text().splitlines() if not line.startswith("#")]


def opposed(one, other):
    return one[:-1] == other[:-1] and {one[-1], other[-1]} == {"+", "-"}


def scores():
    """Pairs found, pairs in all, and the wrong groups."""
    labels, texts = zip(*labelled(), strict=True)
    pairs = list(itertools.combinations(range(len(texts)), 2))
    wanted = {
        "duplicate": {(a, b) for a, b in pairs if labels[a] == labels[b]},
        "conflict": {(a, b) for a, b in pairs if opposed(labels[a], labels[b])},
    }
    found, wrong, groups = {kind: set() for kind in wanted}, [], group_texts(texts)
    for kind, sides in groups:
        claimed = itertools.product(*sides) if kind == "conflict" else itertools.combinations(sides[0], 2)
        claimed = {tuple(sorted(pair)) for pair in claimed}
        found[kind] |= claimed & wanted[kind]
        if claimed - wanted[kind]:
            wrong.append((kind, [texts[index] for side in sides for index in side]))
    return found, wanted, wrong, groups


def many_lessons():
    """Distinct lessons, each the start of one in the set and the end of another, so that many are alike."""
    texts, chance, made = [text for _label, text in labelled()], random.Random(1), set()
    while len(made) < LESSONS:
        one, other = (text.split() if text.isascii() else text for text in chance.sample(texts, 2))
        if type(one) is type(other):
            mixed = one[: len(one) // 2 + 1] + other[len(other) // 2 :]
            made.add(mixed if isinstance(mixed, str) else " ".join(mixed))
    return sorted(made)


def run():
    found, wanted, wrong, groups = scores()
    for kind in wanted:
        yield Result(f"Think: {kind} pairs found, of {len(wanted[kind])}", len(found[kind]), "pairs")
    yield Result(f"Think: wrong groups, of {len(groups)}", len(wrong), "groups")
    with scratch_world() as world:
        world.write(".sofagent/think.md", "".join(map(entry, many_lessons())))
        empty = [*world.command, "--pane", "think", "--data", world.home / "empty"]
        start_up, grouping = medians(
            lambda: first_screen_ms(world, empty, "Lessons"),
            lambda: run_ms(world, [*world.command, "think", "similar", "--json"]),
        )
    what = f"Think: `think similar` on {LESSONS:,} lessons, the whole command"
    yield Result(what, grouping, "ms", "the panel's start-up", start_up, 2)
