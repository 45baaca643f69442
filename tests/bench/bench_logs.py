"""The Logs pane beside toolong, lnav and a hello-world Textual app, on logs of 1 MB, 100 MB and 1 GB."""

import os
import random
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from itertools import product
from pathlib import Path

from tests.bench.harness import (
    Result,
    first_screen_ms,
    launched,
    medians,
    percentile,
    scratch_world,
    until_seen_ms,
)
from tests.support.logs import append, flood_rate
from tests.support.needs import TOOLS
from tests.support.terminal import Terminal

SIZES = {"1 MB": 10**6, "100 MB": 10**8, "1 GB": 10**9}
# toolong needs an older Textual than ours, so it has an environment of its own.
TOOLONG = ("toolong==1.5.0", "textual==0.58.1")
APPENDS = 60
IDLE_SECONDS = 10
MESSAGES = (
    "task/logs 检测到 3 个新文件，等待防抖结束后提取知识",
    "[inspector] layer L1 finished: 13 checks, 0 errors, took 412 ms",
    "think.md 已变更 (5f1c09ab33d2e871 → 0a1b2c3d4e5f6071)",
    "[fs-watch] src/billing/invoice.ts changed, audit queued",
)


def toolong():
    folder = TOOLS / "toolong"
    if not (folder / "bin" / "tl").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin" / "pip", "install", "--quiet", *TOOLONG], check=True)
    return folder / "bin" / "tl"


def line(text):
    return f"[2026-01-01T12:00:00Z] {text}\n"


def write_log(path, size):
    block = "".join(line(f"{MESSAGES[n % 4]} #{n}") for n in range(1000)).encode()
    with open(path, "wb") as file:
        file.write(line("FIRST-LINE").encode())
        for _block in range(max(1, round(size / len(block)))):
            file.write(block)
        file.write(line("LAST-LINE").encode())
        os.fsync(file.fileno())


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def peak_mb(pid):
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


def come_to_rest(pid):
    """The peers index a file after they have shown its end."""
    for _second in range(180):
        before = cpu_seconds(pid)
        time.sleep(1)
        if cpu_seconds(pid) - before < 0.05:
            return


def first_screens(world, log, subjects):
    for name, size in SIZES.items():
        write_log(log, size)
        ours, hello = medians(
            lambda: first_screen_ms(world, subjects["ours"], "LAST-LINE"),
            lambda: first_screen_ms(world),
            rounds=15,
        )
        yield Result(f"Last line of a {name} log on screen", ours, "ms", "hello-world Textual", hello, 2)
        memory = {}
        for subject, argv in subjects.items():
            with launched(world, argv, "LAST-LINE") as (terminal, took):
                come_to_rest(terminal.pid)
                if subject == "ours":
                    began = time.perf_counter()
                    terminal.type("/first-line")
                    searched = until_seen_ms(terminal, "FIRST-LINE", began)
                else:
                    yield Result(f"Last line of a {name} log on screen", ours, "ms", f"{subject}, once", took)
                memory[subject] = peak_mb(terminal.pid)
        yield Result(f"Filter through all of a {name} log", searched, "ms")
        yield Result(f"Peak memory with a {name} log, filtered once", memory["ours"], "MB", limit=80)
        for peer in list(memory)[1:]:
            yield Result(f"Peak memory with a {name} log", memory["ours"], "MB", peer, memory[peer])


def appends(world, log, subjects):
    """Each subject follows a file of its own, so that they do not compete for a core."""
    logs = {name: log if name == "ours" else world.home / f"{name}.log" for name in subjects}
    times, gaps = {name: [] for name in subjects}, random.Random(1)
    with ExitStack() as stack:
        terminals = {}
        for name, argv in subjects.items():
            write_log(logs[name], SIZES["1 MB"])
            argv = [logs[name] if word == log else word for word in argv]
            terminals[name], _took = stack.enter_context(launched(world, argv, "LAST-LINE"))
            come_to_rest(terminals[name].pid)
        panel = terminals["ours"]
        cpu, sent = cpu_seconds(panel.pid), len(panel.output)
        time.sleep(IDLE_SECONDS)
        idle = 100 * (cpu_seconds(panel.pid) - cpu) / IDLE_SECONDS
        yield Result("Logs pane at rest: processor", idle, "% of a core", limit=1)
        yield Result(
            f"Logs pane at rest: sent in {IDLE_SECONDS} s", len(panel.output) - sent, "bytes", limit=0
        )
        # In runs of ten, as the gaps that a subject sees must not grow by the turns of the others.
        for first, (name, terminal) in product(range(0, APPENDS, 10), terminals.items()):
            for number in range(first, first + 10):
                time.sleep(gaps.uniform(0.05, 0.35))
                began = time.perf_counter()
                append(logs[name], line(f"MARK-{number:03}"))
                times[name].append(until_seen_ms(terminal, f"MARK-{number:03}", began))
    ours = times.pop("ours")
    for peer, theirs in times.items():
        yield Result(
            "Append to screen, median", statistics.median(ours), "ms", peer, statistics.median(theirs)
        )
        limit = 1 if peer == "toolong" else None
        yield Result(
            "Append to screen, p95", percentile(ours, 0.95), "ms", peer, percentile(theirs, 0.95), limit
        )


def floods(world, log, argv):
    for size in (120, 40), (240, 60):
        write_log(log, SIZES["1 MB"])
        with closing(Terminal(argv, env=world.env, cwd=world.repo, size=size)) as terminal:
            terminal.see("LAST-LINE")
            come_to_rest(terminal.pid)
            rate = flood_rate(terminal, log, 10)
            yield Result(f"Sent under a flood at {size[0]}x{size[1]}", rate / 1000, "KB/s", limit=100)
            if size == (240, 60):
                # Memory rises by a few MB in the first minute, and must then stand still.
                flood_rate(terminal, log, 50)
                before = peak_mb(terminal.pid)
                flood_rate(terminal, log, 30)
                gained = peak_mb(terminal.pid) - before
                yield Result("Memory gained from 60 s to 90 s of that flood", gained, "MB", limit=3)


def run():
    with scratch_world() as world:
        world.env["COLORTERM"] = "truecolor"
        log = world.write(".sofagent/daemon.log", "")
        subjects = {"ours": [*world.command, "--pane", "logs"], "toolong": [toolong(), log]}
        if lnav := shutil.which("lnav"):
            subjects["lnav"] = [lnav, log]
        yield from appends(world, log, subjects)
        yield from floods(world, log, subjects["ours"])
        yield from first_screens(world, log, subjects)
