"""The panel's end of one run of a host's command: requests go out, and replies and updates come back."""

from __future__ import annotations

import contextlib
import itertools
import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.env.hosts import Host
from sofagent_tui.core.mcp.messages import Message, encode, id_of, part
from sofagent_tui.core.mcp.pipes import MAX_LINE, Outbox, lines
from sofagent_tui.core.remote.advice import why_it_ended
from sofagent_tui.core.remote.protocol import read_message
from sofagent_tui.core.remote.wire import Malformed

_COMPLAINT_BYTES = 2000


class Dropped(UserError):
    """The link has ended. What was sent on it may or may not have arrived."""


class Link:
    def __init__(self, host: Host, on_update: Callable[[Message], None]) -> None:
        """Starts the host's command. `on_update` is called in the link's own thread."""
        self._host, self._on_update = host, on_update
        self._waiting: dict[object, Future[Message]] = {}
        self._numbers, self._lock = itertools.count(1), threading.Lock()
        self._complaint = b""
        self.heard = time.monotonic()
        """When the last byte came."""
        self.ended: Future[str] = Future()
        """Why it ended."""
        pipe = subprocess.PIPE
        try:
            # With no terminal and no askpass program, neither ssh nor a jump host's ssh can ask for anything.
            self._process = subprocess.Popen(
                host.command,
                env={**os.environ, "SSH_ASKPASS_REQUIRE": "never"},
                bufsize=0,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                start_new_session=True,
            )
        except OSError as error:
            message = say("cannot run {program}: {cause}", program=host.command[0], cause=error.strerror)
            raise Dropped(message) from None
        stdin, stdout, stderr = self._process.stdin, self._process.stdout, self._process.stderr
        assert stdin and stdout and stderr

        def listen() -> None:
            with stderr:
                while chunk := stderr.read(1 << 16):
                    self._complaint = (self._complaint + chunk)[-_COMPLAINT_BYTES:]
                    time.sleep(0.01)

        def read() -> None:
            with stdout:
                self.end(self._read(stdout.fileno()) or self._why_it_ended())
            self._process.wait()

        self._outbox = Outbox(stdin.fileno(), stdin.close)
        self._listener = threading.Thread(target=listen, daemon=True)
        self._listener.start()
        threading.Thread(target=read, daemon=True).start()

    def ask(self, method: str, params: Message | None = None) -> Future[Message]:
        """Sends a request without blocking. The future gives the reply, or raises `Dropped`."""
        reply: Future[Message] = Future()
        number = next(self._numbers)
        line = encode(
            {"jsonrpc": "2.0", "id": number, "method": method} | ({"params": params} if params else {})
        )
        if len(line) > MAX_LINE:
            raise UserError(say("the request is larger than the limit of {n} MB", n=MAX_LINE >> 20))
        with self._lock:
            if self.ended.done():
                reply.set_exception(Dropped(self.ended.result()))
            else:
                self._waiting[number] = reply
                self._outbox.put(line)
        return reply

    def end(self, why: str) -> None:
        with self._lock:
            if self.ended.done():
                return
            self.ended.set_result(why)
            waiting, self._waiting = self._waiting, {}
            self._outbox.close()
            if self._process.returncode is None:
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(self._process.pid, signal.SIGKILL)
        for reply in waiting.values():
            reply.set_exception(Dropped(why))

    def _read(self, descriptor: int) -> str | None:
        """Takes messages until the other end closes, or breaks the protocol. Then it returns how."""
        greeted = False
        for line in lines(descriptor, lambda: setattr(self, "heard", time.monotonic())):
            began = time.thread_time()
            try:
                self._take(read_message(line))
                greeted = True
            except Malformed as error:
                if greeted:  # Before that, it is what a login script prints.
                    return broken(error)
            if self.ended.done():
                break
            # However much a host sends, it gets at most a third of the interpreter's time.
            time.sleep(2 * (time.thread_time() - began))
        return None

    def _take(self, message: Message) -> None:
        if message.get("method") == "update" and "id" not in message:
            return self._on_update(part(message, "params"))
        with self._lock:
            reply = None if "method" in message else self._waiting.pop(id_of(message), None)
        if reply is None:
            raise Malformed("it is neither a reply nor an update")
        reply.set_result(message)

    def _why_it_ended(self) -> str:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(2)
        self._listener.join(0.5)
        return why_it_ended(self._host, self._process.returncode, self._complaint.decode(errors="replace"))


def broken(error: Malformed) -> str:
    return say("it sent what the protocol does not allow: {cause}", cause=str(error))
