"""A short, seeded run of the soak's kills and disk faults, and proof that its checks can fail."""

import random
import sys

import pytest

from tests.soak import busy, disks, kills, panel, tracing
from tests.soak.ground import scratch_world
from tests.soak.report import Report
from tests.soak.scenarios import SCENARIOS
from tests.soak.stage import Stage
from tests.support.needs import missing

SEED = 1
SHORT = (
    *("hook-first", "hook-unanswered", "approve-edited", "waive", "halt-first", "rules-import", "connect"),
    *("connect-git", "think-retire", "hub-deploy", "loop-answer", "undo"),
)


def passed(report):
    if report.skipped:
        missing(report.skipped)
    assert not report.breaches, str(report)
    return report.counts


@pytest.mark.parametrize("name", SHORT)
def test_kills(name):
    assert passed(kills.run(SEED, 2, [name]))["kills during the change"]


def test_kills_of_the_panel():
    counts = passed(panel.run(SEED, 2, ["approve"]))
    assert counts["kills before the change"] == counts["kills during the change"] == 1


@pytest.mark.parametrize("name", ["hook-passed", "approve", "rules-import", "think-edit"])
def test_full_and_read_only_disks(name):
    counts = passed(disks.run(SEED, 1, [name]))
    assert counts["calls denied with the cause"] + counts["commands that gave an error"] == 2


def sabotaged(world, name, source):
    """The scenario, for a copy of our program in which `source` has run first."""
    stage, start = Stage(world, SCENARIOS[name]), "import sys, sofagent_tui.tui.cli as c; sys.exit(c.main())"
    world.command = [sys.executable, "-c", f"{source}\n{start}"]
    return stage


IN_PLACE = """
import sofagent_tui.core.store.file_commit as file_commit
def write_in_place(store, path, data, mode=0):
    with open(path, "wb", 0) as file:
        file.write(data[:9])
        file.write(data[9:])
file_commit.write_with = write_in_place
"""


def test_a_writer_that_is_not_atomic_is_caught(monkeypatch):
    if why := tracing.why_not():
        missing(why)
    monkeypatch.setattr(tracing, "choose", lambda all, *_: [m for m in all if m[::2] == ("write", "during")])
    report = Report()
    with scratch_world() as world:
        kills.kill_command(sabotaged(world, "loop-answer", IN_PLACE), "", 0, random.Random(SEED), report)
    assert any("neither old nor new" in breach and "loop-1.json" in breach for breach in report.breaches)


def test_an_answer_that_is_reported_and_lost_is_caught(world):
    stage = Stage(world, SCENARIOS["halt-first"])
    with stage.rehearse():
        world.run(*stage.words)
    stage.reset()
    report = Report()
    with report.trial("halt"):
        stage.check(reported=True)
    assert report.breaches == ["halt: reported, but lost: ['halted', 'ledger']"]


@pytest.mark.parametrize(("unit", "flat"), [("MB", 70), ("descriptors", 50), ("MB of WAL", 4)])
def test_growth_is_caught(unit, flat):
    for slope, breaches in (0, 0), (0.5, 1):
        busy.judge_growth(report := Report(), [{("it", unit): flat + slope * n} for n in range(50)])
        assert len(report.breaches) == breaches
