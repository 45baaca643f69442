"""`hook VENDOR`: a payload in, a reply out. Whatever goes wrong, a call is denied in the vendor's form."""

from __future__ import annotations

import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING, Any

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError, UserError, cause
from sofagent_tui.core.env.home import Home, find_home, git_root
from sofagent_tui.core.store import Store
from sofagent_tui.core.vendors.call import Answer, Call, Event, Reply
from sofagent_tui.core.vendors.hook_terms import (
    DEFAULT_WAIT,
    FAILED,
    GRACE,
    NO_CALL,
    PROBE,
    TRIAL,
    WAKE,
    probe_answer,
)
from sofagent_tui.core.vendors.table import VENDORS, adapter, effects_of, sender

if TYPE_CHECKING:
    from sofagent_tui.core.calls.records import Record
    from sofagent_tui.core.env.parent import Parent

_BRIEF_SECONDS = 8
_SWITCHES = ("--brief", NO_CALL, WAKE)
_FLAGS = ("--wait", "--store", "--settings", "--repo", "--data", "--lang")


def main(words: list[str]) -> int:
    # One stray line on stdout would turn a denial into an allow, so nothing else can reach it.
    out = os.dup(1)
    os.dup2(2, 1)
    vendor = next((word for word in words if word in VENDORS), None)
    if vendor is None:
        names = ", ".join(VENDORS)
        reply = Reply(code=2, stderr=f"sofagent-tui: hook needs the name of a vendor: one of {names}")
    else:
        reply = _Hook(vendor, out).reply(words[: words.index(vendor)] + words[words.index(vendor) + 1 :])
    try:
        with open(out, "wb") as stdout:
            stdout.write(f"{reply.stdout}\n".encode() if reply.stdout else b"")
    except OSError:
        return 2
    if reply.stderr:
        print(reply.stderr, file=sys.stderr)
    return reply.code


class _Hook:
    def __init__(self, vendor: str, out: int) -> None:
        self.route = self.vendor = vendor
        self.out = out
        self.name: str | None = None
        self.is_question = False
        self.stopped = False

    def reply(self, words: list[str]) -> Reply:
        stops = signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGALRM
        try:
            for number in stops:
                signal.signal(number, self._interrupt)
            reply = self._serve(words)
            signal.pthread_sigmask(signal.SIG_BLOCK, stops)
        except BaseException as error:
            signal.pthread_sigmask(signal.SIG_BLOCK, stops)
            if self.is_question:
                # Any other ending would close the dialog in which the agent asks.
                return Reply(stderr=f"sofagent-tui: {cause(error)}")
            if not self._is_call(words):
                # To block the end of a turn would keep the agent running.
                return Reply(code=1, stderr=f"sofagent-tui: {cause(error)}")
            return adapter(self.vendor).reply(self.name, Answer("deny", FAILED + cause(error)))
        return reply

    def _interrupt(self, number: int, _frame: object) -> None:
        if number == signal.SIGALRM:
            raise UserError(say("it took too long"))
        self.stopped = True
        raise UserError(say("it was stopped by signal {n}", n=number))

    def _gone(self, parent: Parent) -> Callable[[], bool]:
        """Tells a wait to end. A signal's error is lost if it lands in a step that is allowed to fail."""
        return lambda: self.stopped or parent.gone()

    def _is_call(self, words: list[str]) -> bool:
        """Whatever is not known to be something else."""
        unknown = "other" if NO_CALL in words or WAKE in words else "call"
        return adapter(self.vendor).KINDS.get(self.name or "", unknown) == "call"

    def _serve(self, words: list[str]) -> Reply:
        from sofagent_tui.core.env.parent import Parent

        parent = Parent(self.out, behind_shells=True)
        signal.alarm(GRACE)
        payload = self._read_payload()
        vendor = adapter(self.vendor)
        event = vendor.parse(payload)
        self.name, flags = event.name, _flags([word for word in words if word not in _SWITCHES])
        self.is_question = event.kind == "ask" and "tool_name" in payload
        wait = seconds(flags["--wait"]) if "--wait" in flags else DEFAULT_WAIT
        home = find_home(flags.get("--store"), flags.get("--settings"))
        if event.kind == "other":
            return Reply()
        if event.call and PROBE in payload:
            _rehearse(home, event.call)
            if TRIAL in payload:
                from sofagent_tui.core.gate.trial import park_test_call

                signal.alarm(int(wait) + GRACE)
                park_test_call(home, event.call, payload[TRIAL], wait, self._gone(parent))
            return vendor.reply(event.name, probe_answer(payload[PROBE]))
        with closing(Store(home, one_thread=True)) as store:
            if event.call:
                signal.alarm(int(wait) + GRACE)
                return self._gate(store, event, event.call, parent, wait)
            if WAKE in words:
                from sofagent_tui.core.gate.steering import wake_when_told

                signal.alarm(0)
                return wake_when_told(store, event, self._gone(parent))
            reply = self._note(store, event, parent)
            if self.is_question:
                from sofagent_tui.core.gate.steering import answer_question

                signal.alarm(int(wait) + GRACE)
                return answer_question(store, event, payload, wait, self._gone(parent))
        lessons = _brief(home, event, flags) if event.kind == "start" and "--brief" in words else ""
        return vendor.briefing(lessons) if lessons else reply

    def _gate(self, store: Store, event: Event, call: Call, parent: Parent, wait: float) -> Reply:
        from sofagent_tui.core.gate import flow

        pid = _agent_pid(store, event, parent)
        caller = flow.Caller(
            wait, pid, self.route, self._gone(parent), lambda parked: _remind(store, parked), event
        )
        decided = flow.ask(store, call, caller)
        reply = adapter(self.vendor).reply(event.name, decided.answer)
        unusual = decided.answer.decision == "deny" or call.prompt or event.asks or event.delegates
        if unusual or self._has_message(store, event):
            from sofagent_tui.core.gate.steering import after_call

            reply = after_call(store, event, decided, reply, time.time())
            _announce(store)
        return reply

    def _note(self, store: Store, event: Event, parent: Parent) -> Reply:
        """Records an event that is no call, and replies with any message that it can carry."""
        from sofagent_tui.core.gate.events import note_event

        # With a message the turn goes on, so its end is no news.
        if event.kind == "stop" and (going_on := self._messages(store, event)).stdout:
            return going_on
        note_event(store, event, _agent_pid(store, event, parent), time.time())
        reply = self._messages(store, event)
        if event.kind in ("stop", "ask"):
            _announce(store)
        return reply

    def _messages(self, store: Store, event: Event) -> Reply:
        if not (self._has_message(store, event) and self._is_heard()):
            return Reply()
        from sofagent_tui.core.gate.steering import with_messages

        return with_messages(store, event, Reply(), time.time())

    def _has_message(self, store: Store, event: Event) -> bool:
        from sofagent_tui.core.sessions.seen import has_message

        return has_message(store, event.vendor, event.session)

    def _is_heard(self) -> bool:
        """Hooks that an earlier release installed throw some replies away, and a message would be lost."""
        return not os.path.samestat(os.fstat(self.out), os.stat(os.devnull))

    def _read_payload(self) -> dict[str, Any]:
        from sofagent_tui.core.files.jsonfile import read_payload

        payload = read_payload()
        self.vendor = sender(payload, self.route)
        if isinstance(name := payload.get("hook_event_name"), str):
            self.name = name
        return payload


