"""Steering Gemini CLI. Nothing wakes it, and only its transcript shows an Esc or a failed request."""

from sofagent_tui.core.base.fields import text
from sofagent_tui.core.vendors.call import Event, Reply
from sofagent_tui.core.vendors.steering import Glance, Known, Steering, entries_since, with_turn_ended


class GeminiSteering(Steering):
    carriers = ("AfterTool", "BeforeAgent", "AfterAgent")

    def ending_turn(self, event: Event, denial: Reply, reason: str) -> Reply | None:
        return with_turn_ended(denial, reason)

    def glance(self, known: Known) -> Glance | None:
        for at, entry in entries_since(known.transcript, known.last_seen):
            if entry.get("type") == "error":
                return Glance("failed", at)
            if entry.get("type") == "info" and (text(entry, "content") or "").startswith("Request cancelled"):
                return Glance("interrupted", at)
        return None


STEERING = GeminiSteering()
