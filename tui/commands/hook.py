"""`hook VENDOR`: a payload in, one reply out. Whatever goes wrong, a call is denied in the vendor's own form."""

from __future__ import annotations

import os
import signal
import sys
import time

from sofagent_tui.core.gate.agents import VENDORS, adapter
from sofagent_tui.core.gate.call import Answer, Event, Reply
from sofagent_tui.core.home import find_home
from sofagent_tui.core.i18n import say
from sofagent_tui.core.problems import UserError, cause
from sofagent_tui.core.store import Store

MAX_PAYLOAD = 64 << 20
_GRACE = 20
"""Seconds beyond the wait after which the hook denies whatever it is stuck on. The vendor's limit is later."""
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
        reply = _Hook(vendor, out).reply([word for word in words if word != vendor])
    try:
        with open(out, "w", encoding="ascii") as stdout:
            stdout.write(reply.stdout and reply.stdout + "\n")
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
        self.event: Event | None = None

    def reply(self, words: list[str]) -> Reply:
        stops = signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGALRM
        try:
            for number in stops:
                signal.signal(number, _interrupt)
            reply = self._serve(words)
            signal.pthread_sigmask(signal.SIG_BLOCK, stops)
        except BaseException as error:
            signal.pthread_sigmask(signal.SIG_BLOCK, stops)
            if self.event and self.event.kind != "call":
                # To block the end of a turn would keep the agent running.
                return Reply(code=1, stderr=f"sofagent-tui: {cause(error)}")
            reason = f"Denied because the sofagent-tui gate failed: {cause(error)}"
            return adapter(self.vendor).reply(self.name, Answer("deny", reason))
        return reply

    def _serve(self, words: list[str]) -> Reply:
        from sofagent_tui.core.gate import flow, journal
        from sofagent_tui.core.gate.parent import Parent

        parent = Parent(self.out, behind_shells=True)
        signal.alarm(_GRACE)
        event = self.event = self._read_event()
        flags = _flags(words)
        wait = seconds(flags["--wait"]) if "--wait" in flags else flow.DEFAULT_WAIT
        signal.alarm(int(wait) + _GRACE)
        store = Store(find_home(flags.get("--store"), flags.get("--settings")))
        if event.call is None:
            if event.kind != "other":
                journal.note_event(store, event, parent.pid, time.time())
            return Reply()
        caller = flow.Caller(wait, parent.pid, self.route, parent.gone)
        return adapter(self.vendor).reply(event.name, flow.ask(store, event.call, caller).answer)

    def _read_event(self) -> Event:
        from sofagent_tui.core.files import decode
        from sofagent_tui.core.jsonfile import parse_object

        data = sys.stdin.buffer.read(MAX_PAYLOAD + 1)
        if len(data) > MAX_PAYLOAD:
            raise UserError(say("the payload is larger than the limit of {size} MB", size=MAX_PAYLOAD >> 20))
        payload = parse_object(decode(data, "stdin"), "stdin")
        if isinstance(name := payload.get("hook_event_name"), str):
            self.name = name
        return adapter(self.vendor).parse(payload)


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


def _interrupt(number: int, _frame: object) -> None:
    if number == signal.SIGALRM:
        raise UserError(say("it took too long"))
    raise UserError(say("it was stopped by signal {n}", n=number))
