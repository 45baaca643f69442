"""The Hub: its first screen, and how soon it refuses a template that is out of bounds."""

from tests.bench.harness import Result, first_screen_ms, medians, run_ms, scratch_world
from tests.support.hub import BOMB, NAME, WORKFLOW, Hub


def run():
    with scratch_world() as world:
        Hub(world)
        pane = [*world.command, "--pane", "hub"]
        ours, hello = medians(
            lambda: first_screen_ms(world, pane, "Take in the invoice"),
            lambda: first_screen_ms(world),
            rounds=5,
        )
        yield Result("Hub pane, until the first graph", ours, "ms", "hello-world Textual", hello)

        world.write("bomb/workflow.yml", BOMB)
        with world.write("huge/workflow.yml", WORKFLOW).with_name("data.bin").open("wb") as file:
            file.truncate(10 << 30)

        def check(template, code):
            return lambda: run_ms(world, [*world.command, "hub", "check", template], codes=(code,))

        bomb, huge, sound = medians(check("bomb", 2), check("huge", 2), check(NAME, 0), rounds=5)
        yield Result(
            "Refuse YAML that expands to 2^40 values", bomb, "ms", "check a sound template", sound, 1.5
        )
        yield Result("Refuse a 10 GB template", huge, "ms", "check a sound template", sound, 1.5)
