"""The relay between two pipes, where the test plays both the client and the server."""

import json
import os
import threading
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.calls import records
from sofagent_tui.core.gate import halt, queue
from sofagent_tui.core.gate.waivers_grant import grant
from sofagent_tui.core.mcp import messages, pipes, relay
from sofagent_tui.core.mcp.naming import server_name
from sofagent_tui.core.vendors.unknown_tools import effects
from tests.support.calls import wait_parked
from tests.support.world import wait_for


class End:
    """What one side receives."""

    def __init__(self, world, reading=True):
        self._read, write = os.pipe()
        self.lines, self.outbox = [], pipes.Outbox(write, lambda: os.close(write))
        world.callback(self.outbox.close)
        if reading:
            self.read()

    def read(self):
        def run():
            for line in pipes.lines(self._read):
                self.lines.append(line)
            os.close(self._read)

        threading.Thread(target=run, daemon=True).start()

    def got(self):
        """All that was put before now."""
        mark = json.dumps(os.urandom(8).hex()).encode()
        self.outbox.put(mark + b"\n")
        wait_for(lambda: mark in self.lines)
        self.lines.remove(mark)
        return [json.loads(line) for line in self.lines]


class Wire:
    def __init__(self, world, name="db", wait=55, server_reads=True):
        self.world, self.warnings = world, []
        self.client, self.server = End(world), End(world, server_reads)
        setup = relay.Setup(name, str(world.repo), wait, self.warnings.append)
        self.relay = relay.Relay(world.store, setup, self.client.outbox, self.server.outbox)
        world.callback(self.rest)
        world.callback(self.relay.stop, "the test ended")

    def send(self, message):
        self.relay.from_client(message if isinstance(message, bytes) else json.dumps(message).encode())

    def serve(self, **message):
        self.relay.from_server(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def rest(self):
        wait_for(lambda: self.relay.store_worker.idle)

    def approve(self, **details):
        (record,) = wait_parked(self.world)
        queue.settle(self.world.store, record.id, "approved", "operator", time.time(), **details)
        self.rest()
        return record


def call(id=7, name="drop", arguments=None, **params):
    params = {"name": name, "arguments": arguments or {"table": "orders"}, **params}
    return {"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params}


def cancel(id):
    return {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}}


def ping(id, **params):
    return {"jsonrpc": "2.0", "id": id, "method": "ping", "params": params}


def text_of(reply):
    assert reply["result"]["isError"] and reply["result"]["resultType"] == "complete"
    return reply["result"]["content"][0]["text"]


@pytest.fixture
def wire(world):
    return Wire(world)


def test_call_7_cancelled_and_retried_as_8_runs_once(world, wire):
    wire.send(call(7))
    (first,) = wait_parked(world)
    wire.send(cancel(7))
    wire.rest()
    wire.send(call(8))
    with pytest.raises(queue.TooLate, match="abandoned"):
        queue.settle(world.store, first.id, "approved", "operator", time.time())
    wire.approve()
    assert (wire.server.got(), wire.client.got()) == ([call(8)], [])


def test_a_cancellation_beats_an_approval_until_the_call_is_written(world):
    wire = Wire(world, server_reads=False)
    wire.send(filler := ping(1, text="x" * (1 << 21)))
    wire.send(call(7))
    record = wire.approve()
    wire.send(cancel(7))
    wire.server.read()
    assert (wire.server.got(), wire.client.got()) == ([filler], [])
    wire.rest()
    record = records.get(world.store, record.id)
    assert (records.outcome_word(record), record.outcome_detail) == ("did not run", "the client cancelled it")


def test_the_cancellation_of_a_forwarded_call_is_relayed(world, wire):
    wire.send(call("a"))
    record = wire.approve()
    assert wire.server.got() == [call("a")]
    wire.send(cancel("a"))
    assert wire.server.got() == [call("a"), cancel("a")]
    assert records.get(world.store, record.id).outcome is None


def test_ids_keep_their_type(world, wire):
    for id in 0, "0", 2**70:
        wire.send(call(id))
    parked = wait_parked(world, 3)
    wire.send(cancel("0"))
    wait_for(lambda: records.get(world.store, parked[1].id).state == "abandoned")
    for record in parked[::2]:
        queue.settle(world.store, record.id, "denied", "operator", time.time())
    wire.rest()
    assert sorted(reply["id"] for reply in wire.client.got()) == [0, 2**70]


@pytest.mark.parametrize("second", [call(7, "other"), ping(7), {**ping(7), "Method": "x"}])
def test_an_id_in_use_is_turned_away_and_the_first_call_stands(wire, second):
    wire.send(call(7))
    wire.send(second)
    wire.approve()
    assert wire.server.got() == [call(7)]
    assert [("id" in reply, reply["error"]["code"]) for reply in wire.client.got()] == [(False, -32600)]


def test_an_id_that_comes_round_again_is_a_new_call_with_its_own_outcome(world, wire):
    for reply in {"result": {"content": []}}, {"error": {"code": 1, "message": "no such table"}}:
        wire.send(call(7))
        wire.approve()
        wire.server.got()
        wire.serve(id=7, **reply)
    wire.rest()
    outcomes = [(record.outcome, record.outcome_detail) for record in records.select(world.store)]
    assert outcomes == [("ok", None), ("failed", "no such table")]


def test_each_message_of_a_batch_is_handled_alone(wire):
    wire.send([ping(1), call(2), call(3, "other"), cancel(3)])
    wait_for(lambda: len(records.select(wire.world.store, "state = 'abandoned'")) == 1)
    assert wire.server.got() == [ping(1)]
    wire.approve()
    assert wire.server.got() == [ping(1), call(2)]
    replies = [{"jsonrpc": "2.0", "id": id, "result": {}} for id in (1, 2)]
    wire.relay.from_server(json.dumps(replies).encode())
    assert wire.client.got() == replies


@pytest.mark.parametrize(
    ("line", "id", "code"),
    [
        (b'{"id":7,"method":"tools/call"', None, -32700),
        (b'{"id":7,"method":"ping"} {"id":8,"method":"tools/call"}', None, -32700),
        (b'{"id":7,"method":"ping","params":{"a":"\xff"}}', None, -32700),
        (b'{"id":7,"method":"ping","params":{"a":NaN}}', None, -32700),
        (b'{"id":7,"method":"ping","params":{"a":1e999}}', 7, -32600),
        (b"[" * 100_000, None, -32700),
        (b"[]", None, -32700),
        (b"7", None, -32700),
        ([[call()]], None, -32700),
        ({"method": "tools/call", "params": {"name": "drop"}}, None, -32600),
        (call(None), None, -32600),
        (call(True), None, -32600),
        (call(name=["drop"]), 7, -32600),
        (call(arguments="{}"), 7, -32600),
        (call(Arguments={"table": "users"}), 7, -32600),
        ({**call(), "params": ["drop"]}, 7, -32600),
        ({**call(), "method": "Tools/Call "}, 7, -32600),
        ({**call(), "method": ["tools/call"]}, 7, -32600),
        ({**ping(7), "Method": "tools/call"}, 7, -32600),
    ],
    ids=lambda value: repr(value)[:60],
)
def test_what_we_cannot_read_is_never_forwarded(world, wire, line, id, code):
    wire.send(line)
    wire.send(ping(9))
    wire.rest()
    assert wire.server.got() == [ping(9)]
    assert [(reply.get("id"), reply["error"]["code"]) for reply in wire.client.got()] == [(id, code)]
    assert len(wire.warnings) == 1 and not records.select(world.store)


def test_the_server_gets_only_what_was_shown(wire):
    wire.send(b'{"id":1,"method":"tools/call","method":"ping"}')
    wire.send(b'{"id":2,"method":"ping","params":\r{"id":3,"method":"tools/call"}\r}\r')
    wire.send(b'{"id":4,"method":"tools/call","params":{"name":"drop","arguments":{"t":"a","t":"\\ud800"}}}')
    assert wire.approve().call.input == {"t": "\ud800"}
    wire.server.got()
    assert wire.server.lines == [
        b'{"id":1,"method":"ping"}',
        b'{"id":2,"method":"ping","params":{"id":3,"method":"tools/call"}}',
        b'{"id":4,"method":"tools/call","params":{"name":"drop","arguments":{"t":"\\ud800"}}}',
    ]


VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(["tools/call", "\r", "\ud800", ""]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["id", "method", "params", "name", "arguments", "result"]), inner)
    ),
)


