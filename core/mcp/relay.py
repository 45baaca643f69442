"""One conversation between a client and a server: calls go through the gate, and the rest flows past them."""

from __future__ import annotations

import json
import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.masked_json import mask_json
from sofagent_tui.core.base.problems import UserError, cause
from sofagent_tui.core.base.secrets import LOOK_AHEAD, mask_start
from sofagent_tui.core.calls import journal, waiting
from sofagent_tui.core.calls.records import Record
from sofagent_tui.core.gate import flow
from sofagent_tui.core.gate.events import note_event
from sofagent_tui.core.gate.halt import halt_reason, halted_by
from sofagent_tui.core.mcp import messages
from sofagent_tui.core.mcp.messages import Id, Message, encode, id_of, part
from sofagent_tui.core.mcp.pipes import EDGE, MAX_LINE, Outbox, TooLong
from sofagent_tui.core.mcp.store_worker import StoreWorker
from sofagent_tui.core.notify.parked import remind
from sofagent_tui.core.store import Store
from sofagent_tui.core.vendors.call import Answer, Call, Event, EventKind, Outcome

VENDOR = "mcp"
HEARTBEAT_SECONDS = 5.0
CONTINUE_WITHIN = 3600.0
"""How long an approval waits for the input that the server asked the client for."""


class Setup(NamedTuple):
    name: str
    cwd: str
    wait: float
    warn: Callable[[str], None]
    client_gone: Callable[[], bool] = lambda: False
    clock: Callable[[], float] = time.time


@dataclass(eq=False)
class _Request:
    """One of the client's requests that has no reply yet."""

    id: Id
    call: Call | None = None
    """None for a request of another method."""
    token: Id | None = None
    record_id: str = ""
    edited: dict[str, Any] | None = None
    as_task: bool = False
    continues: bool = False
    parked: bool = False
    sent: bool = False
    beats: int = 0
    next_beat: float = 0.0


