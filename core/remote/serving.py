"""The host's end of a link: answers one panel or command until that goes away."""

from __future__ import annotations

import contextlib
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from typing import Any

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, cause
from sofagent_tui.core.base.safetext import visible
from sofagent_tui.core.env.home import NAME, act_for
from sofagent_tui.core.files.wakeups import Watcher
from sofagent_tui.core.files.watch import Follower
from sofagent_tui.core.mcp.messages import INVALID_REQUEST, PARSE_ERROR, Id, Message, encode, id_of
from sofagent_tui.core.mcp.pipes import MAX_LINE, Outbox, lines
from sofagent_tui.core.remote import receipts
from sofagent_tui.core.remote.differences import difference
from sofagent_tui.core.remote.protocol import (
    BAD_PARAMS,
    FAILED,
    NO_SUCH_METHOD,
    RECEIPT,
    VERSION,
    Hello,
    Method,
    Served,
    Welcome,
    failure,
    methods,
    read_message,
)
from sofagent_tui.core.remote.wire import Malformed, pack, unpack
from sofagent_tui.core.store import Store
from sofagent_tui.core.store.services import Services

GONE_SECONDS = 30
"""A panel pings every few seconds. After so long a silence it no longer counts as somebody being there."""
_WORKERS, _MOST_WAITING, _MOST_FOLLOWED = 8, 64, 16
_LEAST_GAP = 0.02


