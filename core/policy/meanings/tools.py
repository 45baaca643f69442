"""What a tool does that is neither a shell nor a file tool, such as an MCP tool or a web search."""

from collections.abc import Mapping, Sequence

from sofagent_tui.core.base.effects import Effect
from sofagent_tui.core.policy.meanings.meaning import UNKNOWN, Meaning
from sofagent_tui.core.policy.rules import is_tool
from sofagent_tui.core.vendors.call import Call


def meaning_of_tool(call: Call, taught: Mapping[str, Sequence[Effect]]) -> Meaning:
    for pattern in sorted(taught, key=len, reverse=True):
        if is_tool(call.tool, pattern):
            return Meaning(tuple(taught[pattern]))
    return UNKNOWN
