"""What the gate costs an agent: the hook before every call, and the wait after the operator's key."""

import itertools
import json
import random
import select
import sys
import time

from sofagent_tui.core.calls.index.building import update
from sofagent_tui.core.gate import queue
from tests.bench.harness import Result, launched, medians, percentile, run_ms, scratch_world
from tests.support.calls import claude_payload, hook_reply, record, start_hook, wait_parked

STORED = 100_000
BARE = [sys.executable, "-c", "import json, sqlite3"]
SETTINGS = """
rules:
  - {action: pass, command: make test}
  - {action: refuse, path: "secrets/**"}
  - {action: park, tool: Write, path: "migrations/**"}
"""


def fill(world, stored=STORED):
    """A call every 25 seconds until now, in sessions of 200, the last of which goes on."""
    now = time.time()
    record(world, "Bash", "git status", at=now)
    columns = [row["name"] for row in world.store.rows("PRAGMA table_info(calls)")][1:]
    varied = {
        "id": "printf('%012x', n)",
        "session": f"'s-' || ({stored // 200} - n / 200)",
        "fingerprint": "hex(n)",
    }
    varied["asked_at"] = varied["decided_at"] = f"{now} - ({stored} - n) * 25"
    with world.store.writing() as db:
        db.execute(
            f"WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {stored})"
            f" INSERT INTO calls ({', '.join(columns)})"
            f" SELECT {', '.join(varied.get(name, name) for name in columns)}"
            " FROM numbers, calls WHERE seq = 1"
        )
    update(world.store)  # Or it would be indexed during the timing, which slows the peer too.
    world.store.close()


def before_every_call(world):
    numbers = itertools.count()

    def hook(tool, arguments):
        def measure():
            payload = json.dumps(claude_payload(world, tool, arguments(next(numbers))))
            return run_ms(world, [*world.command, "hook", "claude", "--wait", "0"], payload)

        return measure

    read = hook("Read", lambda n: {"file_path": f"{world.repo}/src/file{n}.py"})
    shell = hook("Bash", lambda n: f"git log --oneline -{n + 1} 2>/dev/null | head")
    bare, read_ms, shell_ms = medians(lambda: run_ms(world, BARE), read, shell, rounds=40)
    assert world.store.value("SELECT COUNT(*) FROM calls WHERE state != 'passed'") == 0
    peer = "`import json, sqlite3`"
    yield Result(f"Hook, a file read, {STORED:,} calls stored", read_ms, "ms", peer, bare, 1.7)
    yield Result(f"Hook, a shell command, {STORED:,} calls stored", shell_ms, "ms", peer, bare, 2)


def after_the_key(world):
    times, gaps = [], random.Random(1)
    with launched(world, [*world.command, "--pane", "approvals"], "Nothing is parked") as (terminal, _took):
        for number in range(40):
            waiter = start_hook(world, claude_payload(world, "Bash", f"git push origin b{number}"))
            terminal.see(f"│ git push origin b{number}")
            terminal.press("a")
            time.sleep(gaps.uniform(0.4, 0.6))
            began = time.perf_counter()
            terminal.press("Enter")
            select.select([waiter.stdout], [], [], 10)
            waiter.stdout.read()
            waiter.wait()
            times.append(1000 * (time.perf_counter() - began))
    assert world.store.value("SELECT COUNT(*) FROM calls WHERE state = 'approved'") == len(times)
    yield Result("Confirming key to the hook's exit, p95", percentile(times, 0.95), "ms", limit=100)


def fifty_at_once(world):
    payloads = [claude_payload(world, "Bash", "git push", session_id=f"agent-{n}") for n in range(50)]
    waiters = [start_hook(world, payload) for payload in payloads]
    for call in wait_parked(world, 50):
        queue.settle(world.store, call.id, "denied", "bench", time.time(), call.call.session)
    reasons = [hook_reply(waiter)["hookSpecificOutput"]["permissionDecisionReason"] for waiter in waiters]
    wrong = sum(not reason.endswith(f": agent-{n}") for n, reason in enumerate(reasons))
    yield Result("Wrong answers among 50 hooks parked at once", wrong, "calls", limit=0)


def run():
    with scratch_world() as world:
        world.settings(SETTINGS)
        fill(world)
        yield from before_every_call(world)
        yield from after_the_key(world)
        yield from fifty_at_once(world)
