"""The policy: which calls are refused, which pass, and which wait for the operator."""

from __future__ import annotations

from sofagent_tui.core.gate.policy.judging import judge
from sofagent_tui.core.gate.policy.loading import Policy, load_policy

__all__ = ["Policy", "judge", "load_policy"]
