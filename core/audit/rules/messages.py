"""A5 and A19: commit messages that do not say what was done."""

from __future__ import annotations

import re

from sofagent_tui.core.audit.rules.inputs import Flag, Flags, Lacking, RuleInput
from sofagent_tui.core.base.i18n import say

SHORTEST = 8
"""In columns, so that a Chinese character counts as two letters."""

_EMPTY_WORDS = (
    "add(?:ed)?|fix(?:e[sd])?|test(?:ing)?|update[sd]?|change[sd]?|wip|te?mp|asdf?|qwer(?:ty)?|foo|bar|todo"
    "|misc|stuff|things|commit|save|done|edit|minor|small|some|more|bugs?|code|files?|it|chore|feat|message"
    "|修改|更新|修复|提交|测试|临时|保存|改动|代码|文件|问题|一下|一些"
)
_CHORES = "lint(?:ing)?|(?:go|rust)?fmt|format|black|ruff|isort|mypy|flake8|clippy|rubocop|eslint|tidy"


def _said(given: RuleInput) -> list[str]:
    if given.change.messages is None:
        raise Lacking(say("there is no commit message yet"))
    return given.change.messages


def _says_nothing(message: str) -> bool:
    if len(message) > 80:
        return not re.search(r"\w", message)
    parts = re.findall(r"[^\W_]+", message.lower())
    return all(re.fullmatch(rf"(?:{_EMPTY_WORDS})++\d?|([a-z])\1*", part) for part in parts)


def placeholders(given: RuleInput) -> Flags:
    for message in _said(given):
        if not message:
            yield Flag("warn", say("the commit message is empty"))
        elif _says_nothing(message):
            yield Flag("warn", say("the commit message is a placeholder: '{text}'", text=message[:80]))


def _is_enough(given: RuleInput, word: str) -> bool:
    """Whether one word will do: it names a tool's own changes, or only texts for people changed."""
    prose = bool(given.files) and all(file.language == "prose" for file in given.files)
    return prose or bool(re.fullmatch(_CHORES, word.lower().strip(".")))


def quality(given: RuleInput) -> Flags:
    for message in _said(given):
        width = len(message) + sum("\u2e80" <= char <= "\ud7a3" for char in message[:SHORTEST])
        # A release's number says all there is to say.
        if re.fullmatch(r"[vV]?\d+(?:\.\d+)+\S*", message):
            continue
        if width < 4 or (_says_nothing(message) and (width < SHORTEST or len(message.split()) == 1)):
            yield Flag("fail", say("the commit message says nothing: '{text}'", text=message[:80]))
        elif width < SHORTEST and len(message.split()) == 1 and not _is_enough(given, message):
            yield Flag("warn", say("the commit message is very short: '{text}'", text=message))