@given(st.binary() | VALUES.map(lambda value: json.dumps(value).encode()))
def test_any_line_is_an_error_or_means_the_same_when_spelt_again(line):
    try:
        for message in messages.read(line):
            messages.check(message)
            spelt = messages.encode(message, strict=True)
            assert spelt.splitlines() == [spelt[:-1]] and json.loads(spelt) == message
    except UserError as error:
        assert error.message


def test_a_line_over_the_limit_is_skipped_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(pipes, "MAX_LINE", 300_000)
    (tmp_path / "in").write_bytes(b"a\n\n" + b"x" * 900_000 + b"\n" + b"y" * 300_000 + b"\nb")
    with open(tmp_path / "in") as file:
        ends = pipes.TooLong(b"x" * pipes.EDGE, b"x" * pipes.EDGE)
        assert list(pipes.lines(file.fileno())) == [b"a", ends, b"y" * 300_000, b"b"]


BULK = {"id": 2, "text": '","id":2}' + "x" * 20_000, "more": {"id": 2}}


def too_long(message):
    line = json.dumps(message).encode()
    return pipes.TooLong(line[: pipes.EDGE], line[-pipes.EDGE :])


@pytest.mark.parametrize(
    ("line", "failed", "server_told"),
    [
        (too_long({"jsonrpc": "2.0", "id": 1, "result": BULK}), [1], []),
        (too_long({"result": BULK, "jsonrpc": "2.0", "id": 1}), [1], []),
        (too_long({"error": BULK, "id": "b", "jsonrpc": "2.0"}), ["b"], []),
        (too_long([{"id": 1, "result": BULK}]), [1, 2, "b"], []),
        (too_long({"id": 3, "result": BULK}), [], []),
        (too_long({"method": "log", "params": BULK}), [], []),
        (too_long({"id": 1, "method": "sampling/createMessage", "params": BULK}), [], [1]),
        (b'{"jsonrpc":"2.0","id":1,"result":{"cut', [1], []),
        (b'{"id":1,"log":"started"} and more', [], []),
    ],
    ids=lambda value: repr(value)[:50],
)
def test_nobody_waits_for_a_servers_line_that_is_lost(world, wire, line, failed, server_told):
    for id in 1, 2, "b":
        wire.send(ping(id))
    wire.send(call(3))
    wait_parked(world)
    wire.relay.from_server(line)
    assert [reply["id"] for reply in wire.client.got() if "error" in reply] == failed
    assert [message["id"] for message in wire.server.got() if "error" in message] == server_told


