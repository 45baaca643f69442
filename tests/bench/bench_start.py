"""The first screen, with every pane present and sofagent's data at hand."""

from tests.bench.bench_hook import fill
from tests.bench.harness import Result, first_screen_ms, medians, scratch_world


def run():
    with scratch_world() as world:
        fill(world)
        world.write(".sofagent/think.md", "\n## 2026-01-05 10:00 任务: x\n\n- #教训: 先抽样再全量\n")
        hello, frames, filled = medians(
            lambda: first_screen_ms(world),
            lambda: first_screen_ms(world, world.command, "Needs you"),
            lambda: first_screen_ms(world, world.command, "1 stale lesson"),
            rounds=15,
        )
    yield Result("Overview, first screen", frames, "ms", "hello-world Textual", hello, 2)
    yield Result("Overview, until the lessons have been read", filled, "ms", "hello-world Textual", hello)
