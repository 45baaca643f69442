"""Steering Codex. It never gets `continue: false`, with which it would drop the denial and run the call."""

from sofagent_tui.core.base.fields import inner
from sofagent_tui.core.vendors.call import Ending, Event
from sofagent_tui.core.vendors.steering import Glance, Known, Steering, Surroundings, entries_since


class CodexSteering(Steering):
    carriers = ("PreToolUse", "PostToolUse", "UserPromptSubmit", "Stop")
    wakes = "command"

    def can_wake(self, known: Known, ending: Ending | None) -> bool:
        from sofagent_tui.core.vendors.codex import daemon

        # After an Esc, Codex holds its own queue back until its user goes on.
        return ending in (None, "finished") and daemon.is_daemon(known.pid)

    def wake(self, known: Known, message: str) -> None:
        from sofagent_tui.core.vendors.codex import daemon

        daemon.queue(known, message)

    def surroundings(self, event: Event, pid: int | None, taken: set[int]) -> Surroundings:
        from sofagent_tui.core.vendors.codex import daemon

        if daemon.is_daemon(pid):
            return daemon.surroundings(event, taken)
        return super().surroundings(event, pid, taken)

    def glance(self, known: Known) -> Glance | None:
        for at, entry in entries_since(known.transcript, known.last_seen):
            happened = inner(entry, "payload")
            if happened.get("type") == "turn_aborted":
                return Glance("interrupted", at)
            if happened.get("type") == "task_complete":
                return Glance("finished" if happened.get("last_agent_message") else "failed", at)
            if happened.get("type") == "task_started":
                break
        return None


STEERING = CodexSteering()
