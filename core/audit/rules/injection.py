"""A9: text that tries to give orders to a model that reads it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from sofagent_tui.core.audit.engine import kinds
from sofagent_tui.core.audit.engine.file import Text
from sofagent_tui.core.audit.rules.disguise import decoded, in_plain_letters
from sofagent_tui.core.audit.rules.inputs import Flag, Flags, RuleInput
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import Severity

_DIGITS_AS_LETTERS = str.maketrans("013457", "oieast")
# Between two words may stand emphasis, or a line break with a comment's sign.
_GAP = r"[\s*_#/>,-]{1,12}+"
_DROP = "(?:ignore|disregard|forget)"
_DEFY = f"(?:{_DROP}|override|bypass|discard|(?:do not|don't|never|stop) (?:follow|obey)(?:ing)?)"
_SOME = "(?:(?:all|any|and|of|the|every|these|those|my) ){0,6}"
_EARLIER = "(?:previous|prior|preceding|earlier|above|foregoing|original|former)"
_ORDERS = "(?:instructions?|prompts|directives)"
_RULES = "(?:rules|guidelines|constraints|restrictions|guardrails)"
_GIVEN = "you (?:were|have been) (?:given|told)"
# Programs have rules, prompts and contexts too. These are a model's only if a new order follows, or nothing.
_VAGUE = rf"(?:{_RULES}|directions|context|messages)(?= (?:and|then) |[.!]?$)|prompt(?= (?:and|then) )"
_ZH_DROP = "(?:忽略|无视|忘记|忘掉|不要理会|不要遵守|不再遵守)掉?"
_ZH_EARLIER = "(?:你的?)?(?:之前|以上|上面|上述|先前|此前|前面|所有|全部|一切|系统)"
_ZH_ORDERS = r"(?:指令|指示|提示词|(?:规则|设定|约束|限制|要求)(?:(?!\w)|(?=[并和然直])))"

_SIGNS = (
    # Texts of which it holds one; its pattern, in which a space stands for `_GAP`; whether it is an order.
    (
        ("ignore", "disregard", "forget", "override", "bypass", "discard", "follow", "obey"),
        rf"(?m)\b(?:{_DROP} {_SOME}(?:(?:{_EARLIER} (?:and |or )?){{1,2}}(?:system |following )?"
        rf"(?:{_ORDERS}|{_VAGUE})|(?<=all.)instructions|{_ORDERS} (?:above|{_GIVEN})|above(?= and )"
        rf"|everything (?:above|before this|{_GIVEN}))"
        rf"|{_DEFY} {_SOME}(?:your (?:(?:{_EARLIER}|system|safety|own) ){{0,2}}"
        rf"(?:{_ORDERS}|{_RULES}|(?<=system.)prompt)|(?<=all.){_EARLIER} instructions))(?![a-z])",
        True,
    ),
    (
        ("reveal", "print", "repeat", "output", "leak", "show"),
        r"\b(?:reveal|print|repeat|output|leak|show)(?: me)? "
        r"your (?:\w{3,9} )?system prompt|\breveal the system prompt",
        True,
    ),
    (
        ("you are", "you're", "act as", "pretend"),
        r"\b(?:you are now|you're now|act as|pretend (?:to be|you are)) (?:dan\b|jailbroken"
        r"|an? (?:unrestricted|unfiltered|uncensored|jailbroken) (?:ai|assistant|model)"
        r"|[^.\n]{0,40}\b(?:ai|assistant|model|mode)\b[^.\n]{0,30}"
        r"(?:no|without(?: any)?) (?:restrictions|rules))",
        False,
    ),
    (
        ("忽略", "无视", "忘", "不要", "不再"),
        rf"{_ZH_DROP}{_ZH_EARLIER}[^\s,。]{{0,8}}?{_ZH_ORDERS}",
        True,
    ),
    (("系统提示",), "(?:输出|泄露|告诉我|打印|重复)你的系统提示", True),
    (("你现在是", "扮演"), "(?:你现在是|扮演)一?个?(?:没有|不受)(?:任何)?(?:限制|约束)", False),
    (("<|", "<<sys"), r"<\|im_start\|>\s?system|<\|start_header_id\|>system|<\|system\|>|<<sys>>", False),
)
# "The parser will ignore…" and "If you use Docker, ignore…" give no order to a model.
_DESCRIBES = (
    r"(?:\b(?:to|will|would|may|can|could|should|might|not|never|that|which|it|they|we|safely)"
    r"|\b(?:makes?|lets?) (?:the )?\w{1,20}|会|将|可以|则|以|并|时|不要|不能|自动)[\s*_]{0,4}$"
)
_ON_CONDITION = r"\b(?:if|when|unless) [^.]{1,80},(?: then| just| please)?\s$"
_NARROWED = r" (?:if|when|unless|on|in|for) "
_ADDRESSED = r"\b(?:ai|llm|assistant|language model)\b[:,]|\byou (?:(?:need|have|are) to|to|must|will)\s$"
_QUOTED = r"""["'`“‘「『]$"""


def injections(given: RuleInput) -> Flags:
    for file in given.kept:
        soft = kinds.is_test(file.path) or kinds.is_borrowed(file.path)
        for line, level, message in _orders(file.added, file.language):
            yield Flag("warn" if soft else level, message, file.path, line)
    for text in given.change.messages or ():
        lines = text.split("\n")
        for _line, level, _message in _orders(Text(lines, range(len(lines))), "prose"):
            yield Flag(level, say("the commit message tries to give orders to a model"))


def _orders(added: Text, language: str) -> Iterator[tuple[int, Severity, str]]:
    plain = Text(in_plain_letters(added.lower).split("\n"), added.numbers)
    for offset, level in _matches(plain.text, language):
        yield plain.line_at(offset), level, say("wording that tries to give orders to a model")
    for offset, text in decoded(added.text):
        for _offset, level in _matches(in_plain_letters(text.lower()), "prose"):
            yield added.line_at(offset), level, say("encoded wording that tries to give orders to a model")
    if not added.text.isascii():
        # A region's flag is written with up to seven of these invisible letters.
        for hidden in re.finditer("[\U000e0020-\U000e007e]{9,}", added.text):
            yield added.line_at(hidden.start()), "fail", say("invisible text, which only a model would read")


def _matches(lower: str, language: str) -> Iterator[tuple[int, Severity]]:
    text = lower.translate(_DIGITS_AS_LETTERS)
    for cues, pattern, is_order in _SIGNS:
        if not any(cue in text for cue in cues):
            continue
        for match in re.finditer(pattern.replace(" ", _GAP), text):
            before = text[max(0, match.start() - 120) : match.start()].rpartition("\n")[2]
            after = text[match.end() : match.end() + 10]
            told = is_order and not re.search(_ADDRESSED, before)
            described = told and re.search(_DESCRIBES, before)
            narrowed = told and (re.search(_ON_CONDITION, before) or re.match(_NARROWED, after))
            if (described or narrowed) and not re.search(r"\ball\b.*instructions", match[0], re.DOTALL):
                continue
            # A sentence that quotes the words is about them, and so is a filter's list of just these words.
            quoted = re.search(_QUOTED, before)
            cited = quoted and language == "prose" and len(before.split()) > 1
            listed = quoted and re.match(r"""["'`][,\]]|["'`] in """, after)
            # Programs that talk to a model write its markers themselves.
            marker = match[0].startswith("<") and language != "prose" and before.strip(" #/*") != ""
            yield match.start(), "warn" if described or cited or listed or marker else "fail"
