"""Patterns: names with a final `*`, and regular expressions that are compiled when first used."""

import re
from typing import Any, AnyStr, cast


class _Uncompiled:
    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        """Compiles the pattern, and keeps the method that was asked for, so that later uses cost nothing."""
        found = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, found)
        return found


def lazy_pattern(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """As `re.compile`, but at first use, since a pattern with a range of Chinese takes milliseconds.

    Use the result's own methods: the functions of `re` do not take it.
    """
    return cast("re.Pattern[AnyStr]", _Uncompiled(pattern, flags))


def is_named(name: str, pattern: str) -> bool:
    """Whether a name is the pattern, in which a final `*` stands for any ending."""
    return name.startswith(pattern[:-1]) if pattern.endswith("*") else name == pattern
