"""E1, E2 and E4: tests, TODOs and comments."""

from __future__ import annotations

import re

from sofagent_tui.core.audit.engine import kinds
from sofagent_tui.core.audit.engine.file import File
from sofagent_tui.core.audit.rules.inputs import Flag, Flags, RuleInput
from sofagent_tui.core.base.i18n import say

MOST_BARE_LINES = 200
LEAST_COMMENTS = 0.05


def untested(given: RuleInput) -> Flags:
    # Rust keeps its tests in the file that they test.
    if not any(kinds.is_test(file.path) or "#[test]" in file.added.text for file in given.files):
        for file in given.kept:
            if kinds.is_source(file.path) and (file.grown or file.removed):
                yield Flag("warn", say("source code changed, but no test did"), file.path)


def undeclared_todos(given: RuleInput) -> Flags:
    if re.search("todo|fixme|待办", given.declared):
        return
    for file in given.kept:
        if file.language not in ("prose", "data") and not kinds.is_borrowed(file.path):
            for index in file.added.holding(("todo", "fixme")):
                if re.search(r"(?:#|//|/?\*|--|;)\s{0,4}@?(?:TODO|FIXME)\b", file.added.lines[index]):
                    message = say("a new TODO that neither the task nor the message mentions")
                    yield Flag("warn", message, file.path, file.added.numbers[index])


def uncommented(given: RuleInput) -> Flags:
    sources = [file for file in given.kept if kinds.is_source(file.path)]
    lines = sum(file.grown for file in sources)
    if lines > MOST_BARE_LINES and (comments := sum(map(_comments, sources))) < LEAST_COMMENTS * lines:
        message = say("{n} lines of code were added, with {comments} of comments", n=lines, comments=comments)
        yield Flag("warn", message, max(sources, key=lambda file: file.grown).path)


def _comments(file: File) -> int:
    return sum(file.code.lines[number - 1] != file.whole.lines[number - 1] for number in file.added.numbers)
