"""Proposes what to retire so that each think.md fits the token budget."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.think import rewrite
from sofagent_tui.core.think.lessons import Lesson, ThinkFile
from sofagent_tui.core.think.memory import Memory
from sofagent_tui.core.think.splices import spliced
from sofagent_tui.core.think.wording import estimate_tokens


class Fit(NamedTuple):
    lessons: Sequence[Lesson]
    """Least confident first."""
    emptied: Sequence[ThinkFile]
    """The files that also lose their entries without a lesson, such as the records of clean runs."""
    after: dict[ThinkFile, int]
    """The tokens of each file then. One is still over the budget if its other text alone is."""

    @property
    def empty_entries(self) -> int:
        return sum(entry.teaches_nothing for file in self.emptied for entry in file.entries)

    @property
    def proposes(self) -> bool:
        return bool(self.lessons or self.emptied)

    def remarks(self, budget: int) -> list[str]:
        """What there is to say beside the list of lessons."""
        remarks: list[str] = []
        if count := self.empty_entries:
            remarks.append(
                say("{n:,} {n:entry holds|entries hold} no lesson, and {n:goes|go} first.", n=count)
            )
        if any(tokens > budget for tokens in self.after.values()):
            remarks.append(say("Retiring cannot make it fit: its text that is no lesson is over the budget."))
        elif not self.proposes:
            remarks.append(say("It fits the budget already."))
        return remarks


def fit(memory: Memory) -> Fit:
    """The least that has to go: first what teaches nothing, then the least confident lessons."""
    over = [file for file in memory.files if file.tokens > memory.budget]
    emptied = [file for file in over if any(entry.teaches_nothing for entry in file.entries)]
    weakest_first = sorted(memory.lessons, key=lambda each: (each.confidence, each.reviewed))
    going: set[str] = set()
    for file in over:
        own = [lesson.digest for lesson in weakest_first if file in lesson.files]
        going.update(own[: _how_many(file, going, own, memory.budget)])
    after = {file: _tokens_without(file, going, file in over) for file in memory.files}
    return Fit([lesson for lesson in weakest_first if lesson.digest in going], emptied, after)


def _how_many(file: ThinkFile, going: set[str], digests: Sequence[str], budget: int) -> int:
    """How many of `digests` must go too. It is 0 if even all of them would not be enough."""

    def fits(count: int) -> bool:
        return _tokens_without(file, going.union(digests[:count]), True) <= budget

    count = bisect_left(range(len(digests) + 1), True, key=fits)
    return count if count <= len(digests) else 0


def _tokens_without(file: ThinkFile, digests: set[str], empty_too: bool) -> int:
    splices, _archived = rewrite.retired(file.document, file.entries, digests, empty_too)
    return estimate_tokens(spliced(file.document.text, splices))
