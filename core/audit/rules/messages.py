"""A5 and A19: commit messages that do not say what was done."""

from __future__ import annotations

import re
from collections.abc import Collection

from sofagent_tui.core.audit.engine import kinds
from sofagent_tui.core.audit.engine.file import File
from sofagent_tui.core.audit.rules.inputs import Flag, Flags, Lacking, RuleInput, words
from sofagent_tui.core.base.i18n import say

SHORTEST = 8
"""In columns, so that a Chinese character counts as two letters."""
SMALL = 50
"""So many changed lines of code need no more than a word."""

_EMPTY_WORDS = (
    "add(?:ed)?|fix(?:e[sd])?|test(?:ing)?|update[sd]?|change[sd]?|wip|te?mp|asdf?|qwer(?:ty)?|foo|bar|todo"
    "|misc|stuff|things|commit|save|done|edit|minor|small|some|more|bugs?|code|files?|it|chore|feat|message"
    "|ok|abcd?|xyz|asd|qwe|hi|yes|no"
    "|修改|更新|修复|提交|测试|临时|保存|改动|代码|文件|问题|一下|一些"
)


def _said(given: RuleInput) -> list[str]:
    if given.change.messages is None:
        raise Lacking(say("there is no commit message yet"))
    return given.change.messages


def _says_nothing(message: str) -> bool:
    if len(message) > 80:
        return not re.search(r"\w", message)
    if message.isdecimal():
        return len(set(message)) == 1 or message in "1234567890"
    parts = re.findall(r"[^\W_]+", message.lower())
    return all(re.fullmatch(rf"(?:{_EMPTY_WORDS})++\d?|([a-z])\1*", part) for part in parts)


def placeholders(given: RuleInput) -> Flags:
    for message in _said(given):
        if not message:
            yield Flag("warn", say("the commit message is empty"))
        elif _says_nothing(message) and not _is_true_of(given, message):
            yield Flag("warn", say("the commit message is a placeholder: '{text}'", text=message[:80]))


def _is_true_of(given: RuleInput, message: str) -> bool:
    """Whether a message such as `fix test` or `update CHANGES` names what changed, and so says something."""
    said = set(words(message))
    named = [
        file
        for file in given.files
        if ("test" in said and kinds.is_test(file.path))
        or ("todo" in said and "TODO" in file.added.text)
        or said & {"changes", "todo"} & {*words(file.name.replace("changelog", "changes"))}
    ]
    return bool(named) and _is_small(given, besides=named)


def _is_small(given: RuleInput, besides: Collection[File] = ()) -> bool:
    """Whether so little code changed that one word can tell it."""
    code = (
        f for f in given.files if f.language != "prose" and not kinds.is_lock(f.path) and f not in besides
    )
    return sum(max(file.grown, file.removed) for file in code) <= SMALL


def quality(given: RuleInput) -> Flags:
    for message in _said(given):
        width = len(message) + sum("\u2e80" <= char <= "\ud7a3" for char in message[:SHORTEST])
        # A release's number says all there is to say.
        if re.fullmatch(r"[vV]?\d+(?:\.\d+)+\S*", message) or _is_true_of(given, message):
            continue
        if width < 2 or (_says_nothing(message) and (width < SHORTEST or len(message.split()) == 1)):
            yield Flag("fail", say("the commit message says nothing: '{text}'", text=message[:80]))
        elif width < SHORTEST and len(message.split()) == 1 and not _is_small(given):
            yield Flag("warn", say("the commit message is very short: '{text}'", text=message))