def test_nobody_waits_for_a_clients_line_that_is_too_long(wire):
    wire.relay.from_client(too_long({"method": "tools/call", "params": BULK, "id": 5}))
    wire.relay.from_client(too_long({"id": 6, "result": BULK}))
    assert [reply.get("id") for reply in wire.client.got()] == [5, None]
    assert [(message["id"], "error" in message) for message in wire.server.got()] == [(6, True)]


def test_the_servers_requests_and_their_replies_pass_a_parked_call_with_the_same_id(world, wire):
    wire.send(call(7))
    wait_parked(world)
    wire.serve(id=7, method="roots/list")
    wire.send(reply := {"jsonrpc": "2.0", "id": 7, "result": {"roots": []}})
    wire.serve(id=7, result={"content": []})
    wire.relay.from_server(b"Listening on stdio")
    assert wire.client.got() == [{"jsonrpc": "2.0", "id": 7, "method": "roots/list"}]
    assert wire.server.got() == [reply]
    assert wire.warnings == ["a line from the server was not forwarded: Listening on stdio"]


def test_heartbeats_rise_and_stop_with_the_reply(world, wire, monkeypatch):
    monkeypatch.setattr(relay, "HEARTBEAT_SECONDS", 0)
    wire.send(call(7, _meta={"progressToken": 0}))
    wire.send(call(8))
    wait_for(lambda: len(wire.client.got()) >= 2)
    queue.deny_each(world.store, wait_parked(world, 2), "operator", time.time(), None)
    wire.rest()
    *beats, last = [message for message in wire.client.got() if message.get("id") != 8]
    assert [(beat["params"]["progressToken"], beat["params"]["progress"]) for beat in beats] == [
        (0, n + 1) for n in range(len(beats))
    ]
    assert (last["id"], text_of(last)) == (7, "Denied by the operator.")


@pytest.fixture
def needs_input(wire):
    wire.send(call(7, arguments={"n": 1}))
    wire.approve()
    wire.server.got()
    wire.serve(id=7, result={"resultType": "input_required", "requestState": "s"})
    return wire


@pytest.mark.parametrize(
    "other",
    [{"name": "other"}, {"arguments": {"n": True}}, {"requestState": "made up"}, {"requestState": None}],
)
def test_only_the_same_call_continues_and_only_once(world, needs_input, other):
    same = {"arguments": {"n": 1}, "requestState": "s", "inputResponses": {"a": {}}}
    needs_input.send(call(8, **same | other))
    needs_input.approve()
    assert set(needs_input.server.got()[-1]["params"]) == {"name", "arguments"}
    needs_input.send(call(9, **same))
    needs_input.send(call(10, **same))
    wait_parked(world)
    assert needs_input.server.got()[2:] == [call(9, **same)]


def test_a_halt_stops_a_continuation(world, needs_input):
    halt.halt(world.store, "operator", time.time())
    needs_input.send(call(8, arguments={"n": 1}, requestState="s"))
    needs_input.rest()
    assert len(needs_input.server.got()) == 1 and "halted" in text_of(needs_input.client.got()[-1])


