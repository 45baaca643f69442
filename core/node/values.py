"""The plain values that a node takes and returns, and the pure functions that describe them."""

from __future__ import annotations

from typing import Literal, NamedTuple, Protocol

from sofagent_tui.core.base.effects import Effect
from sofagent_tui.core.base.problems import Problem
from sofagent_tui.core.calls.records import MAY_RUN, Record, outcome_word, state_word
from sofagent_tui.core.calls.waivers import DEFAULT_SECONDS, HERE, MAX_SECONDS, SCOPES, Reach, Scope, Waiver
from sofagent_tui.core.gate.queue import same_agent, too_late
from sofagent_tui.core.sessions.names import name_of
from sofagent_tui.core.vendors.offers import Written

__all__ = [
    "DEFAULT_SECONDS",
    "HERE",
    "Reach",
    "MAX_SECONDS",
    "MAY_RUN",
    "SCOPES",
    "Record",
    "Scope",
    "Waiver",
    "outcome_word",
    "same_agent",
    "state_word",
    "too_late",
]

SOFAGENT = "sofagent"
ELSEWHERE = "elsewhere"
"""The flag of a call that is shown, but cannot be answered from here."""
Decision = Literal["approve", "reject", "aborted"]
"""An operator's answer, in sofagent's words. Only a loop run can be `aborted`."""
GateStatus = Literal["settings_broken", "agent_not_gated", "on", "unused"]


class Row(Protocol):
    """A value that a list shows. Where it has come from another host, `host` names that."""

    @property
    def id(self) -> str: ...

    @property
    def host(self) -> str | None: ...


def key_of(row: Row) -> str:
    """Tells a row from all others, although two hosts may use one id. On this machine it is the id."""
    return key_on(row.host, row.id)


def key_on(host: str | None, row_id: str) -> str:
    """The key of the row that has this id on this host."""
    return row_id if host is None else f"{host}\0{row_id}"


def on_host(host: str | None, path: str) -> str:
    """A path with its host before it, as scp writes it."""
    return f"{host}:{path}" if host else path


def agent_of(record: Record) -> str:
    """The name of the session that made a call, as every pane shows it."""
    return name_of(record.call.vendor, record.call.session)


class LoopRun(NamedTuple):
    """One of sofagent's loop runs that has asked for a person."""

    id: str
    asked_at: float
    data_folder: str
    status: str | None
    waiting: bool
    to_resume: bool
    rejected: bool
    why_not_resume: str | None
    host: str | None = None


class Inbox(NamedTuple):
    """Everything that waits for the operator."""

    parked: list[Record]
    """Oldest first."""
    to_resume: list[Record]
    """Loop runs whose answer takes effect only when they are resumed."""
    runs: dict[str, LoopRun]
    problems: list[Problem]
    halted_by: str | None


class Answered(NamedTuple):
    """A call after its answer, with its loop run if it is one."""

    record: Record
    run: LoopRun | None


class Rule(NamedTuple):
    """A pass rule that could be saved, and a sentence that says what it does."""

    written: Written
    sentence: str


class Consequence(NamedTuple):
    """One effect of a call, and the rest of a sentence that starts with "it"."""

    effect: Effect
    words: str


class Teachable(NamedTuple):
    """A program or a tool whose effect the operator can tell the gate."""

    setting: Literal["programs", "tools"]
    name: str


class Habit(NamedTuple):
    """A rule that would pass a call, and how often the operator has approved such calls."""

    rule: Rule
    approvals: int


class CallContext(NamedTuple):
    """What helps to judge a call by eye."""

    earlier: list[Record]
    overwritten: dict[str, str | None]
    """By path, the text that a whole-file write would replace. None if the file cannot be read."""
    consequences: tuple[Consequence, ...] = ()
    teachable: Teachable | None = None
    task: str | None = None
    """What its session was first asked to do."""


class Unavailable(NamedTuple):
    """Why a choice is not on offer."""

    reason: str


class Offer(NamedTuple):
    """What one scope would cover: for a time as a waiver, and for good as a rule."""

    waiver: Waiver | Unavailable
    rule: Rule | Unavailable


REACHES = HERE, Reach(project=True), Reach(project=True, any_agent=True)
"""Those that the panel offers."""
Offers = dict[tuple[Scope, Reach], Offer]
