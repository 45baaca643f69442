"""Finding and masking text that looks like a secret."""

from __future__ import annotations

import re
from functools import cache
from typing import Any, NamedTuple

MASK = "***"

_SHAPES = {
    "private key": r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----(?P<secret>[A-Za-z0-9+/=\s\\]{16,})",
    "AWS access key": r"(?<![A-Za-z0-9+/])(?:AKIA|ASIA)(?P<secret>[A-Z0-9]{16})(?![A-Za-z0-9+/])",
    "GitHub token": r"\b(?:gh[pousr]_|github_pat_)(?P<secret>\w{20,})",
    "API key": r"(?<![\w-])sk-(?P<secret>[A-Za-z0-9_-]{20,})",
    "bearer token": r"(?i:\bbearer) (?P<secret>[A-Za-z0-9._~+/=-]{16,})",
    "password in a URL": r"://[^\s/:@]{1,64}:(?P<secret>[^\s/@$]{3,128})@",
    "assigned secret": r"(?i:password|passwd|secret|token|api[_-]?key)"
    r"[\"']?\s?[:=]\s?[\"']?(?P<secret>[\w+/=.-]{8,})",
}


class Secret(NamedTuple):
    kind: str
    start: int
    end: int


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    return [(kind, re.compile(shape)) for kind, shape in _SHAPES.items()]


def find_secrets(text: str) -> list[Secret]:
    """In the order of the text. They may overlap."""
    found = (Secret(kind, *m.span("secret")) for kind, pattern in _patterns() for m in pattern.finditer(text))
    return sorted(found, key=lambda secret: secret.start)


def mask(text: str) -> str:
    """`text` without its secrets. Line breaks stay, so that line numbers hold."""
    pieces, done = [], 0
    for _kind, start, end in find_secrets(text):
        if start >= done:
            pieces += [text[done:start], MASK]
        pieces.append("\n" * text.count("\n", max(start, done), end))
        done = max(done, end)
    return "".join(pieces) + text[done:] if pieces else text


def mask_json(value: Any) -> Any:
    """`mask` on every text inside a JSON value."""
    if isinstance(value, dict):
        return {key: mask_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [mask_json(item) for item in value]
    return mask(value) if isinstance(value, str) else value