class Server:
    def __init__(self, services: Services, node_for: Callable[[Services], Served]) -> None:
        self._services, self._node_for = services, node_for
        self._node: Served | None = None
        self._present = False
        self._followers: dict[int, Follower[Message]] = {}
        self._watcher = Watcher(self._folders, self._stir)
        # Each kind has its own threads, so that no amount of reading holds up an answer.
        self._pools = {reads: ThreadPoolExecutor(_WORKERS) for reads in (True, False)}
        self._room = threading.Semaphore(_MOST_WAITING)
        self._ended, self._written = threading.Event(), threading.Event()
        self._heard = time.monotonic()

    def run(self, source: int, sink: int) -> None:
        """Serves until the link ends. A change that has begun is finished first."""
        self._outbox = Outbox(sink, self._output_ended)
        self._outbox.put(b"\n")  # It ends whatever a login script has printed.
        threading.Thread(target=self._read, args=(source,), daemon=True).start()
        while not self._ended.wait(2) and time.monotonic() - self._heard < GONE_SECONDS:
            self._be_present()
        self._ended.set()
        for follower in list(self._followers.values()):
            follower.stop()
        self._watcher.stop()
        if self._node:
            self._node.close()
        for pool in self._pools.values():
            pool.shutdown()
        self._outbox.close()
        self._written.wait(GONE_SECONDS)

    def _output_ended(self) -> None:
        self._written.set()
        self._ended.set()

    def _read(self, source: int) -> None:
        try:
            for line in lines(source, lambda: setattr(self, "_heard", time.monotonic())):
                self._outbox.wait_below(MAX_LINE)
                if self._ended.is_set():
                    return
                try:
                    self._take(read_message(line))
                except Malformed as error:
                    self._reply(None, failure(PARSE_ERROR, str(error)))
        finally:
            self._ended.set()

    def _take(self, message: Message) -> None:
        request, name, params = id_of(message), message.get("method"), message.get("params", {})
        if request is None or not isinstance(name, str) or not isinstance(params, dict):
            return self._reply(request, failure(INVALID_REQUEST, "a request has an id, a method and params"))
        if (self._node is None) != (name == "hello"):
            return self._reply(request, failure(INVALID_REQUEST, "'hello' comes first, and only once"))
        quick = {"hello": self._hello, "ping": self._ping, "follow": self._follow, "unfollow": self._unfollow}
        method = methods().get(name)
        if name in quick:
            self._reply(request, _attempt(lambda: quick[name](params)))
        elif name == "receipt" or method and not method.reads:
            self._later(request, False, lambda: self._change(method, params))
        elif method:
            self._later(request, True, lambda: self._call(method, params))
        else:
            self._reply(request, _unknown(name))

    def _later(self, request: Id, reads: bool, work: Callable[[], Message]) -> None:
        def run() -> None:
            self._reply(request, _attempt(work))
            self._room.release()

        self._room.acquire()
        with contextlib.suppress(RuntimeError):  # The link has just ended.
            self._pools[reads].submit(run)

    def _reply(self, request: Id | None, outcome: Message) -> None:
        line = encode({"jsonrpc": "2.0", "id": request, **outcome})
        if len(line) > MAX_LINE:
            line = encode({"jsonrpc": "2.0", "id": request, **_too_large()})
        self._outbox.put(line)

    # The protocol's own methods

    def _hello(self, params: Message) -> Message:
        if params.get("protocol") == VERSION:
            hello: Hello = unpack(Hello, params)
            if hello.read_only:
                store = Store(self._services.home, read_only=True)
                self._services = Services(self._services.places, store, self._services.clock)
            act_for(_origin(hello.who))
            self._node = self._node_for(self._services)
            self._present = hello.present and not self._services.read_only
            self._be_present()
        return {"result": pack(Welcome, Welcome(VERSION, version(NAME), self._services.read_only))}

    def _ping(self, _params: Message) -> Message:
        return {"result": round(self._services.clock(), 2)}

    def _follow(self, params: Message) -> Message:
        """Sends an `update` with a reading method's result, and another whenever that differs."""
        number, gap = unpack(int, params.get("number")), unpack(float, params.get("gap"))
        name, arguments = unpack(str, params.get("method")), unpack(dict[str, Any], params.get("params"))
        if (method := methods().get(name)) is None or not method.reads:
            return _unknown(name)
        if number in self._followers or len(self._followers) >= _MOST_FOLLOWED:
            raise Malformed(f"at most {_MOST_FOLLOWED} values can be followed, each under its own number")
        last: Message = {}

        def poll() -> Message | None:
            nonlocal last
            self._outbox.wait_below(1 << 16)  # On a slow link, values are skipped and do not pile up.
            now = _attempt(lambda: self._call(method, arguments))
            if now != last and len(encode(now)) > MAX_LINE - (1 << 20):
                now = _too_large()
            before, last = last, now
            return None if now == before else {"number": number, "change": difference(before, now)}

        def send(update: Message) -> None:
            self._outbox.put(encode({"jsonrpc": "2.0", "method": "update", "params": update}))

        gap = max(gap, _LEAST_GAP)
        self._followers[number] = Follower(poll, send, lambda _error: None, gap, max(1.5, 2 * gap))
        self._followers[number].start()
        self._watcher.start()
        return {"result": None}

    def _unfollow(self, params: Message) -> Message:
        if follower := self._followers.pop(unpack(int, params.get("number")), None):
            follower.stop()
        return {"result": None}

    # The node's methods

    def _call(self, method: Method, params: Message) -> Message:
        result = getattr(self._node, method.name)(**method.unpack_arguments(params))
        return {"result": pack(method.types["return"], result)}

    def _change(self, method: Method | None, params: Message) -> Message:
        """Makes a change or, with no method, says what became of one."""
        self._services.require_writable()
        home, receipt = self._services.home, params.pop(RECEIPT, None)
        if method is None:
            return receipts.outcome(home, receipt)
        reply = receipts.once(home, receipt, lambda: _attempt(lambda: self._call(method, params)))
        self._stir()
        receipts.prune(home)
        return reply

    def _be_present(self) -> None:
        if self._node and self._present:
            with contextlib.suppress(*EXPECTED):
                self._node.be_present()

    def _folders(self) -> list[Any]:
        return [self._services.home.folder, *(each.path for each in self._services.places.candidates())]

    def _stir(self) -> None:
        for follower in list(self._followers.values()):
            follower.stir()


def _attempt(work: Callable[[], Message]) -> Message:
    try:
        return work()
    except Malformed as error:
        return failure(BAD_PARAMS, say("the host cannot read this request: {cause}", cause=str(error)))
    except Exception as error:
        return failure(FAILED, cause(error))


def _unknown(name: str) -> Message:
    text = say("its sofagent-tui is too old for '{method}': upgrade it there", method=name[:80])
    return failure(NO_SUCH_METHOD, text)


def _too_large() -> Message:
    return failure(FAILED, say("the answer is larger than the limit of {n} MB", n=MAX_LINE >> 20))


def _origin(claimed: str) -> str:
    """Who the other end says it is, and the address that sshd saw. Only the address cannot be made up."""
    address = os.environ.get("SSH_CONNECTION", "").partition(" ")[0]
    return f"for {visible(claimed)[:100]}" + (f" from {address}" if address else " through a command")
