"""A node's values for sessions. The queue's first screen does not load them."""

from __future__ import annotations

from sofagent_tui.core.sessions.listing import Abilities, Figures, Session
from sofagent_tui.core.sessions.messages import Message
from sofagent_tui.core.sessions.spending import Spending
from sofagent_tui.core.sessions.standing import SessionState
from sofagent_tui.core.sessions.status import Status
from sofagent_tui.core.sessions.talking import Sent
from sofagent_tui.core.vendors.call import Question

__all__ = [
    "Abilities",
    "Figures",
    "Message",
    "Question",
    "Sent",
    "Session",
    "SessionState",
    "Spending",
    "Status",
]
