"""Twenty agents call through the real hook while two panels go round their panes. Nothing may grow."""

import contextlib
import itertools
import json
import os
import random
import re
import resource
import statistics
import subprocess
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sofagent_tui.core.gate import queue
from sofagent_tui.core.store import WAL_LIMIT
from tests.soak.ground import decision_of, require_sound, scratch_world
from tests.soak.report import Report, require
from tests.support.calls import claude_payload, start_hook
from tests.support.terminal import Terminal
from tests.support.think import lived_in, write_think

AGENTS, PANES = 20, "12345678"
PAUSE = 4.0
"""The mean number of seconds between an agent's calls."""
MEMORY_GROWTH, MORE_DESCRIPTORS = 1.05, 4
"""From the third fifth of the run to the last. Before that, the panes are still filling their lists."""
_ANSWERS = {
    "passed": ("pass", ""),
    "approved": ("allow", "Approved by the operator"),
    "denied": ("deny", "Denied by the operator: not now"),
    "refused": ("deny", "Refused by sofagent-tui"),
    "expired": ("deny", "nobody answered"),
}


def run(seed, seconds, pause=PAUSE):
    report, stop = Report(), threading.Event()
    with scratch_world() as world, ThreadPoolExecutor(AGENTS + 1) as pool:
        world.commit("Open the shop", {"cart.py": "TOTAL = 0\n"})
        write_think(world, lived_in())
        world.run("audit")
        panels = [Terminal(world.command, env=world.env, cwd=world.repo) for _ in range(2)]
        for panel in panels:
            world.callback(panel.close)
            panel.see("Approvals")
        _show_a_large_call(world, panels)
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        agents = [pool.submit(_agent, world, n, seed, pause, stop, report) for n in range(AGENTS)]
        operator = pool.submit(_operator, world, agents)
        try:
            samples = _watch(world, panels, seconds, report)
        finally:
            stop.set()
        wanted = {name: state for agent in agents for name, state in agent.result().items()}
        operator.result()
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        used = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        report.notes.append(f"the agents' hooks took {used / seconds:.2f} of a core")
        report.counts.update(f"calls {state}" for state in wanted.values())
        with report.trial("the store"):
            stored = dict(map(tuple, world.store.rows("SELECT vendor_id, state FROM calls WHERE seq > 1")))
            require(stored == wanted, f"it differs in {sorted(stored.items() ^ wanted.items())[:10]}")
            require_sound(world)
        for number, panel in enumerate(panels, 1):
            with report.trial(f"panel {number}"):
                panel.press("Escape")
                panel.see("Approvals")
                panel.press("q")
                require(panel.exit_code() == 0, f"it ended badly:\n{panel.screen}")
        judge_growth(report, samples)
    return report


def _show_a_large_call(world, panels):
    """Python keeps the room that drawing one took, for the next. Left to chance, that looks like growth."""
    hook = start_hook(world, claude_payload(world, *_large_call("first", "expired"), tool_use_id="first"))
    for panel in panels:
        panel.press("2")
        panel.see("a line of first")
    hook.terminate()
    hook.wait()


def _agent(world, number, seed, pause, stop, report):
    """Returns the state that each of its calls must have in the store."""
    chance, wanted = random.Random(f"{seed} {number}"), {}
    while not stop.wait(chance.uniform(0, 2 * pause)):
        name = f"call-{number}-{len(wanted)}"
        [state] = chance.choices(list(_ANSWERS), (70, 15, 8, 4, 3))
        wanted[name], fields = state, {"session_id": f"agent-{number}", "tool_use_id": name}
        tool, arguments = _call(world, state, name, chance)
        with report.trial(name):
            done = _hook(world, claude_payload(world, tool, arguments, **fields), state == "expired")
            decision, reason = _ANSWERS[state]
            given = decision_of(done.returncode, done.stdout, done.stderr)
            right = given == decision and reason in done.stdout and not done.returncode
            require(right, f"it should be {state}: {done.stdout} {done.stderr}")
            if decision != "deny":
                done = _hook(world, claude_payload(world, tool, arguments, "PostToolUse", **fields))
                require(not done.returncode, f"its outcome was not recorded: {done.stderr}")
    return wanted


def _call(world, state, name, chance):
    if state == "passed":
        return "Read", {"file_path": str(world.repo / f"{name}.py")}
    if state == "refused":
        return "Write", {"file_path": world.own.settings, "content": name}
    if chance.random() < 0.05:
        return _large_call(name, state)
    return "Bash", f"./deploy.sh {name} {state}"


def _large_call(name, state):
    return "mcp__shop__upload", {"wanted": state, "text": f"a line of {name}\n" * 50_000}


def _hook(world, payload, brief_wait=False):
    # `world.run` would keep each process until the end.
    words = [*world.command, "hook", "claude", "--wait", "2" if brief_wait else "120"]
    return subprocess.run(words, input=json.dumps(payload), env=world.env, capture_output=True, text=True)


def _operator(world, agents):
    """Each call says how it wants to be answered."""
    with contextlib.closing(world.store):
        while not all(agent.done() for agent in agents):
            for record in queue.parked(world.store, time.time()):
                wanted = record.call.input.get("wanted") or record.call.input["command"].split()[-1]
                if wanted != "expired" and time.time() > record.asked_at + 1:
                    queue.settle(world.store, record.id, wanted, "operator", time.time(), "not now")
            time.sleep(0.3)


def _watch(world, panels, seconds, report):
    """Each panel goes on to its next pane before each sample. The second stays twice as long."""
    samples, seen, end = [], defaultdict(set), time.monotonic() + seconds
    for turn in itertools.takewhile(lambda _turn: time.monotonic() < end, itertools.count()):
        sample = {}
        for number, panel in enumerate(panels, 1):
            panel.press(PANES[turn // number % len(PANES)], "j")
        time.sleep(min(3, seconds / 35))
        for number, panel in enumerate(panels, 1):
            # The open pane's tab is the underlined one.
            tabs = panel.tmux("capture-pane", "-p", "-e", "-E", "0")
            seen[number].update(re.findall(r"[\[;]4m(?:\x1b\[[\d;]*m)*(\w+)", tabs))
            process = Path("/proc", str(panel.pid))
            pages = int((process / "statm").read_text().split()[1])
            sample[f"panel {number}", "MB"] = pages * resource.getpagesize() / 2**20
            sample[f"panel {number}", "descriptors"] = len(os.listdir(process / "fd"))
        log = Path(world.store.path + "-wal")
        samples.append({**sample, ("the store", "MB of WAL"): log.stat().st_size / 2**20})
    for number, names in seen.items():
        with report.trial(f"panel {number}"):
            require(len(names) == len(PANES), f"it showed only {sorted(names)}")
    return samples


def judge_growth(report, samples):
    for what, unit in samples[0]:
        values, size = [sample[what, unit] for sample in samples], len(samples) / 5
        fifths = [statistics.median(values[round(n * size) : round((n + 1) * size)]) for n in range(5)]
        shown = ", ".join(f"{value:.1f}" for value in fifths)
        report.notes.append(f"{what}, {unit}: {shown} (medians of each fifth); {max(values):.1f} at most")
        with report.trial(what):
            if unit == "MB":
                require(fifths[4] <= fifths[2] * MEMORY_GROWTH, f"its memory grows: {shown} MB")
            elif unit == "descriptors":
                require(fifths[4] <= fifths[2] + MORE_DESCRIPTORS, f"its descriptors grow: {shown}")
            else:
                require(max(values) <= 4 * WAL_LIMIT / 2**20, f"its WAL reached {max(values):.1f} MB")
