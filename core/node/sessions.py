"""A node's values for sessions. The queue's first screen does not load them."""

from __future__ import annotations

from sofagent_tui.core.sessions.listing import Abilities, Figures, Session
from sofagent_tui.core.sessions.messages import Message
from sofagent_tui.core.sessions.standing import SessionState
from sofagent_tui.core.sessions.status import Status
from sofagent_tui.core.sessions.talking import Sent

__all__ = ["Abilities", "Figures", "Message", "Sent", "Session", "SessionState", "Status"]
