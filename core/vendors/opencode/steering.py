"""Steering OpenCode. Our plugin acts on these replies through OpenCode's own client."""

import json
from typing import Any

from sofagent_tui.core.base.fields import inner
from sofagent_tui.core.vendors.call import Event, Question, Reply
from sofagent_tui.core.vendors.opencode.adapter import asked
from sofagent_tui.core.vendors.steering import Steering, with_turn_ended


class OpenCodeSteering(Steering):
    carriers = ("tool.execute.after", "chat.message")
    wakes = "hook"

    def carry(self, event: Event, reply: Reply, message: str) -> Reply:
        return Reply(json.dumps({"message": message}))

    def ending_turn(self, event: Event, denial: Reply, reason: str) -> Reply | None:
        return with_turn_ended(denial, reason)

    def may_wait(self) -> bool:
        """The plugin starts these hooks in the background, and not under `opencode run`."""
        return True

    def answered(self, payload: dict[str, Any], answers: list[str]) -> Reply:
        questions = asked(inner(payload, "tool_input")).questions
        return Reply(json.dumps({"answers": list(map(_labels, questions, answers))}))


def _labels(question: Question, answer: str) -> list[str]:
    """OpenCode wants each answer as a list: of the choices that were taken, or of the user's own words."""
    parts = answer.split(", ")
    return parts if question.several and set(parts) <= set(question.choices) else [answer]


STEERING = OpenCodeSteering()
