"""The Overview with all its content: needs, agents and their cost, the latest calls, notices and figures."""

import contextlib
import time

from tests.bench.bench_hook import fill
from tests.bench.harness import Result, first_screen_ms, medians, scratch_world
from tests.support.busy import ON_SCREEN, busy_day

SIZES = 100_000, 1_000_000


def busy_world(stack, calls):
    world = stack.enter_context(scratch_world())
    fill(world, calls)
    busy_day(world, time.time())
    world.write(world.home / ".claude/settings.json", "{}\n")
    assert world.run("connect", "claude").returncode == 0
    assert world.run("usage").returncode == 0
    return world


def run():
    with contextlib.ExitStack() as stack:
        worlds = [busy_world(stack, calls) for calls in SIZES]
        hello, *filled = medians(
            lambda: first_screen_ms(worlds[0]),
            *(lambda world=world: first_screen_ms(world, world.command, ON_SCREEN) for world in worlds),
            rounds=15,
        )
    for calls, took in zip(SIZES, filled, strict=True):
        yield Result(
            f"Overview with its content, {calls:,} calls stored",
            took,
            "ms",
            "hello-world Textual",
            hello,
            1.7,
        )
