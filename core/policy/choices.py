"""The operator's choices for the policy, as the settings give them."""

from typing import Literal, NamedTuple

from sofagent_tui.core.policy.rules import Rule

Unattended = Literal["wait", "deny", "vendor"]
"""What becomes of a call that needs a person while no panel is open."""


class Policy(NamedTuple):
    rules: tuple[Rule, ...] = ()
    repeats: int = 10
    """How often running an agent may make the same call. 0 is no limit."""
    budget: int = 1000
    """How many calls an agent may make in `period` seconds. 0 is no limit."""
    period: float = 3600
    unattended: Unattended = "wait"
    keep_passed_days: float = 30
    broken: str | None = None
    """What is wrong with the settings file, and where. Until it is mended, nothing passes or is waived."""
