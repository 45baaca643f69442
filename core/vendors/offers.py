"""One of an agent's own permission rules, translated into a rule of ours."""

from typing import Any, NamedTuple

Written = dict[str, Any]
"""A rule as our settings file has it."""


class Offer(NamedTuple):
    """One of the vendor's rules."""

    file: str
    repository: bool
    """The file lies in the repository, so somebody else may have written it."""
    original: str
    rule: Written | None
    why_not: str | None = None
    """Why there is no `rule`."""
