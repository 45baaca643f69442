"""A budget parks the next call once it is spent, with no panel open."""

import subprocess
import sys
import time

import pytest

from sofagent_tui.core.calls import records
from tests.support.calls import claude_payload, hook_reply, start_hook, wait_parked
from tests.support.transcripts import ClaudeLog

DOLLAR = (200_000, 0, 0, 0)


def spend(log, **options):
    log.at = time.time() - 1
    return log.reply(tokens=DOLLAR, **options)


def ask(world, log, command="ls", wait="0"):
    ids = {"session_id": log.session, "tool_use_id": f"toolu_{time.monotonic_ns()}"}
    payload = claude_payload(world, "Bash", command, transcript_path=str(log.path), **ids)
    return start_hook(world, payload, "--wait", wait)


def state(world, log, command="ls"):
    hook_reply(ask(world, log, command))
    return records.select(world.store)[-1].state


def approve_next(world, log):
    hook = ask(world, log, wait="60")
    [parked] = wait_parked(world)
    assert world.run("approve", parked.id).returncode == 0
    assert hook_reply(hook)["hookSpecificOutput"]["permissionDecision"] == "allow"
    assert "guard" in parked.flags
    return parked.reason


def test_a_sessions_budget_counts_its_subagents_and_approving_grants_it_again(world):
    world.settings("guards: {session_cost: 2}")
    log, other = spend(ClaudeLog(world)), spend(ClaudeLog(world, "s-2"))
    assert state(world, log) == "passed"
    spend(ClaudeLog(world, subagent="a"))
    assert (state(world, other), state(world, log, "sofagent-tui halt")) == ("passed", "refused")
    assert approve_next(world, log) == "the session has spent $2.00, and its budget is $2.00"
    assert state(world, spend(log)) == "passed"
    assert state(world, spend(log)) == "expired"


def test_a_days_budget_counts_every_session_of_today_at_the_operators_prices(world):
    world.settings("guards: {day_cost: 3}\nprices: {house: {input: 10, output: 10}}")
    ClaudeLog(world, "old", at=time.time() - 2 * 86_400).reply(tokens=(10**6, 0, 0, 0))
    log = spend(ClaudeLog(world))
    assert state(world, log) == "passed"
    spend(ClaudeLog(world, "never-hooked"), model="house")
    assert approve_next(world, log) == "today's agents have spent $3.00, and the day's budget is $3.00"
    assert state(world, ClaudeLog(world, "new")) == "passed"


def test_a_model_without_a_price_parks_one_call(world):
    world.settings("guards: {session_cost: 2}")
    log = spend(ClaudeLog(world), model="house")
    assert approve_next(world, log) == "the budget cannot be kept: there is no price for house"
    assert state(world, spend(log, model="house")) == "passed"


@pytest.mark.parametrize(
    "settings, loaded", [("guards: {repeats: 5}", False), ("guards: {day_cost: 9}", True)]
)
def test_without_a_budget_the_hook_loads_nothing_for_it(world, settings, loaded):
    world.settings(settings)
    state(world, log := spend(ClaudeLog(world)))
    world.command = [sys.executable, "-X", "importtime", *world.command]
    imports = subprocess.Popen.communicate(ask(world, log))[1]
    assert ("core.usage" in imports, "genai_prices" in imports) == (loaded, False)
