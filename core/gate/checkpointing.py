"""Takes checkpoints at the moments that the hook sees. One that fails is a notice, and stops no agent."""

import contextlib
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, UserError, cause
from sofagent_tui.core.base.secrets import mask_start
from sofagent_tui.core.calls import queries
from sofagent_tui.core.calls.journal import workspace_of
from sofagent_tui.core.calls.records import Record
from sofagent_tui.core.checkpoints import records
from sofagent_tui.core.checkpoints.shadow import folder_of, opened
from sofagent_tui.core.checkpoints.snapshots import snapshot
from sofagent_tui.core.checkpoints.telling import take_news
from sofagent_tui.core.env.home import operator
from sofagent_tui.core.files import MB
from sofagent_tui.core.policy import Policy, load_policy
from sofagent_tui.core.sessions.messages import LEAD
from sofagent_tui.core.store import Store, storable
from sofagent_tui.core.store.facts import drop_fact, read_fact, set_fact
from sofagent_tui.core.vendors.call import Event

SECONDS = 10
"""How long an agent may be kept waiting for the checkpoints of one moment."""
_MINUTE, _HOUR = 60, 3600
_LONGEST_LABEL = 100
_MOST_IN_A_SAMPLE = 3
"""Of the loose objects, one in 256 is in the sample. So they are packed when there are about a thousand."""


class Taker:
    """Takes the checkpoints of one session at one moment."""

    def __init__(
        self, store: Store, policy: Policy, agent: records.Agent, clock: Callable[[], float]
    ) -> None:
        self._store, self._policy, self._agent, self._clock = store, policy, agent, clock
        self._deadline = time.monotonic() + SECONDS

    def at_event(self, event: Event) -> None:
        """At a prompt, at the end of a turn, or as the session starts or ends."""
        begun = list(queries.checkouts_with_open_turn(self._store, *self._agent))
        here = [workspace_of(event.cwd)] if os.path.isabs(event.cwd) else []
        if begun:
            close_turn(self._store, self._agent)
        if not self._policy.checkpoints:
            return
        if event.kind == "prompt":
            prompt = event.prompt.removeprefix(LEAD)
            self._start(here, " ".join(mask_start(prompt, _LONGEST_LABEL).split()))
        for workspace in begun if event.kind == "end" else ():
            self._take(workspace, "quit", say("session ends"))
        for workspace in dict.fromkeys((*here, *begun)) if event.kind == "stop" else ():
            self._take(workspace, "end", say("turn ends"))
            with self._noticed(workspace):
                self._tidy_if_due(workspace)

    def before_call(self, checkouts: list[str], starts_turn: bool, discarding: Record | None) -> None:
        if starts_turn:
            self._start(checkouts)
        if discarding:
            for workspace in checkouts:
                self._take(workspace, "discard", say("before {call}", call=discarding.summary))

    def _start(self, checkouts: list[str], prompt: str = "") -> None:
        """A turn counts as begun even if its checkpoint fails, or every call would wait for another try."""
        for workspace in checkouts:
            self._take(
                workspace,
                "start",
                say("turn starts: {prompt}", prompt=prompt) if prompt else say("turn starts"),
            )
            with contextlib.suppress(*EXPECTED):
                self._note_begun(workspace)
        with contextlib.suppress(*EXPECTED):
            self._tell_of_undos()

    def _tell_of_undos(self) -> None:
        """Queues the news as a message, which the reply to this very event can carry."""
        store, (vendor, session) = self._store, self._agent
        with store.writing(durable=False):
            if vendor and session and (news := take_news(store, self._agent)):
                from sofagent_tui.core.sessions import messages

                messages.add(store, vendor, storable(session), news, operator(), self._clock())

    def _note_begun(self, workspace: str) -> None:
        with self._store.writing(durable=False):
            begun = queries.checkouts_with_open_turn(self._store, *self._agent)
            if workspace not in begun:
                value = json.dumps({**begun, workspace: self._clock()})
                set_fact(self._store, queries.open_turn_fact(*self._agent), value, durable=False)

    def _take(self, workspace: str, kind: records.Kind, label: str) -> None:
        store, policy = self._store, self._policy
        if not os.path.isdir(workspace):
            return
        with self._noticed(workspace):
            if os.path.commonpath((os.path.realpath(os.path.expanduser("~")), workspace)) == workspace:
                raise UserError(say("{folder} is too wide to be a workspace", folder=workspace))
            with opened(
                folder_of(store.home, workspace), workspace, self._deadline - time.monotonic()
            ) as shadow:
                # Of calls that are made side by side, one takes it, and the others have waited for the lock.
                if kind == "start" and workspace in queries.checkouts_with_open_turn(store, *self._agent):
                    return
                try:
                    files = snapshot(
                        shadow, store.home, policy.largest_file_mb * MB, policy.checkpoints_mb * MB
                    )
                except UserError:
                    # Too late for this moment, but once the files are read the next checkpoint is quick.
                    if time.monotonic() >= self._deadline:
                        self._in_background(workspace)
                    raise
                with store.writing(durable=False):
                    records.add(store, workspace, files, kind, label, self._agent, self._clock())
                    if kind == "start":
                        self._note_begun(workspace)

    @contextlib.contextmanager
    def _noticed(self, workspace: str) -> Iterator[None]:
        """Turns any fault, even a bug of ours, into a notice: at most one an hour for a workspace."""
        try:
            yield
        except Exception as error:
            from sofagent_tui.core.store.notices import add_notice

            late = time.monotonic() >= self._deadline
            why = say("it took more than {n} s", n=SECONDS) if late else cause(error)
            text = say("No checkpoint of {workspace} was taken: {cause}", workspace=workspace, cause=why)
            once = f"checkpoint {workspace} {self._clock() // _HOUR}"
            with contextlib.suppress(*EXPECTED):
                add_notice(self._store, self._clock(), "warn", "checkpoints", text, once)

    def _tidy_if_due(self, workspace: str) -> None:
        """Has the checkpoints packed and pruned each hour, or sooner when there is much to pack."""
        store, now = self._store, self._clock()
        last = read_fact(store, "checkpoints tidied")
        sample = os.path.join(folder_of(store.home, workspace), "objects", "17")
        crowded = os.path.isdir(sample) and len(os.listdir(sample)) > _MOST_IN_A_SAMPLE
        due = abs(now - float(last)) >= (_MINUTE if crowded else _HOUR) if last else crowded
        if due or not last:
            set_fact(store, "checkpoints tidied", str(now), durable=False)
        if due:
            self._in_background()

    def _in_background(self, *workspace: str) -> None:
        """Starts `tidying`. It inherits no descriptor, as an agent waits for the hook's stdout to close."""
        nowhere = subprocess.DEVNULL
        words = [sys.executable, "-P", "-m", f"{__package__}.tidying", *self._store.home, *workspace]
        subprocess.Popen(
            words, stdin=nowhere, stdout=nowhere, stderr=nowhere, cwd="/", start_new_session=True
        )


def take_at(store: Store, event: Event) -> None:
    """Takes the checkpoints that are due at an event that is no call."""
    with contextlib.suppress(*EXPECTED):
        Taker(store, load_policy(store), (event.vendor, event.session), time.time).at_event(event)


def close_turn(store: Store, agent: records.Agent) -> None:
    """Has the session's next call take a checkpoint."""
    with store.writing(durable=False):
        drop_fact(store, queries.open_turn_fact(*agent))
