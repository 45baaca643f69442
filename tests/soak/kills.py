"""SIGKILL for each writing command, and for the hook, at seeded moments among its writes."""

import random
import subprocess
import tempfile
from pathlib import Path

from tests.soak import hooks, tracing
from tests.soak.ground import scratch_world
from tests.soak.report import Report, require
from tests.soak.scenarios import SCENARIOS
from tests.soak.stage import Stage
from tests.support.world import PATIENCE


def run(seed, count, only=None):
    report = Report(skipped=tracing.why_not())
    for name in () if report.skipped else only or [*hooks.CASES, *SCENARIOS]:
        with report.trial(name), scratch_world() as world:
            chance = random.Random(f"{seed} {name}")
            if name in hooks.CASES:
                kill_hook(world, name, count, chance, report)
            else:
                kill_command(Stage(world, SCENARIOS[name]), name, count, chance, report)
    return report


def new_log(world):
    return Path(world.enter_context(tempfile.NamedTemporaryFile(prefix="soak-")).name)


def count_kill(report, log, moment):
    """A run can make fewer calls than its rehearsal, and so outlive its moment."""
    landed = tracing.was_killed(log)
    report.counts[f"kills {moment.phase} the change" if landed else "runs that outlived their moment"] += 1


def kill_command(stage, name, count, chance, report):
    world, log = stage.world, new_log(stage.world)

    def attempt(moment=None):
        words = [*tracing.traced(log, moment), *world.command, *stage.words]
        return subprocess.run(
            words, env=world.env, cwd=world.repo, capture_output=True, text=True, timeout=PATIENCE
        )

    with stage.rehearse():
        stage.require_ran(attempt())
    for moment in tracing.choose(tracing.moments_in(log), count, chance):
        with report.trial(f"{name}, killed at {moment}"):
            stage.reset()
            done = attempt(moment)
            count_kill(report, log, moment)
            made = stage.check(reported=bool(done.stdout), changes_mind=chance.random() < 0.5)
            report.counts["changes that stood" if made else "changes that did not take effect"] += 1


def kill_hook(world, name, count, chance, report):
    hook, log = hooks.InstalledHook(world, name), new_log(world)
    hook.reset()
    require(hook.call(tracing.traced(log)) == hook.wanted, "it gives the wrong answer with no fault")
    for moment in tracing.choose(tracing.moments_in(log), count, chance):
        with report.trial(f"{name}, killed at {moment}"):
            hook.reset()
            told = hook.call(tracing.traced(log, moment))
            count_kill(report, log, moment)
            wanted = "deny" if tracing.was_killed(log) else hook.wanted
            require(told == wanted, f"the agent was told to {told}")
            hook.check(told)
