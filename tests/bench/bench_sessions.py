"""200 sessions with 2 GB of transcripts: `usage` beside ccusage, the list beside hello-world Textual.

`SESSIONS` and `TRANSCRIPTS_MB` in the environment make it smaller.
"""

import json
import os
import random
import time

import psutil

from sofagent_tui.core.gate.events import note_event
from sofagent_tui.core.node.local import LocalNode
from sofagent_tui.core.node.usage import Wanted
from sofagent_tui.core.vendors.table import adapter
from tests.bench.harness import (
    Result,
    first_screen_ms,
    launched,
    medians,
    percentile,
    run_ms,
    scratch_world,
    when_sent,
)
from tests.support.calls import claude_payload
from tests.support.needs import tool
from tests.support.transcripts import ClaudeLog
from tests.support.world import wait_for

SESSIONS = int(os.environ.get("SESSIONS", 200))
MEGABYTES = int(os.environ.get("TRANSCRIPTS_MB", 2000))
TASK = "Upgrade module"


def send(world, log, event, **fields):
    payload = {"session_id": log.session, "cwd": str(world.repo), "transcript_path": str(log.path)}
    parsed = adapter("claude").parse({**payload, "hook_event_name": event, **fields})
    note_event(world.store, parsed, os.getpid(), time.time())


def fill(world):
    """Sessions of the last hours, at work. A reply is two lines, and with its result about 10 KB."""
    chance, logs = random.Random(16), []
    for number in range(SESSIONS):
        log = ClaudeLog(world, f"session-{number:04d}", time.time() - 20_000).prompt(f"{TASK} {number}")
        while log.path.stat().st_size < MEGABYTES * 10**6 / SESSIONS:
            name, tokens = f"t{log.at}", [chance.randrange(1, most) for most in (9, 900, 150_000, 5000)]
            call = {"type": "tool_use", "id": name, "name": "Bash", "input": {"command": "make test"}}
            log.reply("Running the tests. " * 20, call, tokens=tokens)
            log.result(name, "tests/test_cart.py::test_total PASSED\n" * chance.randrange(450))
        send(world, log, "UserPromptSubmit", prompt=f"{TASK} {number}")
        logs.append(log)
    return logs


def usage(world):
    ours, theirs = [*world.command, "usage", "--json"], [tool("ccusage", "ccusage"), "--offline", "--json"]
    first = run_ms(world, ours)
    # ccusage takes minutes, so it runs once. The files are in the page cache by now.
    [second], peer = medians(lambda: run_ms(world, ours)), run_ms(world, theirs)
    yield Result("`usage`, first run", first, "ms", "ccusage", peer)
    yield Result("`usage`, second run", second, "ms", "ccusage", peer, 0.25)


def budgets(world, log):
    def call(settings):
        world.settings(f"guards: {{repeats: 0, {settings}}}")
        payload = claude_payload(world, "Bash", "ls", session_id=log.session, transcript_path=str(log.path))
        # The first call after a change parses the settings.
        for _call in range(2):
            log.at = time.time()
            log.reply()
            took = run_ms(world, [*world.command, "hook", "claude", "--wait", "0"], json.dumps(payload))
        return took

    none, session, day = medians(
        lambda: call(""), lambda: call("session_cost: 9999999"), lambda: call("day_cost: 9999999")
    )
    world.settings("")
    yield Result("A call under a session's budget", session, "ms", "with no budget", none)
    yield Result("A call under a day's budget", day, "ms", "with no budget", none)


def story(world, log):
    began = time.perf_counter()
    assert LocalNode(world.services).story(log.session, Wanted()).steps
    yield Result("The newest page of a story", 1000 * (time.perf_counter() - began), "ms")


def screen(world, logs):
    """With no index, so that the transcripts are still to be read."""
    argv, index = [*world.command, "--pane", "sessions"], world.home / ".sofagent-tui/usage.db"

    def listed():
        index.unlink(missing_ok=True)
        return first_screen_ms(world, argv, TASK)

    hello, ours = medians(lambda: first_screen_ms(world), listed)
    yield Result("Sessions, the list on screen", ours, "ms", "hello-world Textual", hello, 2)
    with launched(world, argv, TASK) as (terminal, _took):
        node, most = LocalNode(world.services), 0

        def all_read():
            nonlocal most
            shell = psutil.Process(terminal.pid)
            most = max(most, *(each.memory_info().rss for each in (shell, *shell.children())))
            time.sleep(0.5)
            return not node.usage(0, "day", seconds=0).reading

        wait_for(all_read, "the panel to read every transcript", 1200)
        yield Result("Sessions, most memory until all is read", most / 10**6, "MB", limit=100)
        delays = []
        for _change in range(20):
            start = terminal.output_file.stat().st_size
            send(world, logs[0], "Stop", last_assistant_message="Finished")
            stored = time.time()
            delays.append(1000 * (when_sent(terminal, "done", start) - stored))
            terminal.see("✓ done")
            send(world, logs[0], "UserPromptSubmit", prompt="Go on")
            terminal.gone("✓ done")
            time.sleep(0.5)
        yield Result("Sessions, a change of state, p95", percentile(delays, 0.95), "ms", limit=200)


def run():
    with scratch_world() as world:
        logs = fill(world)
        yield from usage(world)
        yield from budgets(world, logs[-1])
        yield from story(world, logs[1 % SESSIONS])
        yield from screen(world, logs)
