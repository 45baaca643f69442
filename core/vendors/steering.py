"""How a vendor's sessions are spoken to and stopped, and what its files tell where it tells no hook.

The files' formats are no contract, so whatever cannot be read means that nothing is known.
"""

import contextlib
import json
import os
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.files.reading import open_regular
from sofagent_tui.core.vendors.call import Ending, Event, Reply
from sofagent_tui.core.vendors.table import VENDORS, vendor_module

_TAIL = 1 << 16

Surroundings = dict[str, Any]
"""What leads to a session's terminal: `tmux`, as its socket and pane, and `windows`, the processes of which
one shows the session, where that is not the process that runs its hooks."""


class Known(NamedTuple):
    """What the hooks have told of a session."""

    session: str
    pid: int | None
    transcript: str
    asking: bool
    changed_at: float
    last_seen: float


class Glance(NamedTuple):
    """What has become of a turn since its last hook: it is `working` again, or has ended."""

    what: Literal["working"] | Ending
    at: float


class Steering:
    """The sessions of a vendor that can be neither spoken to nor seen into."""

    carriers: tuple[str, ...] = ()
    """The events whose replies can carry a message to the model."""
    wakes: Literal["hook", "command"] | None = None
    """How an idle session gets a message: from a hook that waits in the background, or through `wake`."""

    def carry(self, event: Event, reply: Reply, message: str) -> Reply:
        """The reply to one of the `carriers`, with a message added. At a turn's end, the turn goes on."""
        fields = json.loads(reply.stdout or "{}")
        if event.kind == "stop":
            return Reply(json.dumps({"decision": "block", "reason": message}))
        context = {"hookEventName": event.name, "additionalContext": message}
        fields["hookSpecificOutput"] = {**fields.get("hookSpecificOutput", {}), **context}
        return Reply(json.dumps(fields))

    def ending_turn(self, event: Event, denial: Reply, reason: str) -> Reply | None:
        """A denial that also ends the turn, if the vendor has one."""
        return None

    def may_wait(self) -> bool:
        """Whether this hook may wait for the operator: a person has the agent open, and is not held up."""
        return False

    def answered(self, payload: dict[str, Any], answers: list[str]) -> Reply:
        """The reply that answers the questions of an `ask`, for a hook that `may_wait`."""
        raise NotImplementedError

    def can_wake(self, known: Known, ending: Ending | None) -> bool:
        """Whether `wake` works for a session whose turn has ended in this way."""
        return False

    def wake(self, known: Known, message: str) -> None:
        """Starts a turn with a message, if `can_wake`. Raises an error if the agent did not get it."""
        raise NotImplementedError

    def surroundings(self, event: Event, pid: int | None, taken: set[int]) -> Surroundings:
        """As a hook of the session sees them. `taken` are the windows that show other sessions."""
        return in_tmux(dict(os.environ))

    def watched(self, known: Known) -> list[str]:
        """The files in which `glance` looks."""
        return [known.transcript]

    def glance(self, known: Known) -> Glance | None:
        """What has become of a turn that was last known to be under way."""
        return None


def steering_of(vendor: str) -> Steering:
    if vendor not in VENDORS or not VENDORS[vendor].has_steering:
        return Steering()
    steering: Steering = vendor_module(vendor, "steering").STEERING
    return steering


def in_tmux(variables: dict[str, str]) -> Surroundings:
    socket, pane = variables.get("TMUX", "").rsplit(",", 2)[0], variables.get("TMUX_PANE")
    return {"tmux": [socket, pane]} if socket and pane else {}


def with_turn_ended(denial: Reply, reason: str) -> Reply:
    return Reply(json.dumps({**json.loads(denial.stdout), "continue": False, "stopReason": reason}))


def entries_since(transcript: str, moment: float) -> Iterator[tuple[float, dict[str, Any]]]:
    """The last entries of a transcript that are stamped after a moment, newest first, with their times."""
    end = b""
    with contextlib.suppress(*EXPECTED, ValueError), open(open_regular(transcript), "rb") as file:
        # A file's own time is coarser than the clock.
        if (status := os.fstat(file.fileno())).st_mtime > moment - 2:
            file.seek(max(0, status.st_size - _TAIL))
            end = file.read(_TAIL)
    for line in reversed(end.splitlines()):
        from datetime import datetime

        try:
            entry = json.loads(line)
            at = datetime.fromisoformat(entry["timestamp"]).timestamp()
        except (ValueError, LookupError, TypeError, RecursionError, OverflowError):
            continue
        if at <= moment:
            return
        yield at, entry
