"""One panel for 20 and for 100 hosts, each a real sshd in a network namespace, behind a link with a delay.

It needs root, vde-switch and vde-wirefilter. `BENCH_HOSTS=3` chooses other sizes. A busy agent is a session
for which a passed call is stored every two seconds: two cores could not start that many hooks. The calls that
are timed come from the real hook.
"""

import contextlib
import itertools
import os
import statistics
import subprocess
import sys
import threading
import time

import psutil

from sofagent_tui.core.calls import records, waiting
from tests.bench.bench_logs import peak_mb
from tests.bench.harness import (
    Result,
    first_screen_ms,
    launched,
    medians,
    percentile,
    scratch_world,
    when_sent,
)
from tests.support.calls import claude_payload, record, start_hook
from tests.support.hosts import Network, machine, servers_of, set_hosts
from tests.support.world import wait_for

SIZES = [int(size) for size in os.environ.get("BENCH_HOSTS", "20 100").split()]
TARGETS_UP_TO, EARLIER_CALLS = 20, 30
AGENTS, CALL_EVERY, ROUNDS, DELAY_MS, IDLE_SECONDS = 100, 2, 40, 20, 30
CONNECT = """import socket, sys, time
began = time.perf_counter()
socket.create_connection((sys.argv[1], sys.argv[2])).close()
print(1000 * (time.perf_counter() - began))"""


@contextlib.contextmanager
def busy(machines):
    agents = min(AGENTS, 5 * len(machines))
    stop = threading.Event()

    def work():
        began = time.monotonic()
        for number in itertools.count():
            if stop.wait(max(0, began + number * CALL_EVERY / agents - time.monotonic())):
                return
            agent = number % agents
            other = machines[agent % len(machines)]
            record(other, "Bash", f"ls {number}", at=time.time(), session=f"busy-{agent}")

    thread = threading.Thread(target=work)
    thread.start()
    try:
        yield agents
    finally:
        stop.set()
        thread.join()


def round_trip_ms(network, name):
    server = network.servers[name]
    argv = [*network.inside, sys.executable, "-c", CONNECT, server.address, str(server.options["Port"])]
    return statistics.median(float(subprocess.check_output(argv)) for _try in range(7))


def one_call(panel, other, number):
    """From when the hook opens its pipe to wait until the call is on screen, and from Enter to its reply."""
    command = f"git push origin b{number}x"
    payload = claude_payload(other, "Bash", command, tool_use_id=f"use-{number}")
    start = panel.output_file.stat().st_size
    hook = start_hook(other, payload)
    # The command itself is sent earlier, in the desktop notification.
    shown_at = when_sent(panel, "min left", start)
    [parked] = records.select(other.store, "state = 'parked'")
    parked_at = os.stat(other.own.path(waiting.CALLS, parked.id)).st_mtime
    panel.see(f"│ {command}")
    panel.press("a")
    panel.see("Press Enter to approve")
    time.sleep(0.5)
    began = time.perf_counter()
    panel.press("Enter")
    assert '"allow"' in hook.stdout.readline()
    answered = 1000 * (time.perf_counter() - began)
    hook.communicate()
    panel.see("Nothing is parked", " approved ")
    return 1000 * (shown_at - parked_at), answered


def measure(world, size):
    network = Network(world, DELAY_MS)
    machines = {f"host{number}": machine(world, f"host{number}") for number in range(size)}
    hosts = {name: network.add(name, other) for name, other in machines.items()}
    others = list(machines.values())
    for other in others:
        # A real host would take its checkpoints on its own cores, and not on the panel's.
        other.settings("checkpoints: {enabled: false}\n")
        # A store of some size is checked by a process of its own, at first as its host joins.
        for number in range(EARLIER_CALLS):
            record(other, "Bash", f"ls earlier{number}")

    def target(limit):
        return limit if size <= TARGETS_UP_TO else None

    def first_screen(**chosen):
        set_hosts(world, **chosen)
        took = first_screen_ms(world, world.command, "Needs you")
        wait_for(lambda: psutil.cpu_percent(0.3) < 50 or not any(map(servers_of, others)), patience=300)
        return took

    ours, alone = medians(lambda: first_screen(**hosts), first_screen, rounds=11)
    # Two runs of one program differ by a few percent.
    yield Result(f"{size} hosts: first screen", ours, "ms", "with no hosts", alone, target(1.1))

    with launched(world, world.command, "Needs you") as (panel, _took):
        # All hosts share this machine's cores, so they join a few at a time.
        for count in [*range(10, size, 10), size]:
            set_hosts(world, **dict(itertools.islice(hosts.items(), count)))
            wait_for(
                lambda n=count: f"{n} host" in panel.screen and "reading…" not in panel.screen, patience=300
            )
        panel.gone(" down")
        panel.press("2")
        panel.see("Nothing is parked")
        time.sleep(10)
        before, process = sum(map(network.traffic, hosts)), psutil.Process(panel.pid)
        began, load = time.monotonic(), process.cpu_percent(IDLE_SECONDS)
        rate = (sum(map(network.traffic, hosts)) - before) / size / (time.monotonic() - began)
        yield Result(f"{size} hosts: an idle one's traffic, with all headers", rate, "B/s", limit=target(100))
        yield Result(f"{size} hosts: the idle panel's load", load, "% of a core")

        with busy(others) as agents:
            allowed = round_trip_ms(network, "host0") + 150
            taken = [
                (*one_call(panel, others[n % size], n), one_call(panel, world, ROUNDS + n)[0])
                for n in range(ROUNDS)
            ]
        shown, answered, shown_here = zip(*taken, strict=True)
        ours, local = statistics.median(shown), statistics.median(shown_here)
        yield Result(f"{size} hosts: a parked call shows, median", ours, "ms", "one on this machine", local)
        for what, times in ("a parked call shows", shown), ("an answer reaches its hook", answered):
            what = f"{size} hosts, {agents} busy agents: {what}, p95"
            yield Result(what, percentile(times, 0.95), "ms", "a round trip and 150 ms", allowed, target(1))
        yield Result(f"{size} hosts: the panel's peak memory", peak_mb(panel.pid), "MB", limit=target(150))
        clients = sum(child.memory_full_info().pss for child in process.children()) / size / 1e6
        yield Result(f"{size} hosts: memory of each ssh beside the panel", clients, "MB")
        yield Result(f"{size} hosts: peak memory of one serve", peak_mb(servers_of(others[0])[0].pid), "MB")


def run():
    for size in SIZES:
        with scratch_world() as world:
            yield from measure(world, size)