class Relay:
    def __init__(self, store: Store, setup: Setup, to_client: Outbox, to_server: Outbox) -> None:
        self._store, self._setup, self._to_client, self._to_server = store, setup, to_client, to_server
        self._session = f"{setup.name}-{journal.new_id()[:6]}"
        # It guards the two tables, and is never held while waiting for the store or a pipe.
        self._lock = threading.RLock()
        self._open: dict[Id, _Request] = {}
        self._awaiting_input: list[tuple[float, object, _Request]] = []
        self._stopped: str | None = None
        self.closing = False
        """The client will say no more, so no call waits for a person any longer."""
        self.store_worker = StoreWorker(store, lambda error: setup.warn(cause(error)))
        self.note("start")

    def note(self, kind: EventKind, outcome: Outcome | None = None) -> None:
        event, now = (
            Event(kind, kind, VENDOR, self._session, self._setup.cwd, None, outcome),
            self._setup.clock(),
        )
        self.store_worker.put(lambda: note_event(self._store, event, os.getpid(), now))

    def calls(self, sent: bool) -> int:
        """How many open calls the server has got, or has not got."""
        with self._lock:
            return sum(1 for request in self._open.values() if request.call and request.sent == sent)

    def stop(self, why: str) -> None:
        """From now on nothing is forwarded. Replies still come back."""
        with self._lock:
            self._stopped = self._stopped or why

    def fail_open_requests(self) -> None:
        """For when the server has ended. What became of the calls that it had stays unknown."""
        with self._lock:
            for request in list(self._open.values()):
                if request.call and not request.sent:
                    self._deny(request, f"The call did not run: {self._stopped}.")
                else:
                    text = "the server ended before it answered"
                    self._answer(request, messages.error(request.id, messages.INTERNAL_ERROR, text))

    # From the client

    def from_client(self, line: bytes | TooLong) -> None:
        if isinstance(line, TooLong):
            return self._lost_from_client(messages.envelope(*line), _too_long())
        try:
            batch = messages.read(line)
        except UserError as error:
            return self._reject(None, messages.PARSE_ERROR, error)
        for message in batch:
            request_id = id_of(message) if "method" in message else None
            try:
                messages.check(message)
                self._take(message, request_id, encode(message, strict=True))
            except UserError as error:
                self._reject(request_id, messages.INVALID_REQUEST, error)

    def _lost_from_client(self, envelope: Message, error: UserError) -> None:
        """Sends an error to whichever side would wait for ever because of a line that is not forwarded."""
        if "method" not in envelope and (reply_to := id_of(envelope)) is not None:
            self._to_server.put(encode(messages.error(reply_to, messages.INTERNAL_ERROR, error.message)))
        self._reject(id_of(envelope) if "method" in envelope else None, messages.INVALID_REQUEST, error)

    def _reject(self, request_id: Id | None, code: int, error: UserError) -> None:
        # Under an id that is in use, the error would pass for the reply to a call that may yet run.
        self._to_client.put(
            encode(messages.error(None if request_id in self._open else request_id, code, error.message))
        )
        self._setup.warn(say("a message from the client was not forwarded: {cause}", cause=error.message))

    def _take(self, message: Message, request_id: Id | None, line: bytes) -> None:
        method, params = message.get("method"), part(message, "params")
        with self._lock:
            if method == messages.CANCELLED and (target := id_of(params, "requestId")) in self._open:
                cancelled = self._open.pop(target)
                if cancelled.parked:
                    waiting.listening(self._store.home, waiting.CALLS, cancelled.record_id, wake=True)
                if cancelled.call and not cancelled.sent:
                    return
            elif request_id in self._open:
                raise UserError(say("the id {id} is still in use", id=json.dumps(request_id)[:80]))
            elif self._to_server.backlog > MAX_LINE:
                # Waiting for room would leave the client's cancellations unread.
                raise UserError(say("the server is not reading its input"))
            if self._stopped:
                raise UserError(self._stopped)
            if request_id is not None:
                request = self._open[request_id] = _Request(request_id)
                if method == messages.CALL:
                    return self._take_call(request, message)
            self._to_server.put(line)

    def _take_call(self, request: _Request, message: Message) -> None:
        params = message["params"]
        tool, arguments = f"mcp__{self._setup.name}__{params['name']}", part(params, "arguments")
        # The client's ids come round again, so they cannot tie an outcome to its call.
        call = Call(
            VENDOR, tool, arguments, self._setup.cwd, self._session, None, journal.new_id(), editable=True
        )
        request.call, request.token = call, id_of(part(params, "_meta"), "progressToken")
        request.as_task = params.get("task") is not None
        if any(params.get(key) is not None for key in messages.CONTINUING):
            self._continue(request, call, params.get("requestState"))
        if not request.continues:
            # The operator is shown a new call, so the server must get a new one.
            message["params"] = {
                key: value for key, value in params.items() if key not in messages.CONTINUING
            }
        deadline = time.monotonic() + self._setup.wait
        self.store_worker.put(lambda: self._gate(request, call, message, deadline))

    def _continue(self, request: _Request, call: Call, state: object) -> None:
        """Lets a call take over the answer of the one for which the server wanted input. That works once."""
        for entry in self._awaiting_input:
            until, asked_state, earlier = entry
            if (
                asked_state == state
                and time.monotonic() < until
                and _spelling(earlier.call) == _spelling(call)
            ):
                self._awaiting_input.remove(entry)
                request.call, request.record_id, request.edited = (
                    earlier.call,
                    earlier.record_id,
                    earlier.edited,
                )
                request.continues = True
                return

    # The gate

    def _gate(self, request: _Request, call: Call, message: Message, deadline: float) -> None:
        try:
            answer = self._ask(request, call, max(0.0, deadline - time.monotonic()))
            if answer.decision not in ("allow", "pass"):
                return self._deny(request, answer.reason)
            request.edited = request.edited if answer.input is None else answer.input
            if request.edited is not None:
                message["params"]["arguments"] = request.edited
            self._to_server.put(encode(message, strict=True), lambda: self._commit(request))
        except Exception as error:
            self._deny(request, f"Denied because the sofagent-tui gate failed: {cause(error)}")
            raise

    def _ask(self, request: _Request, call: Call, wait: float) -> Answer:
        if request.continues:
            return Answer("deny", halt_reason()) if halted_by(self._store) else Answer("allow", "continues")

        def while_parked(record: Record) -> None:
            request.parked, request.record_id = True, record.id
            self.store_worker.step_aside()
            remind(self._store, record)
            self._beat(request)

        caller = flow.Caller(
            wait, os.getpid(), gone=lambda: bool(self._unwanted(request, True)), while_parked=while_parked
        )
        request.record_id, answer = flow.ask(self._store, call, caller, self._setup.clock)
        return answer

    def _unwanted(self, request: _Request, parked: bool) -> str | None:
        if self._open.get(request.id) is not request:
            return self._stopped or "the client cancelled it"
        if parked and (self.closing or self._setup.client_gone()):
            return "the client stopped waiting"
        return self._stopped

    def _commit(self, request: _Request) -> bool:
        """The one moment that settles a race between an approval and a cancellation."""
        with self._lock:
            if (why := self._unwanted(request, request.parked)) is None:
                request.sent = True
                return True
            if not request.continues:
                now = self._setup.clock()
                self.store_worker.put(lambda: journal.note_unsent(self._store, request.record_id, why, now))
            self._deny(request, f"The call did not run: {why}.")
            return False

    def _beat(self, request: _Request) -> None:
        with self._lock:
            due = time.monotonic() >= request.next_beat and self._open.get(request.id) is request
            if due and request.token is not None:
                request.beats += 1
                request.next_beat = time.monotonic() + HEARTBEAT_SECONDS
                self._to_client.put(encode(messages.heartbeat(request.token, request.beats)))

    def _deny(self, request: _Request, reason: str) -> None:
        self._answer(request, messages.denial(request.id, reason, request.as_task))

    def _answer(self, request: _Request, reply: Message) -> None:
        """A request gets one reply, and a cancelled one gets none."""
        with self._lock:
            if self._open.get(request.id) is request:
                self._to_client.put(encode(reply))
                del self._open[request.id]

    # From the server

    def from_server(self, line: bytes | TooLong) -> None:
        if isinstance(line, TooLong):
            envelope, why = messages.envelope(*line), _too_long().message
            self._lost_from_server(envelope, why, surely_a_message=line.start.lstrip()[:1] in (b"{", b"["))
            return self._setup.warn(say("a line from the server was not forwarded: {cause}", cause=why))
        try:
            value = json.loads(line.decode(errors="replace"))
            batch = value if isinstance(value, list) else [value]
            if not all(isinstance(message, dict) for message in batch):
                raise ValueError
        except (ValueError, RecursionError):
            # Servers also print their logs here, and those may have an `id` of their own.
            if "jsonrpc" in (envelope := messages.envelope(line[:EDGE], line[-EDGE:])):
                self._lost_from_server(envelope, "it is not valid JSON", surely_a_message=False)
            said = mask_start(line[:LOOK_AHEAD].decode(errors="replace"), 300)
            return self._setup.warn(say("a line from the server was not forwarded: {cause}", cause=said))
        with self._lock:
            for message in batch:
                if (passed := self._pass_back(message)) is not None:
                    self._to_client.put(line + b"\n" if passed is value else encode(passed))

    def _lost_from_server(self, envelope: Message, why: str, surely_a_message: bool) -> None:
        """Sends an error to whichever side would wait for ever because of a line that is not forwarded.

        A reply whose id cannot be told may be to any request that the server has, so each gets the error.
        """
        known = id_of(envelope)
        if "method" in envelope:
            if known is not None:
                self._to_server.put(encode(messages.error(known, messages.INVALID_REQUEST, why)))
            return
        text = f"the server's reply was not forwarded, though the request may have been carried out: {why}"
        with self._lock:
            for request in list(self._open.values()):
                meant = surely_a_message if known is None else request.id == known
                if meant and (request.sent or not request.call):
                    self._answer(request, messages.error(request.id, messages.INTERNAL_ERROR, text))

    def _pass_back(self, message: Message) -> Message | None:
        """What the client is to get: this very message, a changed copy, or nothing."""
        if "method" in message:
            return self._raise_progress(message) if message["method"] == messages.PROGRESS else message
        if (reply_to := id_of(message)) is None or (request := self._open.get(reply_to)) is None:
            return message
        if request.call and not request.sent:
            # The client would take the call for over, while it could still be approved.
            return None
        del self._open[reply_to]
        if request.call is None:
            return message
        result, now = part(message, "result"), time.monotonic()
        if result.get("resultType") == "input_required":
            self._awaiting_input = [entry for entry in self._awaiting_input if now < entry[0]]
            self._awaiting_input.append((now + CONTINUE_WITHIN, result.get("requestState"), request))
            return message
        self.note("outcome", Outcome(request.call, *messages.outcome_of(message)))
        if request.edited is None or not isinstance(result.get("content"), list):
            return message
        used = json.dumps(mask_json(request.edited), ensure_ascii=False)
        shown = used if len(used) <= 2000 else used[:2000] + "…"
        text = f"The operator edited this call. It ran with: {shown}"
        return {
            **message,
            "result": {**result, "content": [*result["content"], {"type": "text", "text": text}]},
        }

    def _raise_progress(self, message: Message) -> Message:
        """Progress must only rise, and the server's may start from 0 after our heartbeats."""
        params = part(message, "params")
        for request in self._open.values():
            if request.beats and request.token == params.get("progressToken"):
                numbers = (key for key in ("progress", "total") if isinstance(params.get(key), int | float))
                return {
                    **message,
                    "params": params | {key: params[key] + request.beats + 1 for key in numbers},
                }
        return message


def _too_long() -> UserError:
    return UserError(say("the line is longer than the limit of {size} MB", size=MAX_LINE >> 20))


def _spelling(call: Call | None) -> str:
    """Unlike `==`, it tells 1 from true."""
    return json.dumps(call and (call.tool, call.input), sort_keys=True)
