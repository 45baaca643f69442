"""A tool call, described in the same way whichever vendor it comes from."""

import json
import zlib
from typing import Any, Literal, NamedTuple

from sofagent_tui.core.base.effects import Effect

CallState = Literal["parked", "approved", "denied", "waived", "passed", "refused", "expired", "abandoned"]
Decision = Literal["allow", "deny", "pass", "ask"]
"""What a vendor is told: `pass` is no objection, and `ask` leaves the call to the vendor's own prompt."""
EventKind = Literal[
    "call", "outcome", "start", "prompt", "ask", "idle", "stop", "substart", "substop", "end", "other"
]
"""What a payload reports: a call or its outcome; a session's `start` or `end`; the `prompt` that begins a
turn, or the turn's `stop`; that the agent `ask`s its user something, or sits `idle`; or a subagent's start
or stop."""
Ending = Literal["finished", "interrupted", "failed"]
"""How a turn ended."""


class Call(NamedTuple):
    """What an agent asked for, in its own words."""

    vendor: str
    tool: str
    input: dict[str, Any]
    cwd: str
    session: str | None = None
    subagent: str | None = None
    vendor_id: str | None = None
    """The vendor's own id for this call. It ties later events to it, and shows when it reaches us twice."""
    turn: str | None = None
    prompt: bool = False
    """The vendor is about to ask the user itself. An allow here lifts any of its limits, so only a person's
    answer to this very call gives one."""
    escalation: bool = False
    """The agent asks to leave its sandbox. That always needs a person."""
    vendor_asks: bool = False
    """If we tell the vendor to ask the user, its prompt is sure to appear."""
    editable: bool = False
    """The vendor will run edited arguments in place of these."""
    restricted: bool = False
    """One of the vendor's own limits, such as plan mode, is known to stand against it."""
    routine_edit: bool = False
    """An edit in the agent's own folders, in the mode in which the vendor asks about every edit."""
    remote: bool = False
    """It hands work to an agent on another machine, although its tool and input do not show that."""


class Change(NamedTuple):
    """An edit to one file, for showing as a diff."""

    path: str
    old: str | None
    """The text to be replaced. None when `new` is the file's whole content."""
    new: str


class Effects(NamedTuple):
    """What a call would do. A vendor's adapter works it out from the call's tool and input alone."""

    kind: Literal["shell", "files", "inert", "other"]
    """`shell`; `files`, which does nothing but read and write the paths below; `inert`, which has no effect
    of its own; or `other`, whose paths are only those that could be told."""
    command: str = ""
    reads: tuple[str, ...] = ()
    """Files whose content is read. Paths are as the agent gave them, so perhaps relative."""
    searches: tuple[str, ...] = ()
    """Folders or files whose content is searched, at any depth."""
    lists: tuple[str, ...] = ()
    """Folders of which only the names are read."""
    writes: tuple[str, ...] = ()
    """Files that are created, changed, moved or deleted."""
    globs: tuple[str, ...] = ()
    """Patterns that choose among the files below `searches` and `lists`."""
    folder: str | None = None
    """Where the command runs, if the input names a folder other than the call's."""
    changes: tuple[Change, ...] = ()
    patch: str = ""
    """An edit that arrives as a patch with `+` and `-` lines."""
    purpose: str = ""
    """What the agent says the call is for."""
    remarks: tuple[str, ...] = ()
    """Keys of the input that only describe the call. Two calls that differ in nothing else are the same."""
    contents: tuple[str, ...] = ()
    """Keys of the input that hold file contents. A call that needed nobody is stored without them."""
    urls: tuple[str, ...] | None = None
    """For the vendor's own tools that read the web, the pages that it reads. A search has none."""