def test_a_call_that_nobody_answers_expires(world):
    wire = Wire(world, wait=0.1)
    wire.send(call())
    wire.rest()
    assert wire.server.got() == [] and "nobody answered" in text_of(*wire.client.got())


def test_a_gate_that_fails_denies(world):
    world.write(world.store.path, "not a database, and long enough to be told from one")
    wire = Wire(world)
    wire.send(call())
    wire.send(ping(8))
    wire.rest()
    assert wire.server.got() == [ping(8)] and "gate failed" in text_of(*wire.client.got())


def test_a_server_that_does_not_read_costs_bounded_memory(world, monkeypatch):
    monkeypatch.setattr(relay, "MAX_LINE", 1 << 20)
    wire = Wire(world, server_reads=False)
    wire.send(ping(1, text="x" * (1 << 21)))
    wire.send(ping(2))
    assert wire.client.got() == [messages.error(2, -32600, "the server is not reading its input")]
    wire.server.read()


def test_a_waiver_covers_only_the_server_that_it_was_given_for(world):
    test, live = (
        Wire(world, server_name(["npx", "-y", "@acme/pg@1.2", db], None)) for db in ("test", "live")
    )
    test.send(call(1))
    grant(world.store, wait_parked(world)[0].id, "tool", 60, "operator", time.time())
    test.send(call(2))
    test.rest()
    live.send(call(3))
    assert wait_parked(world)[0].call.tool.startswith("mcp__pg-")
    assert (len(test.server.got()), live.server.got()) == (2, [])


@pytest.mark.parametrize("name", ["db__drop", "db_", "_db", "", "a b", "db\n", "d*", "x" * 65])
def test_a_name_that_could_spell_another_servers_tool_is_refused(name):
    with pytest.raises(UserError, match="--name"):
        server_name(["server"], name)


@pytest.mark.parametrize(
    ("command", "stem"),
    [
        (["/usr/bin/python3.12", "-u", "/srv/crm.py"], "crm"),
        (["uvx", "mcp__server_git"], "mcp-server-git"),
        (["env", "TOKEN=a/hunter2", "node", "index.js"], "index"),
        (["sh", "-c", "exec a b"], "server"),
    ],
)
def test_a_name_is_made_from_the_command(command, stem):
    assert server_name(command, None).rpartition("-")[0] == stem


def test_paths_are_told_among_the_arguments():
    arguments = {"paths": ["a"], "to": {"uri": "file:///b%20c"}, "x": "~/d", "sql": "e", "src": "https://f/"}
    assert effects("mcp__fs__read_files", arguments).reads == ("a", "/b c", "~/d")
    assert effects("mcp__read__move", arguments).writes == ("a", "/b c", "~/d")


@pytest.mark.parametrize(
    ("tool", "path"),
    [
        ("read_file", "~/.ssh/id_ed25519"),
        ("read_file", " ~/.ssh/id_ed25519\n"),
        ("read_file", "~/.ssh/" + "./" * 3000 + "id_ed25519"),
        ("write_file", "../.ssh/id_ed25519"),
        ("write_file", "~/.sofagent-tui/store.db"),
    ],
    ids=lambda value: value[:30],
)
def test_keys_and_our_store_are_refused_whatever_the_rules(world, wire, tool, path):
    world.settings("rules:\n  - {action: pass, tool: 'mcp__db__*'}\n")
    wire.send(call(1, tool, {"path": path}))
    wire.send(call(2, tool, {"path": "notes.txt"}))
    wire.rest()
    assert [message["id"] for message in wire.server.got()] == [2]
    assert text_of(*wire.client.got()).startswith("Refused")


@pytest.mark.parametrize(
    ("tool", "arguments", "refused"),
    [
        ("git_status", {"repo_path": "~/shop"}, False),
        ("git_log", {"repo_path": "."}, False),
        ("git_add", {"repo_path": "~/shop", "files": ["app.py", "."]}, False),
        ("run_tests", {"cwd": "~"}, False),
        ("index", {"folders": [".claude", "/"]}, False),
        ("copy", {"source": "notes.txt", "destination": "~/shop"}, False),
        ("write_file", {"path": ".claude/settings.local.json"}, True),
        ("save", {"directory": ".claude", "filename": "settings.local.json"}, True),
        ("copy", {"source": "new/settings.json", "destination": ".claude"}, True),
        ("clean", {"directory": "~/.sofagent-tui"}, True),
    ],
)
def test_naming_a_folder_is_not_removing_it_but_a_protected_file_stays_refused(
    world, wire, tool, arguments, refused
):
    world.settings("rules:\n  - {action: pass, tool: 'mcp__db__*'}\n")
    world.write(".claude/settings.local.json", "{}")
    wire.send(call(1, tool, arguments))
    wire.rest()
    assert [record.state for record in records.select(world.store)] == ["refused" if refused else "passed"]
