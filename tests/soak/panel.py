"""SIGKILL for the panel in tmux, around the key that confirms an answer to a real hook."""

import os
import random
import signal
from pathlib import Path

from tests.soak import tracing
from tests.soak.ground import scratch_world
from tests.soak.kills import count_kill, new_log
from tests.soak.report import Report
from tests.soak.scenarios import COMMAND, SCENARIOS
from tests.soak.stage import Stage
from tests.support.terminal import Terminal
from tests.support.world import wait_for

KEYS = {"approve": ("a", "Enter to approve"), "deny": ("d", "Deny this call?")}


def run(seed, count, only=KEYS):
    report = Report(skipped=tracing.why_not())
    for name in () if report.skipped else only:
        with report.trial(name), scratch_world() as world:
            _kill(Stage(world, SCENARIOS[name]), name, count, random.Random(f"{seed} {name}"), report)
    return report


def _kill(stage, name, count, chance, report):
    log = new_log(stage.world)
    with stage.rehearse():
        _answer(stage, name, log)
    # Each thread counts its own calls, and others use `write` for keys and pictures as often as they please.
    moments = [moment for moment in tracing.moments_in(log) if moment.call != "write"]
    moments = [moment for moment in moments if not tracing.shared_with_other_threads(moment, log)]
    armed = tracing.Moment("the dialog", 1, "before")
    for moment in [armed, *tracing.choose(moments, count - 1, chance)]:
        with report.trial(f"the panel's {name}, killed at {moment}"):
            stage.reset()
            landed, reported = _answer(stage, name, log, moment, press=moment != armed)
            count_kill(report, log, moment if landed else moment._replace(phase="after"))
            made = stage.check(reported, changes_mind=chance.random() < 0.5)
            report.counts["answers that stood" if made else "answers that did not take effect"] += 1


def _answer(stage, name, log, moment=None, press=True):
    """The panel always dies: at `moment`, or else once it has shown the answer. Says which it was."""
    world, shown = stage.world, "Nothing is parked"
    argv = [*tracing.traced(log, press and moment, threads=True), *world.command, "--pane", "approvals"]
    key, question = KEYS[name]
    log.write_text("")
    terminal = Terminal(argv, env=world.env, cwd=world.repo)

    def over():
        if not (ended := tracing.was_killed(log) or shown in terminal.screen):
            terminal.confirm()
        return ended

    try:
        terminal.see(f"│ {COMMAND}")
        panel = int(Path(f"/proc/{terminal.pid}/task/{terminal.pid}/children").read_text())
        terminal.press(key)
        terminal.see(question)
        if press:
            wait_for(over, lambda: f"the answer on:\n{terminal.screen}")
        reported, landed = shown in terminal.screen, tracing.was_killed(log)
        if not landed:
            os.kill(panel, signal.SIGKILL)
            wait_for(lambda: tracing.was_killed(log), "the panel's death")
        return landed or not press, reported
    finally:
        terminal.close()
