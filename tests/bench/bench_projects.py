"""The panel with many projects, each with a recent commit to check. `PROJECTS` sets their number."""

import os
import time

from sofagent_tui.core.node.project_needs import Gatherer
from tests.bench.harness import Result, first_screen_ms, launched, medians, scratch_world, until_seen_ms
from tests.support.projects import project

COUNT = int(os.environ.get("PROJECTS", 50))


def run():
    with scratch_world() as alone, scratch_world() as world:
        alone.now = world.now = time.time()
        project(alone, "shop")
        for path in "shop", *(f"p{number}" for number in range(COUNT - 1)):
            last = project(world, path)
        last.commit("Skip the hook", {"a.py": "a = 1\n"})
        gatherer = Gatherer()

        def look_ms():
            began = time.perf_counter()
            assert len(gatherer.gather(world.services).needs) == 1
            return 1000 * (time.perf_counter() - began)

        def switch_ms():
            with launched(world, world.command, "1 unaudited commit") as (terminal, _took):
                began = time.perf_counter()
                terminal.press("Enter")
                return until_seen_ms(terminal, "a = 1", began)

        one, many, gathered, switch, look = medians(
            lambda: first_screen_ms(alone, alone.command, "Needs you"),
            lambda: first_screen_ms(world, world.command, "Needs you"),
            lambda: first_screen_ms(world, world.command, "1 unaudited commit"),
            switch_ms,
            look_ms,
            rounds=11,
        )
    yield Result(f"First screen with {COUNT} projects", many, "ms", "with one", one, 1.1)
    yield Result("Until another project's unaudited commit shows", gathered, "ms", "first screen", many)
    yield Result("From Enter to that commit's diff", switch, "ms", "first screen", many)
    yield Result(f"A look at {COUNT} unchanged projects", look, "ms")
