"""A node's values for agents and for the day's calls. The queue's first screen does not load them."""

from sofagent_tui.core.calls.totals import Calls
from sofagent_tui.core.sessions.agents import STATES, Agent, state_word

__all__ = ["STATES", "Agent", "Calls", "state_word"]
