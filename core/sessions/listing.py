"""The sessions as the panel and the commands show them, in order of need."""

from __future__ import annotations

import contextlib
import os
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.base.secrets import mask_start
from sofagent_tui.core.base.times import iso
from sofagent_tui.core.calls import waiting
from sofagent_tui.core.env.programs import alive, lives
from sofagent_tui.core.env.projects import git_folder, project_of, read_git_file
from sofagent_tui.core.files.reading import stamp
from sofagent_tui.core.sessions import listeners, messages, rows, turns
from sofagent_tui.core.sessions.messages import Message
from sofagent_tui.core.sessions.rows import Row
from sofagent_tui.core.sessions.spending import Source, Spending, spending
from sofagent_tui.core.sessions.standing import (
    STATES,
    Parked,
    SessionState,
    Standing,
    known_of,
    parked_by_session,
    standing,
)
from sofagent_tui.core.store import Store
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.vendors.call import Asks, Ending
from sofagent_tui.core.vendors.steering import steering_of

Figures = Literal["none", "quick", "all"]
"""How far transcripts are read for tokens and cost. After `quick`, ask again while any is `reading`."""
_QUICK_SECONDS = 0.05
_LOOK_AGAIN = 30
"""After how many seconds a session is looked at although nothing of it seems to have changed."""


class Abilities(NamedTuple):
    """What can be done with a session now. Any can be stopped."""

    say: bool = False
    wake: bool = False
    """A message reaches it even while it is idle."""
    answer: bool = False
    """Its questions can be answered from here."""
    jump: bool = False
    """Its tmux pane is known."""


class Session(NamedTuple):
    """One run of one agent. Its texts have their secrets masked."""

    id: str
    name: str
    vendor: str
    session: str | None
    """The vendor's own id, which its calls and checkpoints have."""
    state: SessionState
    since: float
    """When its turn began, asked its question, or ended."""
    started_at: float
    last_seen: float
    project: str | None = None
    workspace: str | None = None
    branch: str | None = None
    """The one that its workspace has checked out now."""
    task: str | None = None
    asks: Asks | None = None
    parked: tuple[str, ...] = ()
    """The ids of its calls that wait, oldest first."""
    ending: Ending | None = None
    unseen: bool = False
    """Its turn has ended by itself, and the operator has not looked at it since."""
    last_message: str | None = None
    stopped_by: str | None = None
    subagents: tuple[str, ...] = ()
    """The descriptions of those that are running."""
    messages: tuple[Message, ...] = ()
    """The operator's latest, oldest first."""
    can: Abilities = Abilities()
    model: str | None = None
    spending: Spending | None = None
    """Its tokens, cost and context, if figures were asked for."""
    transcript: str | None = None
    host: str | None = None

    @property
    def need(self) -> tuple[float, float]:
        """Sorts by need: asking, waiting, done and not yet seen, working, then the rest, newest first."""
        if self.state == "done" and not self.unseen:
            return STATES.index("working") + 0.5, -self.since
        needed = self.state in ("asking", "waiting", "done")
        return STATES.index(self.state), self.since if needed else -self.started_at

    @property
    def question(self) -> str | None:
        """All that it asks, as one text."""
        return self.asks and "\n".join(each.text for each in self.asks.questions)

    @property
    def state_word(self) -> str:
        if self.state == "done" and self.ending != "finished":
            return {"failed": say("failed"), "interrupted": say("interrupted")}.get(self.ending or "") or say(
                "idle"
            )
        return {
            "asking": say("asks you"),
            "waiting": say("waits"),
            "done": say("done"),
            "working": say("working"),
            "stopped": say("stopped"),
            "gone": say("gone"),
        }[self.state]

    @property
    def place(self) -> str:
        """Such as `shop@coupons`."""
        return "@".join(filter(None, (os.path.basename(self.project or ""), self.branch)))

    def as_json(self) -> dict[str, object]:
        plain = "id name vendor session project workspace branch task state ending unseen last_message"
        asked = self.asks.questions if self.asks else ()
        spent = self.spending and self.spending.spent
        return {
            **{key: getattr(self, key) for key in plain.split()},
            "asks": self.question,
            "asks_kind": self.asks and self.asks.kind,
            "questions": [
                {**each._asdict(), "choices": list(each.choices), "descriptions": list(each.descriptions)}
                for each in asked
            ],
            "parked": list(self.parked),
            "stopped_by": self.stopped_by,
            "subagents": list(self.subagents),
            "messages": [
                {"text": text, "who": who, "queued_at": iso(queued), "delivered_at": iso(delivered)}
                for text, who, queued, delivered in self.messages
            ],
            "can": self.can._asdict(),
            "model": self.model,
            "tokens": spent and spent.tokens._asdict(),
            "cost": spent and spent.cost,
            "context": self.spending and self.spending.context,
            "context_window": self.spending and self.spending.window,
            "started_at": iso(self.started_at),
            "last_seen": iso(self.last_seen),
            "host": self.host,
        }


