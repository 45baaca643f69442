"""A scripted agent. Its payloads go through its vendor's adapter, and then through the real gate.

No command of its is ever run. An edit or a removal that the gate lets through is made here, inside the
demo's folder, and the rest is only written into its transcript.
"""

from __future__ import annotations

import json
import os
import threading
import uuid
from collections.abc import Callable
from pathlib import Path

from sofagent_tui.core.base.i18n import _
from sofagent_tui.core.base.times import HOUR
from sofagent_tui.core.calls.records import Record
from sofagent_tui.core.demo.dialects import DIALECTS, Json, Use
from sofagent_tui.core.demo.workspace import write
from sofagent_tui.core.env.home import operator
from sofagent_tui.core.gate import flow, queue, steering
from sofagent_tui.core.gate.events import note_event
from sofagent_tui.core.sessions import messages
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.vendors.call import Event, Question, Reply
from sofagent_tui.core.vendors.table import adapter

_WAIT = HOUR
"""For how long a call or a question waits for the operator."""


class Ended(Exception):
    """The demo is over."""


class Actor:
    """One session. It begins in the past, where nothing waits and no file is changed, until `go_live`."""

    def __init__(self, services: Services, vendor: str, folder: Path, began: float, pace: float) -> None:
        """`pace` is how many seconds each step takes in the past."""
        self._services, self._store, self._vendor = services, services.store, vendor
        self._past: float | None = began
        self._pace = pace
        self._over = threading.Event()
        self._dialect = DIALECTS[vendor](services.places.user_home, folder, self._now)
        self._heard = ""
        """The operator's last message, until it has been replied to."""
        self._send(self._dialect.payload("start"))

    @property
    def has_message(self) -> bool:
        return bool(self._heard)

    def go_live(self, over: threading.Event) -> None:
        """From now on it acts in real time, until `over` is set."""
        self._past, self._over = None, over

    def pause(self, seconds: float) -> None:
        if self._over.wait(seconds):
            raise Ended

    def prompt(self, words: str) -> None:
        self._dialect.log_prompt(words)
        self._send(self._dialect.payload("prompt", prompt=words))

    def reply(self, words: str) -> None:
        """Ends the turn, and says so if a message has reached it."""
        self._take_a_step()
        stop = self._event(self._dialect.stop(words))
        self._hear(steering.with_messages(self._store, stop, Reply(), self._now()))
        if self._heard:
            words = _("{reply} I have your message: “{message}”", reply=words, message=self._heard)
        self._heard = ""
        self._dialect.log_reply(words)
        self._send(self._dialect.stop(words))

    def quit(self) -> None:
        self._take_a_step()
        self._send(self._dialect.payload("end"))

    def shell(
        self, command: str, output: str = "", ok: bool = True, answer: queue.Settlement = "approved"
    ) -> bool:
        """Returns whether the gate let it through. `answer` is the operator's, should it park in the past."""
        return self._use(self._dialect.shell(command), output, ok, answer=answer)

    def read(self, name: str) -> None:
        self._use(self._dialect.read(name))

    def edit(self, name: str, new: str, old: str = "") -> None:
        """Replaces `old` in a file, or with no `old` writes the whole file."""
        file = self._dialect.folder / name

        def change() -> None:
            write(file, file.read_text(encoding="utf-8").replace(old, new) if old else new)

        self._use(self._dialect.edit(name, old, new), change=change)

    def remove(self, name: str) -> None:
        self._use(self._dialect.shell(f"rm {name}"), change=(self._dialect.folder / name).unlink)

    def ask(self, question: Question) -> str | None:
        """Puts a question as Claude Code does, and waits for the operator's answer."""
        choices = zip(question.choices, question.descriptions, strict=True)
        options = [{"label": label, "description": means} for label, means in choices]
        use = Use("AskUserQuestion", {"questions": [{"question": question.text, "options": options}]})
        call_id, allowed = self._call(use, "approved")
        if not allowed:
            return None
        self._send(dialog := self._dialect.call("PermissionRequest", call_id, use))
        reply = steering.answer_question(self._store, self._event(dialog), dialog, _WAIT, self._over.is_set)
        self.pause(0)
        answer = None
        if reply.stdout:
            decision = json.loads(reply.stdout)["hookSpecificOutput"]["decision"]
            answer = str(decision["updatedInput"]["answers"][question.text])
        self._report(call_id, use, answer or "", answer is not None)
        return answer

    def wait_for_message(self) -> None:
        """Sits idle as Claude Code does, until the operator's message wakes it."""
        idle = self._event(self._dialect.stop(""))
        self._hear(steering.wake_when_told(self._store, idle, self._over.is_set))
        self.pause(0 if self._heard else _WAIT)

    def _use(
        self,
        use: Use,
        output: str = "",
        ok: bool = True,
        change: Callable[[], None] | None = None,
        answer: queue.Settlement = "approved",
    ) -> bool:
        call_id, allowed = self._call(use, answer)
        if allowed:
            if change and self._past is None:
                change()
            self._report(call_id, use, output, ok)
        return allowed

    def _call(self, use: Use, answer: queue.Settlement) -> tuple[str, bool]:
        """Puts a call to the gate. Returns its id, and whether it may run."""

        def answer_in_the_past(parked: Record) -> None:
            if self._past is not None:
                self._past += 25
                queue.settle(self._store, parked.id, answer, operator(), self._past)

        self._take_a_step()
        self._dialect.log_call(call_id := f"call_{uuid.uuid4().hex}", use)
        event = self._event(self._dialect.call("call", call_id, use))
        assert event.call
        caller = flow.Caller(_WAIT, os.getpid(), self._vendor, self._over.is_set, answer_in_the_past, event)
        decided = flow.ask(self._store, event.call, caller, self._now)
        self.pause(0)
        reply = steering.after_call(self._store, event, decided, Reply("{}"), self._now())
        if allowed := decided.answer.decision in ("allow", "pass"):
            self._hear(reply)
        else:
            self._dialect.log_result(call_id, use, _("The gate did not let this call run."), False)
        return call_id, allowed

    def _report(self, call_id: str, use: Use, output: str, ok: bool) -> None:
        self._dialect.log_result(call_id, use, output, ok)
        self._send(self._dialect.outcome(call_id, use, output, ok))

    def _send(self, payload: Json) -> None:
        """Reports an event that is no call."""
        note_event(self._store, event := self._event(payload), os.getpid(), self._now())
        if event.kind != "stop":
            self._hear(steering.with_messages(self._store, event, Reply(), self._now()))

    def _hear(self, reply: Reply) -> None:
        """Notes the message that a hook's reply carries, if it has one."""
        if reply.stderr or json.loads(reply.stdout or "{}"):
            self._heard = messages.latest(self._store, self._vendor, self._dialect.session, 1)[0].text

    def _event(self, payload: Json) -> Event:
        return adapter(self._vendor).parse(payload)

    def _take_a_step(self) -> None:
        self.pause(0)
        if self._past is not None:
            self._past += self._pace

    def _now(self) -> float:
        return self._services.clock() if self._past is None else self._past
