"""Another host's node: it keeps a link to the host, and has each method of `Served` run there."""

from __future__ import annotations

import contextlib
import itertools
import os
import random
import socket
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar, cast

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError, cause
from sofagent_tui.core.env.home import operator
from sofagent_tui.core.env.hosts import CONNECT_SECONDS, Host, HostState
from sofagent_tui.core.mcp.messages import Message, part
from sofagent_tui.core.remote.advice import LOGIN_REFUSED
from sofagent_tui.core.remote.differences import patched
from sofagent_tui.core.remote.link import Dropped, Link, broken
from sofagent_tui.core.remote.protocol import RECEIPT, VERSION, Hello, Method, Served, Welcome, methods
from sofagent_tui.core.remote.wire import Malformed, pack, unpack
from sofagent_tui.core.store.services import Services

T = TypeVar("T")
PING_SECONDS = 7.0
LATE_SECONDS = 3.0
"""A host whose answer to a ping takes longer counts as down until it comes."""
SILENT_SECONDS = 10.0
"""With a ping unanswered and no byte for so long, the link is given up."""
FIRST_PAUSE, LONGEST_PAUSE = 1.0, 15.0
_PAUSE_AFTER_REFUSAL = 300.0
"""Many servers ban an address whose logins keep failing."""


@dataclass
class _Followed:
    method: Method
    params: Message
    gap: float
    deliver: Callable[[Any], None]
    last: Any = None
    """The last reply, as JSON. The next update is its difference from this."""
    problem: str | None = None


class _Methods:
    """Stands for a `Served`: a call of any of its methods goes to one function."""

    def __init__(self, call: Callable[..., Any]) -> None:
        self._call = call

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in methods():
            raise AttributeError(f"'{name}' is not served to other hosts")
        return partial(self._call, methods()[name])


