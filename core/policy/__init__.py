"""The policy: which calls are refused, which pass, and which wait for the operator."""

from __future__ import annotations

from sofagent_tui.core.policy.choices import Policy
from sofagent_tui.core.policy.judging import judge
from sofagent_tui.core.policy.loading import load_policy

__all__ = ["Policy", "judge", "load_policy"]
