"""An agent's own allow rules, as ours. A vendor is a module here with `offers`, and a name in `VENDORS`."""

from __future__ import annotations

from importlib import import_module
from typing import NamedTuple

from sofagent_tui.core.gate.policy.saving import Written
from sofagent_tui.core.locations import Places
from sofagent_tui.core.problems import Problem

VENDORS = ("claude",)


class Offer(NamedTuple):
    """One of the vendor's rules."""

    file: str
    repository: bool
    """The file lies in the repository, so somebody else may have written it."""
    original: str
    rule: Written | None
    why_not: str | None = None
    """Why there is no `rule`."""


def offers_of(vendor: str, places: Places) -> tuple[list[Offer], list[Problem]]:
    found: tuple[list[Offer], list[Problem]] = import_module(f"{__name__}.{vendor}").offers(places)
    return found
