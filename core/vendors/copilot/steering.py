"""Steering Copilot CLI. No reply wakes it or ends its turn, and only its transcript shows an Esc."""

import json

from sofagent_tui.core.vendors.call import Event, Reply
from sofagent_tui.core.vendors.steering import Glance, Known, Steering, entries_since


class CopilotSteering(Steering):
    carriers = ("preToolUse", "postToolUse", "userPromptSubmitted", "agentStop")

    def carry(self, event: Event, reply: Reply, message: str) -> Reply:
        if event.kind == "stop":
            return super().carry(event, reply, message)
        return Reply(json.dumps({**json.loads(reply.stdout or "{}"), "additionalContext": message}))

    def glance(self, known: Known) -> Glance | None:
        for at, entry in entries_since(known.transcript, known.last_seen):
            if "agentId" not in entry and entry.get("type") in ("abort", "session.error"):
                return Glance("interrupted" if entry["type"] == "abort" else "failed", at)
        return None


STEERING = CopilotSteering()
