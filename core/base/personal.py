"""Finding and masking personal numbers beside secrets: mainland mobile, identity and bank card numbers.

This is for what agents are told again and again, such as lessons. The hook does not load it for a call.
"""

from __future__ import annotations

import re
import unicodedata

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.patterns import lazy_pattern
from sofagent_tui.core.base.secrets import Secret, blank_out, find_secrets

# Digits of any width, whole or in the usual groups. Inside a longer word, number or decimal they are chance.
_GAP = "[ \u3000\xa0－-]"
_NUMBER = lazy_pattern(
    r"(?=\d)(?<![A-Za-z\d_])(?<!\d\.)(?:"
    rf"\d{{6}}{_GAP}?\d{{8}}{_GAP}?\d{{3}}[\dXxＸｘ]|\d{{11,19}}"
    rf"|\d{{4}}(?:{_GAP}\d{{4}}){{3}}(?:{_GAP}?\d{{1,3}})?|\d{{3}}{_GAP}\d{{4}}{_GAP}\d{{4}}"
    r")(?![A-Za-z\d_]|\.\d)"
)
_MAY_HOLD = lazy_pattern(rf"\d\d\d\d{_GAP}?\d\d\d\d")
_MOBILE = lazy_pattern(r"(?:(?:00)?86)?1[3-9]\d{9}")
_IDENTITY = lazy_pattern(r"[1-9]\d{5}(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])\d{3}[\dX]")
_CARD = lazy_pattern(r"(?=\d{16,19}$)(?:6[02]|95|4|5[1-5]|35)")


def find_private(text: str) -> list[Secret]:
    """The secrets and the personal numbers in a text, in order."""
    found = find_secrets(text)
    if not _MAY_HOLD.search(text):
        return found
    for match in _NUMBER.finditer(text):
        # After a card's four groups may come a number that is no part of it.
        for number in match[0], match[0][:19] if match[0][19:20].isspace() else "":
            if kind := _kind_of(re.sub(_GAP, "", unicodedata.normalize("NFKC", number)).upper()):
                found.append(Secret(kind, match.start(), match.start() + len(number)))
                break
    return sorted(found, key=lambda secret: (secret.start, secret))


def mask_private(text: str) -> str:
    return blank_out(text, find_private(text))


def _kind_of(digits: str) -> str | None:
    if _MOBILE.fullmatch(digits):
        return say("mobile number")
    if _IDENTITY.fullmatch(digits) and _passes_mod_11(digits):
        return say("identity number")
    return say("bank card number") if _CARD.match(digits) and _passes_luhn(digits) else None


def _passes_mod_11(digits: str) -> bool:
    """The check of ISO 7064 MOD 11-2, with which an identity number ends."""
    return sum((10 if digit == "X" else int(digit)) << n for n, digit in enumerate(digits[::-1])) % 11 == 1


def _passes_luhn(digits: str) -> bool:
    return sum(sum(divmod(int(digit) << n % 2, 10)) for n, digit in enumerate(digits[::-1])) % 10 == 0
