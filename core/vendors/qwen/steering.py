"""Steering Qwen Code. No hook wakes it, and a denial cannot end its turn."""

from sofagent_tui.core.vendors.steering import Steering


class QwenSteering(Steering):
    carriers = ("PostToolUse", "PostToolUseFailure", "UserPromptSubmit", "Stop")


STEERING = QwenSteering()