class Remote:
    """One host. It connects in a thread of its own, and again whenever the link ends, until `close`."""

    def __init__(
        self,
        services: Services,
        host: Host,
        present: bool = False,
        on_state: Callable[[], None] = lambda: None,
        on_news: Callable[[str], None] = lambda text: None,
    ) -> None:
        """`on_news` is told how a change has ended, if its caller could not be. Any thread may call these."""
        self.host, self._services, self._on_state, self._on_news = host, services, on_state, on_news
        self._hello = Hello(VERSION, f"{operator()}@{socket.gethostname()}", services.read_only, present)
        self.node = cast(Served, _Methods(self._call))
        """Its methods block, and raise at once while the host is down."""
        self.state = HostState(host.name)
        self.ahead = 0.0
        """By how many seconds its clock is ahead of ours."""
        self._link: Link | None = None
        self._followed: dict[int, _Followed] = {}
        self._numbers = itertools.count(1)
        self._unknown: dict[str, str] = {}
        """By receipt, the changes whose replies were lost."""
        self._attempts, self._closed = 0, False
        self._changed, self._hurried = threading.Condition(), threading.Event()
        threading.Thread(target=self._keep_connected, daemon=True).start()

    def wait_for_first_attempt(self) -> HostState:
        with self._changed:
            self._changed.wait_for(lambda: self._attempts or self._closed)
        return self.state

    def hurry(self) -> None:
        """Has a host that is down tried again now."""
        self._hurried.set()

    def close(self) -> None:
        with self._changed:
            self._closed, link = True, self._link
            self._changed.notify_all()
        self._hurried.set()
        if link:
            link.end(say("the link has closed"))

    def follow(
        self, read: Callable[[Served], T], deliver: Callable[[T], None], gap: float
    ) -> Callable[[], None]:
        """Has the host send the result of `read` whenever it changes. Returns what ends that.

        `read` makes one call of a reading method, and returns its result as it is.
        """
        noting = _Methods(lambda method, *args, **named: (method, method.pack_arguments(*args, **named)))
        method, params = cast(tuple[Method, Message], read(cast(Served, noting)))
        with self._changed:
            number = next(self._numbers)
            self._followed[number] = _Followed(method, params, gap, deliver)
            if self._link and self.state.version:
                self._ask_to_follow(self._link, number)

        def stop() -> None:
            with self._changed:
                del self._followed[number]
                if self._link and self.state.version:
                    self._link.ask("unfollow", {"number": number})
            self._note_problems()

        return stop

    # Calling

    def _call(self, method: Method, /, *args: object, **named: object) -> Any:
        if not method.reads:
            self._services.require_writable()
        params, receipt = method.pack_arguments(*args, **named), os.urandom(12).hex()
        link, attempts = self._link, self._attempts
        if link is None or not self.state.up:
            raise UserError(self.state.why_not or "")
        try:
            reply = link.ask(method.name, params if method.reads else {**params, RECEIPT: receipt}).result()
        except Dropped as error:
            if method.reads:
                raise UserError(self._about(error.message)) from None
            what = " ".join([method.name, *(each for each in args[:2] if isinstance(each, str))])[:80]
            reply = self._recover(receipt, what, attempts)
        if self.state.read_only and not method.reads and "error" in reply:
            raise UserError(say("{host} lets you look, but change nothing.", host=self.host.name))
        try:
            return self._result(method.types["return"], reply)
        except UserError as error:
            raise UserError(self._about(error.message)) from None

    def _recover(self, receipt: str, what: str, attempts: int) -> Message:
        """Asks on the next link for a reply that was lost. The change itself is never sent again."""
        with self._changed:
            self._changed.wait_for(lambda: self._attempts > attempts or self._closed)
            link = self._link if self.state.up else None
        with contextlib.suppress(Dropped):
            if link:
                return link.ask("receipt", {RECEIPT: receipt}).result()
        self._unknown[receipt] = what
        text = say("The link dropped, so it is not known whether this was done. Look again when it is back.")
        raise UserError(self._about(text))

    def _ask_about_unknown(self, link: Link) -> None:
        def answered(receipt: str, what: str, reply: Future[Message]) -> None:
            outcome: str = say("It was done.")
            try:
                self._result(Any, reply.result())
            except Dropped:
                self._unknown[receipt] = what
                return
            except UserError as error:
                outcome = error.message
            name = self.host.name
            self._on_news(
                say("{host} is back. About '{what}': {outcome}", host=name, what=what, outcome=outcome)
            )

        for receipt in list(self._unknown):
            what = self._unknown.pop(receipt)
            link.ask("receipt", {RECEIPT: receipt}).add_done_callback(partial(answered, receipt, what))

    def _result(self, kind: Any, reply: Message) -> Any:
        try:
            if "error" in reply:
                error = part(reply, "error")
                raise UserError(_shortened(unpack(str, error.get("data", error.get("message")))))
            return unpack(kind, reply.get("result"), self.host.name)
        except Malformed as fault:
            raise UserError(broken(fault)) from None

    def _about(self, text: str) -> str:
        return say("{place}: {message}", place=self.host.name, message=text)

    # Following

    def _ask_to_follow(self, link: Link, number: int) -> None:
        followed = self._followed[number]
        followed.last = None

        def answered(reply: Future[Message]) -> None:
            if reply.exception() is None and "error" in reply.result():
                self._deliver(followed, reply.result())

        request = {"number": number, "method": followed.method.name, "params": followed.params}
        link.ask("follow", {**request, "gap": followed.gap}).add_done_callback(answered)

    def _updated(self, update: Message) -> None:
        if followed := self._followed.get(unpack(int, update.get("number"))):
            followed.last = patched(followed.last, update.get("change"))
            self._deliver(followed, unpack(dict[str, Any], followed.last))

    def _deliver(self, followed: _Followed, reply: Message) -> None:
        try:
            followed.deliver(self._result(followed.method.types["return"], reply))
            followed.problem = None
        except UserError as error:
            followed.problem = error.message
        self._note_problems()

    def _note_problems(self) -> None:
        with self._changed:
            problems = (each.problem for each in self._followed.values())
            self._set(problem=next(filter(None, problems), None))

    # Staying connected

    def _set(self, **fields: Any) -> None:
        with self._changed:
            before, self.state = self.state, self.state._replace(**fields)
            if self.state != before:
                self._on_state()

    def _keep_connected(self) -> None:
        pause = FIRST_PAUSE
        while not self._closed:
            attempts, began = self._attempts, time.monotonic()
            try:
                self._stay(self._connect())
            except Exception as error:
                why = cause(error)
            if self._link:
                self._link.end(why)
            with self._changed:
                was_up, self._link = self._attempts > attempts, None
                self._set(up=False, version=None, error=why)
                self._attempts += not was_up
                self._changed.notify_all()
            # A link that has held is tried again at once. One that keeps failing is left alone ever longer.
            pause = 0 if was_up and time.monotonic() - began > LONGEST_PAUSE else max(FIRST_PAUSE, 2 * pause)
            pause = _PAUSE_AFTER_REFUSAL if LOGIN_REFUSED in why else min(pause, LONGEST_PAUSE)
            self._hurried.wait(pause * random.uniform(0.5, 1))
            self._hurried.clear()

    def _connect(self) -> Link:
        with self._changed:
            if self._closed:
                raise Dropped(say("the link has closed"))
            link = self._link = Link(self.host, self._updated)
        reply = link.ask("hello", pack(Hello, self._hello))
        if not wait([reply], 2 * CONNECT_SECONDS).done:
            raise Dropped(say("no answer within {n} s", n=2 * CONNECT_SECONDS))
        if (theirs := part(reply.result(), "result").get("protocol", VERSION)) != VERSION:
            raise Dropped(
                say(
                    "it speaks protocol {theirs} and this machine {ours}: upgrade the older sofagent-tui",
                    theirs=str(theirs)[:20],
                    ours=VERSION,
                )
            )
        welcome: Welcome = self._result(Welcome, reply.result())
        with self._changed:
            self._set(version=welcome.version[:40] or "?", read_only=welcome.read_only)
            for number in self._followed:
                self._ask_to_follow(link, number)
        self._ping(link, first=True)
        return link

    def _stay(self, link: Link) -> None:
        """Pings until the link ends, and raises why it did."""
        while not wait([link.ended], PING_SECONDS).done:
            self._ping(link)
        raise Dropped(link.ended.result())

    def _ping(self, link: Link, first: bool = False) -> None:
        sent, reply = time.monotonic(), link.ask("ping")
        while not wait([reply], LATE_SECONDS).done:
            self._set(up=False, error=say("it does not answer"))
            if time.monotonic() - max(sent, link.heard) > SILENT_SECONDS:
                raise Dropped(say("it does not answer"))
        took = time.monotonic() - sent
        ahead = self._result(float, reply.result()) + took / 2 - self._services.clock()
        # The reading is only as exact as the round trip is short, and rows must not change places for that.
        if abs(ahead - self.ahead) > 0.1 + (0 if first else took):
            self.ahead = ahead
        with self._changed:
            self._attempts += first
            self._set(up=True, error=None)
            self._changed.notify_all()
        self._ask_about_unknown(link)


def _shortened(text: str) -> str:
    return text if len(text) <= 1000 else f"{text[:1000]}…"
