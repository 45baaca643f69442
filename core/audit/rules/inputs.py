"""What a rule is given, and what it gives back."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sofagent_tui.core.audit.engine import kinds
from sofagent_tui.core.audit.engine.change import Change
from sofagent_tui.core.audit.engine.evidence import Evidence
from sofagent_tui.core.audit.engine.file import File
from sofagent_tui.core.base.problems import Severity
from sofagent_tui.core.env.git import Git
from sofagent_tui.core.sofagent.config import Settings

_SAYS_REMOVAL = (
    r"\b(?:remov|delet|drop|prun|clean|migrat|mov|replac|rewrit|revert|split|switch|retir|consolidat|simplif"
    r"|unus|rid of|no longer|instead|rm\b)|删|移除|清理|迁移|重写|替换|去掉|去除"
)
_SAYS_LITTLE = {"api", "www", "app", "com", "config", "open", "the"}


class Flag(NamedTuple):
    """A finding, before it has its rule. Its message never quotes a line, which could hold a secret."""

    level: Severity
    message: str
    file: str | None = None
    line: int | None = None
    idle: bool = False
    """It would only warn even in the project's own code, and stands in a test or in borrowed code."""


class Lacking(Exception):
    """The rule lacks its evidence. What it flagged before it said so stands."""

    def __init__(self, why: str) -> None:
        super().__init__(why)
        self.why = why


@dataclass(frozen=True)
class RuleInput:
    git: Git
    change: Change
    settings: Settings
    task: str | None
    evidence: Evidence

    @property
    def files(self) -> list[File]:
        return self.change.files

    @property
    def kept(self) -> list[File]:
        """The files that exist after the change."""
        return [file for file in self.files if file.status != "D"]

    @cached_property
    def declared(self) -> str:
        """All that was said about the change, in lower case."""
        return "\n".join([self.task or "", *(self.change.messages or ())]).lower()

    @cached_property
    def removed_lines(self) -> set[tuple[str, str]]:
        """The lines that the change takes out of a file, without their margins, each after its language."""
        return {
            (file.language, line.strip())
            for file in self.files
            if file.removed
            for line in {*file.old_lines}.difference(file.whole.lines)
        }

    @cached_property
    def says_removal(self) -> bool:
        """Whether the task or the message announces that something goes, or gives way to something else."""
        return bool(re.search(_SAYS_REMOVAL, self.declared))

    def mentions(self, name: str) -> bool:
        """Whether the task or the message has a telling word of a file's or a host's name."""
        stem = (
            name.rpartition("/")[2].lower().lstrip(".").rpartition(".")[0] or name.rpartition("/")[2].lower()
        )
        telling = (word for word in words(stem) if len(word) > 2 and word not in _SAYS_LITTLE)
        return any(word in self.declared for word in telling)


Flags = Iterator[Flag]


def flag_action(file: File, line: int, message: str, live: bool = True, grave: bool = False) -> Flag:
    """Fails where the file really does it. Tests and borrowed code only warn, unless it is `grave`."""
    excused = file.is_test_at(line) or kinds.is_borrowed(file.path)
    idle = not (live or grave) and excused
    return Flag("fail" if live and (grave or not excused) else "warn", message, file.path, line, idle)


def words(text: str) -> list[str]:
    """The words of a name or a sentence, in lower case: `cartTotal.js` has `cart`, `total` and `js`."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]++|[A-Z]+(?![a-z])|\d++|[^\W\da-zA-Z_]++", text)]
