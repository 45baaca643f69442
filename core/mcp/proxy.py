"""The life of the proxy: it starts the server, and ends with whichever side ends first."""

from __future__ import annotations

import signal
import threading
import time
from collections.abc import Callable, Mapping

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.mcp.pipes import Outbox, lines
from sofagent_tui.core.mcp.relay import Relay, Setup
from sofagent_tui.core.mcp.server_group import GRACE_SECONDS, ServerGroup
from sofagent_tui.core.store import BUSY_SECONDS, Store

_BACKLOG = 1 << 20


class Proxy:
    def __init__(
        self, store: Store, setup: Setup, command: list[str], env: Mapping[str, str], client: tuple[int, int]
    ) -> None:
        """`client` is the descriptors from and to the client."""
        self._group = ServerGroup(command, env)
        server = self._group.leader
        assert server.stdin and server.stdout
        self._server, self._client_gone = server, setup.client_gone
        self._from_client, self._from_server = client[0], server.stdout.fileno()
        self._stirred = threading.Event()
        self._to_client = Outbox(client[1], self._stirred.set)
        self._to_server = Outbox(server.stdin.fileno(), server.stdin.close)
        self._relay = Relay(store, setup, self._to_client, self._to_server)
        self._signal = 0
        self._relaying = False
        self._output_ended = False

    def run(self) -> int:
        """Returns the server's exit code, as a shell would give it."""
        for number in signal.SIGTERM, signal.SIGINT, signal.SIGHUP:
            signal.signal(number, self._signalled)
        for job in self._read_client, self._read_server, self._await_server:
            threading.Thread(target=job, daemon=True).start()
        relay = self._relay
        while not (relay.closing or self._cut_off() or self._to_client.ended or self._client_gone()):
            self._stirred.wait(0.5)
        relay.closing = True
        # What needs nobody still goes out after the client's last line, as it would with no proxy.
        _until(lambda: self._cut_off() or not relay.calls(sent=False), BUSY_SECONDS)
        relay.stop(say("the proxy was stopped") if self._signal else say("the connection has ended"))
        self._end_server()
        self._hear_out_server()
        relay.fail_open_requests()
        _until(lambda: relay.store_worker.idle, BUSY_SECONDS)
        relay.note("end")
        self._to_client.close()
        _until(self._unheard)
        _until(lambda: self._to_client.ended and relay.store_worker.idle, GRACE_SECONDS)
        code = -self._signal or self._server.wait()
        return code if code >= 0 else 128 - code

    def _signalled(self, number: int, _frame: object) -> None:
        # A handler must take no lock: the thread that it interrupts may hold it.
        self._signal = number
        self._relay.closing = True

    def _ended(self) -> bool:
        return self._server.returncode is not None

    def _cut_off(self) -> bool:
        return bool(self._signal) or self._ended() or self._output_ended or self._to_server.ended

    def _end_server(self) -> None:
        self._to_server.close()
        # A call that is running is not cut short merely because the client has no more to say.
        # A running call is not cut short merely because the client has no more to say, while it listens.
        _until(
            lambda: self._unheard() or self._ended() or self._output_ended or not self._relay.calls(sent=True)
        )
        _until(lambda: self._signal or self._ended(), GRACE_SECONDS)
        self._group.signal(self._signal or signal.SIGTERM)
        if not _until(self._group.empty, GRACE_SECONDS):
            self._group.signal(signal.SIGKILL)
        self._group.release()

    def _unheard(self) -> bool:
        """Whether nobody waits for replies any longer."""
        return bool(self._signal) or self._to_client.ended or self._client_gone()

    def _hear_out_server(self) -> None:
        """Relays its last words. A process that has left its group may keep the pipe open for ever."""
        while (
            not _until(lambda: self._output_ended, GRACE_SECONDS) and self._relaying and not self._unheard()
        ):
            pass

    def _read_client(self) -> None:
        try:
            for line in lines(self._from_client):
                self._relay.from_client(line)
        finally:
            self._relay.closing = True
            self._stirred.set()

    def _read_server(self) -> None:
        try:
            for line in lines(self._from_server):
                self._relaying = True
                self._relay.from_server(line)
                self._to_client.wait_below(_BACKLOG)
                self._relaying = False
        finally:
            self._output_ended = True
            self._stirred.set()

    def _await_server(self) -> None:
        self._server.wait()
        self._stirred.set()


def _until(condition: Callable[[], object], seconds: float = float("inf")) -> bool:
    began = time.monotonic()
    while not condition():
        if (waited := time.monotonic() - began) > seconds:
            return False
        time.sleep(min(0.2, 0.002 + waited / 10))
    return True
