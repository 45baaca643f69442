"""A think.md of 5,000 entries, against the panel's own start-up on the same store with no think.md."""

import itertools
import time
from datetime import datetime, timedelta

from tests.bench.harness import (
    Result,
    first_screen_ms,
    launched,
    medians,
    run_ms,
    scratch_world,
    until_seen_ms,
)

ENTRIES = 5000
PEER = "the panel's start-up"


def memory():
    """Entries in the audit's form, each with a lesson of its own and one that recurs."""
    start = datetime.now() - timedelta(days=90)
    return "".join(
        f"\n## {start + timedelta(minutes=25 * n):%Y-%m-%d %H:%M} 任务: 修正发票金额校验 {n}\n\n"
        "- #审计结果(sofagent-audit v1.4.8): WARN — 2 条规则触发\n"
        f"- #改动范围: 改了 2 个文件（src/invoice{n}.ts, README.md）\n"
        f"- #教训: Check the rounding in module {n} first；改了源码但没写测试，第 {n % 40} 类\n\n"
        for n in range(ENTRIES)
    )


def run():
    with scratch_world() as world:
        world.write(".sofagent/think.md", memory())
        panel, rounds = [*world.command, "--pane", "think"], itertools.count()
        ids = [each["id"] for each in world.json("think", "list") if each["sightings"] == 1]

        def save_in_panel():
            with launched(world, panel, "Decay") as (terminal, _took):
                terminal.press("e")
                terminal.type(mark := f" v{next(rounds)}")
                terminal.see("Reword the lesson", mark)
                began = time.perf_counter()
                terminal.press("Enter")
                return until_seen_ms(terminal, "Reworded to", began)

        def save_by_command():
            number = next(rounds)
            return run_ms(world, [*world.command, "think", "edit", ids[number], "--text", f"edit {number}"])

        start_up, opening, saving, command = medians(
            lambda: first_screen_ms(world, [*panel, "--data", world.home / "empty"], "Lessons"),
            lambda: first_screen_ms(world, panel, "Decay"),
            save_in_panel,
            save_by_command,
            rounds=15,
        )
    yield Result(f"Think: open {ENTRIES:,} entries, from launch", opening, "ms", PEER, start_up, 2)
    yield Result("Think: save a rewording in the panel", saving, "ms", PEER, start_up, 2)
    yield Result("Think: `think edit`, the whole command", command, "ms", PEER, start_up, 2)
