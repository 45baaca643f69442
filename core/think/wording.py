"""A lesson's words: its tags, when two wordings are one lesson, and what they cost in tokens."""

from __future__ import annotations

import hashlib
import re
import unicodedata

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.patterns import lazy_pattern
from sofagent_tui.core.base.problems import UserError

SELF_ASSESSED, VERIFIED, CONFIRMED, SUPERSEDED = "LLM自评", "已验证", "用户确认", "已失效"
SEPARATOR = "；"
LONGEST = 10_000
"""sofagent's own limit on a lesson, in characters."""

TAG = lazy_pattern(
    r"[\[［【] ?((?i:LLM|ＬＬＭ) ?自评|已验证|用户确认|已失效|待人类审计)"
    r"(?: ?[:：][^\]］】\n]{0,40})? ?[\]］】]"
)
# Only Chinese ones, such as #超时: `#define` and `#pragma` are words of the lesson.
_FAILURE_TAG = lazy_pattern(r"(?<![A-Za-z0-9])#(?:[\u4e00-\u9fff]{1,8}(?![\u4e00-\u9fff])|bad\b)")
_END_PUNCTUATION = ".,;:!?。、"
_CLEAN_RUN = "本次改动符合规范,无异常"
NO_TAGS: frozenset[str] = frozenset()


def tags_in(text: str) -> frozenset[str]:
    names = TAG.findall(text)
    return frozenset(SELF_ASSESSED if "自评" in name else name for name in names) if names else NO_TAGS


def bare(text: str) -> str:
    """`text` on one line, without its tags in brackets."""
    if TAG.search(text):
        text = re.sub(rf"[ \t]?{TAG.pattern}", "", text)
    return " ".join(text.split())


def digest_of(text: str) -> str:
    """The hash that identifies a lesson.

    The same for all wordings of one lesson, and empty for what is no lesson. `text` is bare.
    """
    key = unicodedata.normalize("NFKC", text).casefold()
    if "#" in key:
        key = _FAILURE_TAG.sub("", key)
    key = "".join(key.split()).rstrip(_END_PUNCTUATION)
    return "" if key in ("", _CLEAN_RUN) else hashlib.sha256(key.encode()).hexdigest()


def id_of(digest: str) -> str:
    return digest[:10]


def as_clause(text: str) -> str:
    """`text` as it can stand in a `#教训` line and still be one lesson."""
    return " ".join(text.replace(SEPARATOR, "; ").split())


def checked_clause(typed: str) -> str:
    """What the operator typed, as a clause. Refuses what would not be read back as a lesson."""
    clause = as_clause(typed)
    if odd := next((char for char in clause if unicodedata.category(char) in ("Cc", "Cs")), None):
        raise UserError(say("a lesson cannot hold the character U+{code:04X}", code=ord(odd)))
    if len(clause) > LONGEST:
        raise UserError(say("a lesson can be at most {n:,} characters long", n=LONGEST))
    if not bare(clause):
        raise UserError(say("the lesson is empty"))
    if SUPERSEDED in tags_in(clause) or not digest_of(bare(clause)):
        raise UserError(say("that text would not be read back as a lesson"))
    return clause


def estimate_tokens(text: str) -> int:
    """Estimates how many tokens `text` costs.

    A rule of thumb, as each model counts in its own way: four ASCII characters a token, others one.
    """
    plain = len(text.encode("ascii", "ignore"))
    return -(-plain // 4) + len(text) - plain
