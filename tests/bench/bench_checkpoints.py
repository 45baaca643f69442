"""What a checkpoint costs an agent in time, and the operator in disk, with ten files changed each turn."""

import json
import os
import random
import sys
import time

from sofagent_tui.core.checkpoints.pruning import size_of
from sofagent_tui.core.store.facts import set_fact
from tests.bench.harness import Result, medians, run_ms, scratch_world
from tests.support.world import wait_for

SIZES = 1_000, 100_000
CHANGED, TURNS = 10, 100
_WORDS = [f"{verb}_{noun}" for verb in ("get", "set", "add", "find") for noun in range(500)]


def text(chance, lines):
    return "".join(
        f"{chance.choice(_WORDS)} = {chance.choice(_WORDS)}({chance.random()})\n" for _ in range(lines)
    )


def measure(world, count):
    chance = random.Random(count)
    paths = [f"p{n // 2500}/m{n // 50 % 50}/file{n}.py" for n in range(count)]
    for path in paths:
        world.write(path, text(chance, 40))
    world.git("add", "--all")
    world.git("-c", "gc.auto=0", "commit", "--quiet", "--message", "Start")
    os.sync()

    def hook(event):
        payload = {"hook_event_name": event, "session_id": "s-1", "cwd": str(world.repo)}
        return run_ms(world, [*world.command, "hook", "claude"], json.dumps(payload))

    def taken():
        return world.store.value("SELECT COUNT(*) FROM checkpoints")

    def checkpoint():
        for path in chance.sample(paths, CHANGED):
            changed.append(
                world.write(path, (world.repo / path).read_text() + text(chance, 10)).stat().st_size
            )
        # The hook's own packing would run beside the next measure.
        set_fact(world.store, "checkpoints tidied", str(time.time()))
        return hook("Stop")

    def packed():
        run_ms(world, [*world.command, "checkpoints", "--prune"])
        return size_of(world.own) / 1024

    changed, began = [], time.perf_counter()
    # One that runs out of time is finished in the background, and the next waits for that.
    wait_for(lambda: hook("UserPromptSubmit") and taken(), "a first checkpoint", 600)
    yield Result(f"Until the first checkpoint of {count:,} files", 1000 * (time.perf_counter() - began), "ms")
    before = packed()
    status, start, ours = medians(
        lambda: run_ms(world, ["git", "status", "--porcelain"]),
        lambda: hook("SubagentStop"),
        checkpoint,
        rounds=TURNS - 1,
    )
    assert taken() == TURNS + 1
    what = f"A later checkpoint of {count:,} files"
    yield Result(what, ours, "ms", "`git status` and the hook's start", status + start, 2)
    # In a small workspace, starting git four times costs more than reading the files does.
    yield Result(
        f"{what}, less the hook's start",
        ours - start,
        "ms",
        "`git status`",
        status,
        2 if count >= SIZES[-1] else None,
    )
    grown, own = packed() - before, sum(changed) / 1024
    yield Result(f"Disk for {TURNS} of them, once packed", grown, "KB", "the changed files", own, 1.25)


def run(sizes=SIZES):
    for count in sizes:
        with scratch_world() as world:
            yield from measure(world, count)


if __name__ == "__main__":
    from tests.bench.__main__ import row

    for result in run(map(int, sys.argv[1:])):
        print(row(result), flush=True)