def _agent_pid(store: Store, event: Event, parent: Parent) -> int | None:
    from sofagent_tui.core.sessions.seen import pid_of

    # A session that starts may be one that is resumed in another process.
    return parent.pid(lambda: None if event.kind == "start" else pid_of(store, event.vendor, event.session))


def _announce(store: Store) -> None:
    from sofagent_tui.core.notify.parked import announce_session

    announce_session(store)


def _remind(store: Store, record: Record) -> None:
    from sofagent_tui.core.notify.parked import remind

    remind(store, record)


def _brief(home: Home, event: Event, flags: dict[str, str]) -> str:
    """For the agent's folder, which need not be the one that the hook runs in."""
    signal.alarm(_BRIEF_SECONDS)
    from sofagent_tui.core.env.locations import find_places
    from sofagent_tui.core.store.services import Services
    from sofagent_tui.core.think.brief import brief

    places = find_places(flags.get("--repo") or git_root(event.cwd) or event.cwd, flags.get("--data"))
    return brief(Services(places, Store(home, read_only=True)))


def _rehearse(home: Home, call: Call) -> None:
    """Does all that a real call needs, short of writing."""
    from sofagent_tui.core.calls.queries import require_readable
    from sofagent_tui.core.policy import judge, load_policy

    with closing(Store(home, read_only=True)) as store:
        require_readable(store)
        judge(call, effects_of(call), load_policy(store), store, time.time())
    nearest = home.folder
    while not os.path.lexists(nearest):
        nearest = os.path.dirname(nearest)
    writable = os.path.isdir(nearest) and os.access(nearest, os.W_OK | os.X_OK)
    if not writable or os.path.exists(store.path) and not os.access(store.path, os.W_OK):
        raise FileError(store.path, say("cannot be written"))


def seconds(text: str) -> float:
    try:
        if 0 <= (value := float(text)) <= 7 * 86400:
            return value
    except ValueError:
        pass
    raise UserError(say("--wait takes a number of seconds up to a week, not '{text}'", text=text))


def _flags(words: list[str]) -> dict[str, str]:
    parts = [part for word in words for part in (word.split("=", 1) if word.startswith("--") else [word])]
    if len(parts) % 2 or any(flag not in _FLAGS for flag in parts[::2]):
        raise UserError(say("hook does not understand '{words}'", words=" ".join(words)))
    return dict(zip(parts[::2], parts[1::2], strict=True))
