"""A node's values for usage and for a session's story. Only the screens that show them load them."""

from sofagent_tui.core.sessions.story.pages import Story, Wanted
from sofagent_tui.core.sessions.story.steps import Step
from sofagent_tui.core.sessions.usage import GROUPINGS, Group, Grouping, UsageReport
from sofagent_tui.core.usage.sums import Spent

__all__ = ["GROUPINGS", "Group", "Grouping", "Spent", "Step", "Story", "UsageReport", "Wanted"]
