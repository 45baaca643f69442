"""The command as a process: either side dying, signals, and a client that is slow."""

import json
import os
import signal
import sys

import pytest

from sofagent_tui.core.calls import records
from sofagent_tui.core.env.programs import alive
from tests.support.calls import wait_parked
from tests.support.world import PATIENCE, wait_for

SERVER = """
import json, os, signal, sys, time
def tell(**message):
    print(json.dumps(message), flush=True)
if "stubborn" in sys.argv:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
tell(method="hello", params={"pid": os.getpid(), "env": list(os.environ)})
for line in sys.stdin:
    request = json.loads(line)
    open("ran", "a").write(line)
    if request["method"] == "exit":
        sys.exit(5)
    if request["method"] == "flood":
        for n in range(3000):
            tell(method="log", params={"n": n, "text": "x" * 1000})
    if request["method"] == "huge":
        tell(result={"text": "x" * (65 << 20)}, id=request["id"])
    elif request.get("params", {}).get("name") != "hang":
        tell(id=request["id"], result={"content": []})
if "stubborn" in sys.argv:
    time.sleep(120)
"""


def start(world, *words, wrapper=(), **options):
    world.settings("rules:\n  - {action: pass, tool: [mcp__db__look, mcp__db__hang]}\n")
    proxy = world.start(
        "mcp", "--name", "db", "--", *wrapper, sys.executable, "-c", SERVER, *words, **options
    )
    return proxy, json.loads(proxy.stdout.readline())["params"]


def send(proxy, id, method="tools/call", **params):
    proxy.stdin.write(json.dumps({"jsonrpc": "2.0", "id": id, "method": method, "params": params}) + "\n")
    proxy.stdin.flush()


def ran(world):
    log = world.repo / "ran"
    return [json.loads(line)["id"] for line in log.read_text().splitlines()] if log.exists() else []


def replies(proxy):
    return {message["id"]: message for message in map(json.loads, proxy.stdout) if "id" in message}


def states(world):
    return [(record.state, record.outcome) for record in records.select(world.store)]


def test_when_the_client_has_no_more_to_say(world):
    proxy, hello = start(world, "--json", env={"SOFAGENT_TUI_WEBHOOK_SECRET": "s", "DB_URL": "u"})
    assert "DB_URL" in hello["env"] and "SOFAGENT_TUI_WEBHOOK_SECRET" not in hello["env"]
    send(proxy, 1, name="drop")
    send(proxy, 2, name="look")
    proxy.stdin.close()
    got = replies(proxy)
    assert got[1]["result"]["isError"] and got[2]["result"] == {"content": []}
    assert (proxy.wait(PATIENCE), proxy.stderr.read(), ran(world)) == (0, "", [2])
    assert states(world) == [("abandoned", None), ("passed", "ok")]
    assert world.store.value("SELECT event FROM sessions") == "end"


def test_when_the_server_dies_every_request_gets_a_reply(world):
    proxy, _hello = start(world)
    send(proxy, 1, name="drop")
    send(proxy, 2, name="hang")
    wait_for(lambda: ran(world) == [2])
    send(proxy, 3, "exit")
    got = replies(proxy)
    assert got[1]["result"]["isError"]
    assert [got[id]["error"]["code"] for id in (2, 3)] == [-32603] * 2
    assert (proxy.wait(PATIENCE), states(world)) == (5, [("abandoned", None), ("passed", None)])


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGKILL])
def test_a_signal_ends_the_server_and_the_parked_call(world, number):
    proxy, hello = start(world)
    send(proxy, 1, name="drop")
    (record,) = wait_parked(world)
    proxy.send_signal(number)
    assert proxy.wait(PATIENCE) == (-9 if number == signal.SIGKILL else 128 + number)
    wait_for(lambda: not alive(hello["pid"]))
    assert "abandoned" in world.run("approve", record.id).stderr and ran(world) == []


def test_a_server_that_will_not_end_is_killed_when_the_client_stops_listening(world):
    proxy, hello = start(world, "stubborn")
    send(proxy, 1, name="drop")
    wait_parked(world)
    proxy.stdout.close()
    assert proxy.wait(PATIENCE) == 137 and not alive(hello["pid"])
    assert states(world) == [("abandoned", None)]


@pytest.mark.parametrize("how", ["closes stdin", "leaves while a call hangs", "SIGTERM", "kills our group"])
def test_a_server_behind_a_shell_ends_however_the_client_goes(world, how):
    wrapper = "sh", "-c", '"$@"; true', "sh"
    proxy, hello = start(world, "stubborn", wrapper=wrapper, start_new_session=True)
    if how == "closes stdin":
        proxy.stdin.close()
    else:
        send(proxy, 1, name="hang")
        wait_for(lambda: ran(world) == [1])
        if how == "leaves while a call hangs":
            proxy.stdin.close()
            proxy.stdout.close()
        else:
            os.killpg(proxy.pid, signal.SIGTERM if how == "SIGTERM" else signal.SIGKILL)
    proxy.wait(PATIENCE)
    wait_for(lambda: not alive(hello["pid"]))


def test_what_a_server_leaves_behind_ends_with_it(world):
    proxy, _hello = start(world, wrapper=("sh", "-c", 'sleep 120 & echo $! > helper; exec "$@"', "sh"))
    send(proxy, 1, "exit")
    assert proxy.wait(PATIENCE) == 5 and not alive(int((world.repo / "helper").read_text()))


def test_a_reply_over_the_limit_is_an_error_and_the_next_one_arrives(world):
    proxy, _hello = start(world)
    send(proxy, 1, "huge")
    send(proxy, 2, "ping")
    first, second = (json.loads(proxy.stdout.readline()) for _reply in range(2))
    assert first["id"] == 1 and "64 MB" in first["error"]["message"] and second["result"] == {"content": []}


def test_a_client_that_is_not_reading_can_cancel_and_loses_nothing(world):
    proxy, _hello = start(world)
    send(proxy, 1, "flood")
    send(proxy, 2, name="drop")
    wait_parked(world)
    proxy.stdin.write(json.dumps({"method": "notifications/cancelled", "params": {"requestId": 2}}) + "\n")
    proxy.stdin.flush()
    wait_for(lambda: states(world) == [("abandoned", None)])
    proxy.stdin.close()
    *logs, last = map(json.loads, proxy.stdout)
    assert [log["params"]["n"] for log in logs] == list(range(3000)) and last["id"] == 1
    assert (proxy.wait(PATIENCE), ran(world)) == (0, [1])


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--", "./missing"], "cannot run ./missing: No such file"),
        (["--read-only", "--", "touch", "ran"], "Read-only"),
        ([], "COMMAND"),
    ],
)
def test_when_it_cannot_start(world, words, cause):
    done = world.run("mcp", *words)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (3, "", 1)
    assert cause in done.stderr and not (world.repo / "ran").exists()
