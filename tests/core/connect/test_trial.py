"""The guided setup's test call, through the hook that `connect` has really installed."""

import time

import pytest

from sofagent_tui.core import connect
from sofagent_tui.core.calls import periods, queries, totals
from sofagent_tui.core.connect.trial import Trial
from sofagent_tui.core.gate import queue
from sofagent_tui.core.policy.choices import PROFILES
from tests.support.world import wait_for


def send(world, vendor, **options):
    world.now = time.time()
    connect.connect(world.services, vendor, **options)
    return Trial(world.services, vendor)


def ending_of(trial):
    return wait_for(lambda: (progress := trial.progress()).ending and progress)


def answered(world, trial, state):
    wait_for(lambda: any(trial.progress()))
    assert trial.progress().parked, trial.progress()
    queue.settle(world.store, trial.call_id, state, "operator", time.time())
    return ending_of(trial)


@pytest.mark.parametrize(("number", "vendor"), list(enumerate(connect.VENDORS)))
def test_it_parks_through_every_vendors_hook_and_under_every_profile(world, number, vendor):
    world.settings(f"profile: {PROFILES[number % len(PROFILES)]}\nunattended: deny\n")
    state = ("approved", "denied")[number % 2]
    progress = answered(world, send(world, vendor), state)
    assert progress.worked and connect.title(vendor) in progress.ending and state in progress.ending


def test_it_is_marked_as_a_test_and_is_no_agents_work(world):
    for _twice in range(2):
        assert answered(world, send(world, "claude"), "approved").worked
    calls = world.json("calls", "--all")
    assert [(call["vendor"], call["outcome"]) for call in calls] == [("test", "unsent")] * 2
    assert "only a test" in calls[0]["reason"]
    for words in "sessions --all", "agents", "projects", "rules suggest":
        assert world.json(*words.split()) == [], words
    assert world.json("rules", "replay")["calls"] == totals.calls_since(world.store, 0).total == 0
    assert not [*periods.grave_calls(world.store, 0, time.time())]
    assert not queries.let_run_in(world.store, str(world.repo), 0, time.time())
    assert world.run("verify").returncode == 0


def test_one_that_nobody_answers_is_no_success(world):
    progress = ending_of(send(world, "claude", wait=0))
    assert not progress.worked and "nobody answered" in progress.ending


def test_a_hook_that_fails_is_no_success(world):
    connect.connect(world.services, "claude")
    settings = world.home / ".claude/settings.json"
    settings.write_text(settings.read_text().replace(world.command[0], "/moved/sofagent-tui"))
    progress = ending_of(Trial(world.services, "claude"))
    assert not progress.worked and "The test call failed" in progress.ending
