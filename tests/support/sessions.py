"""A session's events, as its vendor's hook would get them, in this process or through the real hook."""

import os
import time

from sofagent_tui.core.gate.events import note_event
from sofagent_tui.core.node.local import LocalNode
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.vendors.table import adapter
from tests.support.calls import hook_reply, start_hook

QUESTIONS = {"questions": [{"question": "Before tax?", "options": [{"label": "Yes"}, {"label": "No"}]}]}
ATTENDED = {"CLAUDE_CODE_SESSION_ATTENDED": "1"}


def live_node(world):
    """A node on the real clock, as hooks are."""
    return LocalNode(Services(world.places, world.store))


class Talker:
    def __init__(self, world, session="s-1", vendor="claude", **usual):
        self.world, self.session, self.vendor, self.usual = world, session, vendor, usual

    def payload(self, name, tool=None, arguments=None, **fields):
        payload = {"hook_event_name": name, "session_id": self.session, "cwd": str(self.world.repo)}
        if tool:
            arguments = {"command": arguments} if isinstance(arguments, str) else arguments
            payload |= {"tool_name": tool, "tool_input": arguments}
        return {**payload, **self.usual, **fields}

    def note(self, *words, at=None, pid=None, **fields):
        """Records an event that is no call. The agent is this process, or with `pid=False` unknown."""
        event = adapter(self.vendor).parse(self.payload(*words, **fields))
        note_event(self.world.store, event, os.getpid() if pid is None else pid or None, at or time.time())
        return self

    def start(self, *words, flags=(), env=None, **fields):
        return start_hook(self.world, self.payload(*words, **fields), *flags, vendor=self.vendor, env=env)

    def hook(self, *words, **options):
        return hook_reply(self.start(*words, **options))

    @property
    def now(self):
        return live_node(self.world).session(self.session)