class Verdict(NamedTuple):
    """What the policy makes of a call."""

    state: CallState
    """`refused`, `passed`, `waived` or `parked`."""
    reason: str
    waivers: tuple[str, ...] = ()
    """The ids of the waivers that cover it."""
    grants: bool = False
    """It passed or is waived, and may skip the vendor's routine prompt too: see `policy/granting.py`."""
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    """The real paths that the call reads and writes, as far as is known: evidence for the audit."""
    guard: bool = False
    """A guard parked it, so no waiver clears it."""
    effects: tuple[Effect, ...] = ()


class Answer(NamedTuple):
    """What the gate tells the vendor."""

    decision: Decision
    reason: str
    """In English and never empty, as some vendors run a call that is denied without one."""
    input: dict[str, Any] | None = None
    """The operator's edit, to be run in place of what the agent sent."""


class Outcome(NamedTuple):
    """How a call ended, from the vendor's after-tool event."""

    call: Call
    ok: bool | None
    """None when the vendor says only that it ran."""
    detail: str = ""


class Question(NamedTuple):
    text: str
    choices: tuple[str, ...] = ()
    descriptions: tuple[str, ...] = ()
    """What each choice means, or nothing, in the same order."""
    several: bool = False
    """Whether more than one choice may be taken."""

    def described(self) -> list[str]:
        """Each choice with its number and what it means, such as `2. After: Discount the gross`."""
        both = enumerate(zip(self.choices, self.descriptions, strict=True), 1)
        return [f"{n}. {choice}: {means}" if means else f"{n}. {choice}" for n, (choice, means) in both]


class Asks(NamedTuple):
    """What an agent wants from its user, in its own window."""

    kind: Literal["question", "plan", "dialog"]
    """Answers to questions, the approval of a plan, or an answer in the vendor's own permission dialog."""
    questions: tuple[Question, ...] = ()
    """A plan or a dialog has one, which holds its text."""


class Event(NamedTuple):
    """One payload from a vendor."""

    kind: EventKind
    name: str
    """The vendor's own name for the event, which shapes the reply."""
    vendor: str
    """Whose payload this is: Cursor also runs the hooks that were installed for Claude Code."""
    session: str | None = None
    cwd: str = ""
    call: Call | None = None
    outcome: Outcome | None = None
    transcript: str = ""
    """The path of the session's transcript."""
    sent_at: str = ""
    """The vendor's own time stamp."""
    model: str = ""
    subagent: str | None = None
    """The subagent that the event is from, or about."""
    prompt: str = ""
    """What the user has asked for."""
    last_message: str = ""
    """The agent's last words in a turn that stops, or the error that stopped it."""
    ending: Ending = "finished"
    asks: Asks | None = None
    """What an `ask` asks, or a call will ask if it runs, or has asked."""
    delegates: str = ""
    """For a call that starts a subagent, and for its outcome: the subagent's description."""
    background: tuple[str, ...] | None = None
    """At a turn's stop, the ids of the subagents that work on, if the vendor tells."""


class Reply(NamedTuple):
    """What the hook prints, and its exit code."""

    stdout: str = ""
    code: int = 0
    stderr: str = ""


def fingerprint(call: Call, effects: Effects) -> str:
    """A digest that is equal for two calls that would do the same, whatever their ids and descriptions."""
    # Loading it would add a tenth to the time of every call, and one that passes needs only its checksum.
    from hashlib import blake2b

    return blake2b(_essence(call, effects), digest_size=16).hexdigest()


def checksum(call: Call, effects: Effects) -> int:
    """A quick number for finding the same call again. It can be forged, so no permission may rest on it."""
    return zlib.crc32(_essence(call, effects))


def _essence(call: Call, effects: Effects) -> bytes:
    arguments = {key: value for key, value in call.input.items() if key not in effects.remarks}
    # Codex drops a patch's last newline between its two events for one call.
    if effects.patch:
        arguments = {k: v.rstrip("\n") if isinstance(v, str) else v for k, v in arguments.items()}
    return json.dumps([call.tool, call.cwd, arguments], sort_keys=True).encode()
