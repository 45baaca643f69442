"""Reads a number as people type an amount: `1,500`, `¥50000`, `5万元`, `1.5k` or `十二万`."""

from __future__ import annotations

import re
import unicodedata
from decimal import Decimal

_DIGITS = r"(?:\d{1,18}|\d{1,3}(?:,\d{3}){1,5}|\d{1,3}(?: \d{3}){1,5})(?:\.\d{1,30})?|\.\d{1,30}"
_CURRENCY = r"[¥$€£]|us\$|hk\$|rmb|cny|usd|eur|gbp|jpy|hkd|sgd|人民币|[美欧日港]?元整?|块钱?"
_AMOUNT = re.compile(rf"([-+]?)(?:(?:{_CURRENCY}) ?)?(.+?)(?: ?(?:{_CURRENCY}))*")
_NUMERALS = {**{char: n for n, char in enumerate("一二三四五六七八九", 1)}, "两": 2}
_UNITS = {"亿": 10**8, "万": 10**4, "w": 10**4, "千": 1000, "k": 1000, "百": 100, "十": 10}
"""Largest first. `m` is not among them, as it also means minutes and metres."""
_FORMAL = str.maketrans("壹贰叁肆伍陆柒捌玖拾佰仟萬億圆", "一二三四五六七八九十百千万亿元")
"""The numerals of invoices and contracts."""
_LONGEST = 80


def amount_of(text: str) -> Decimal | None:
    """The number that `text` is, or None. `1,5` and `1万5` have two meanings, so they have none here."""
    text = _plain(text)
    match = _AMOUNT.fullmatch(text) if len(text) <= _LONGEST else None
    if not match or (number := _number(match[2])) is None:
        return None
    return number.copy_negate() if match[1] == "-" else number


def meanings_of(text: str) -> tuple[Decimal, Decimal] | None:
    """The two numbers that an amount like `1万5` or `两千五` could be: in speech, and read strictly."""
    if not (match := re.fullmatch(r"(.+([亿万千百wk]))([1-9一二三四五六七八九])[元块]?", _plain(text))):
        return None
    whole, last = amount_of(match[1]), amount_of(match[3])
    if whole is None or last is None or whole < 0:
        return None
    return whole + last * (_UNITS[match[2]] // 10), whole + last


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().lower().translate(_FORMAL)


def _number(text: str) -> Decimal | None:
    if re.fullmatch(_DIGITS, text, re.ASCII):
        return Decimal(re.sub("[, ]", "", text))
    if text in _NUMERALS or text == "零":
        return Decimal(_NUMERALS.get(text, 0))
    if not (unit := next((unit for unit in _UNITS if unit in text), None)):
        return None
    head, _unit, rest = (part.strip() for part in text.partition(unit))
    times = _number(head) if head or unit != "十" else Decimal(1)
    more = _number(rest.removeprefix("零")) if rest else Decimal(0)
    # In speech `1万5` is 15,000, and read strictly it is 10,005.
    clear = not rest or unit == "十" or rest[0] == "零" or any(each in rest for each in _UNITS)
    if times is None or more is None or more >= _UNITS[unit] or not clear:
        return None
    return times * _UNITS[unit] + more
