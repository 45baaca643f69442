"""The Overview with all its content: needs, agents and their cost, the latest calls, notices and figures."""

import contextlib
import time
from functools import partial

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


def quiet_world(stack):
    """Calls and a lesson, with no session, report or task."""
    world = stack.enter_context(scratch_world())
    fill(world)
    world.write(".sofagent/think.md", "\n## 2026-01-05 10:00 任务: x\n\n- #教训: 先抽样再全量\n")
    return world


def run():
    with contextlib.ExitStack() as stack:
        cases = {"a quiet day": (quiet_world(stack), ("1 stale lesson", "git status", "needed a person"))}
        cases |= {f"a busy day, {calls:,} calls": (busy_world(stack, calls), ON_SCREEN) for calls in SIZES}
        hello, *filled = medians(
            lambda: first_screen_ms(cases["a quiet day"][0]),
            *(partial(first_screen_ms, world, world.command, texts) for world, texts in cases.values()),
            rounds=15,
        )
    for name, took in zip(cases, filled, strict=True):
        yield Result(f"Overview with its content, {name}", took, "ms", "hello-world Textual", hello, 1.7)
