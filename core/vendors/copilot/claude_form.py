"""The payloads that Copilot CLI gives a hook which is registered under Claude Code's name for an event.

The keys and the tools' names are Claude's. The arguments are Copilot's, and so is the reply that it obeys.
"""

from __future__ import annotations

from typing import Any

from sofagent_tui.core.base.fields import inner, text
from sofagent_tui.core.base.times import parse_time

_TOOLS = {
    "Bash": "bash",
    "Read": "view",
    "Write": "create",
    "Edit": "edit",
    "Grep": "grep",
    "Glob": "glob",
    "WebFetch": "web_fetch",
    "WebSearch": "web_search",
    "AskUserQuestion": "ask_user",
    "TodoWrite": "update_todo",
    "Agent": "task",
    "Task": "task",
}


def as_native(payload: dict[str, Any]) -> dict[str, Any]:
    """The payload as a hook of Copilot's own gets it."""
    native = {**payload, **_camel_cased(payload)}
    if (seconds := parse_time(payload.get("timestamp"))) is not None:
        native["timestamp"] = round(seconds * 1000)
    if "tool_result" in payload:
        native["toolResult"] = _camel_cased(inner(payload, "tool_result"))
    if tool := text(payload, "tool_name"):
        native["toolArgs"] = native.pop("toolInput", None)
        is_patch = tool == "Edit" and "path" not in inner(payload, "tool_input")
        native["toolName"] = "apply_patch" if is_patch else _TOOLS.get(tool, tool)
    return native


def _camel_cased(values: dict[str, Any]) -> dict[str, Any]:
    split = ((key.partition("_"), value) for key, value in values.items())
    return {first + rest.title().replace("_", ""): value for (first, _, rest), value in split}
