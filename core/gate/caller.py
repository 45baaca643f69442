"""The process that puts a call to the gate: a hook, the MCP proxy or `ask`."""

from collections.abc import Callable
from typing import NamedTuple

from sofagent_tui.core.calls.records import Record
from sofagent_tui.core.vendors.call import Event
from sofagent_tui.core.vendors.hook_terms import DEFAULT_WAIT


class Caller(NamedTuple):
    """The process that asks."""

    wait: float = DEFAULT_WAIT
    pid: int | None = None
    """The agent's process."""
    route: str = ""
    """Which hook the call came through, where one call can come through two."""
    gone: Callable[[], bool] = lambda: False
    """Whether the agent has stopped waiting."""
    while_parked: Callable[[Record], None] = lambda record: None
    """Called as the call parks, and then a few times a second. It must not block or raise."""
    event: Event | None = None
    """The vendor's event that brought the call, which leads to the agent's own window."""