def stands(store: Store, row: Row, now: float) -> Standing:
    return standing(row, parked_by_session(store, now), lives, now)


def can_wake(store: Store, row: Row, ending: Ending | None) -> bool:
    steering = steering_of(row.vendor)
    if steering.wakes == "hook":
        return waiting.listening(store.home, waiting.SESSIONS, row.id)
    return steering.can_wake(known_of(row), ending)


def can_answer(store: Store, row: Row) -> bool:
    return waiting.listening(store.home, waiting.SESSIONS, listeners.question_pipe(row))


def describe(services: Services, found: list[Row], figures: Figures) -> list[Session]:
    """The sessions of these rows, in order of need."""
    store, now = services.store, services.clock()
    parked, branch, project = parked_by_session(store, now), cache(_branch), cache(_project)
    sessions = []
    for row in found:
        state, since, ending, unseen = _standing(row, parked, now)
        there = state != "gone"
        busy = there and ending in (None, "finished")
        session = Session(
            id=row.id,
            name=row.name,
            vendor=row.vendor,
            session=row.vendor_id,
            state=state,
            since=since,
            started_at=row.first_seen,
            last_seen=row.last_seen,
            project=row.project or project(row.workspace),
            workspace=row.workspace or None,
            branch=branch(row.workspace),
            task=row.task,
            asks=turns.asks_of(row) if state == "asking" else None,
            parked=tuple(parked.get((row.vendor, row.session), ())),
            ending=ending,
            unseen=unseen,
            last_message=row.last_message,
            stopped_by=row.stopped_by,
            subagents=tuple(each["description"] for each in turns.subagents_of(row) if busy),
            messages=tuple(messages.latest(store, row.vendor, row.session)),
            can=_abilities(store, row, state, ending) if there else Abilities(),
            model=row.model,
            transcript=row.transcript,
        )
        sessions.append(session)
    if figures != "none":
        sessions = list(map(_with_spending, sessions, spending_of(services, found, figures)))
    return sorted(sessions, key=lambda session: session.need)


def spending_of(services: Services, found: list[Row], figures: Figures) -> list[Spending]:
    """The tokens and cost of each of these rows' sessions."""
    sources = [Source(row.vendor, row.session, row.transcript) for row in found]
    return spending(services, sources, _QUICK_SECONDS if figures == "quick" else None)


def _standing(row: Row, parked: Parked, now: float) -> Standing:
    """`standing`, which reads files, is worked out again only once something of a session has changed."""
    if (row.vendor, row.session) in parked or not row.transcript:
        return standing(row, parked, lives, now)
    return _remembered_standing(row, _outside(row), now // _LOOK_AGAIN * _LOOK_AGAIN)


@lru_cache(maxsize=1000)
def _remembered_standing(row: Row, _outside: object, now: float) -> Standing:
    return standing(row, {}, lives, now)


def _outside(row: Row) -> tuple[object, ...] | None:
    """What a session's state depends on beside its row: its processes, and files of its vendor's."""
    if row.event == "end" or row.pid is not None and not alive(row.pid):
        return None
    return *map(stamp, steering_of(row.vendor).watched(known_of(row))), *map(alive, row.windows)


def _with_spending(session: Session, read: Spending) -> Session:
    """The hooks know best which subagents run. Those of an earlier release do not tell."""
    working = (mask_start(each.description, 200) for each in read.subagents if each.working)
    subagents = session.subagents or (tuple(filter(None, working)) if session.state == "working" else ())
    return session._replace(spending=read, model=read.model or session.model, subagents=subagents)


def revision(store: Store, now: float) -> str:
    """A text that differs when the recent sessions may have. Not every change of theirs is in the store."""
    outside: list[object] = [stamp(store.home.path(waiting.SESSIONS)), parked_by_session(store, now)]
    outside += map(_outside, rows.latest(store, now - rows.RECENT))
    return repr((store.stamp(), outside, now // _LOOK_AGAIN))


def _abilities(store: Store, row: Row, state: SessionState, ending: Ending | None) -> Abilities:
    return Abilities(
        bool(row.vendor_id and steering_of(row.vendor).carriers),
        can_wake(store, row, ending),
        state == "asking" and can_answer(store, row),
        row.tmux is not None,
    )


def _project(workspace: str) -> str | None:
    with contextlib.suppress(ValueError):
        return project_of(workspace) if workspace else None
    return None


def _branch(workspace: str) -> str | None:
    """None outside a repository, and with a detached HEAD."""
    with contextlib.suppress(*EXPECTED, ValueError):
        head = read_git_file(os.path.join(git_folder(workspace), "HEAD")).strip() if workspace else ""
        branch = head.removeprefix("ref: refs/heads/")
        # A repository that keeps its refs in a reftable has only this stand-in in the file.
        return branch if branch not in (head, ".invalid") else None
    return None
