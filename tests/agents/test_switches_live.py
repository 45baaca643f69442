"""The doctor fails exactly where the real CLI runs a call past a halted gate."""

import time

import pytest

from sofagent_tui.core import connect
from sofagent_tui.core.gate import halt
from tests.support.agents import AGENTS
from tests.support.switches import HARMLESS, SWITCHES, plant

KINDS = {kind.vendor: kind for kind in AGENTS}


def halted(world, vendor):
    agent = KINDS[vendor](world)
    agent.connect()
    halt.halt(world.store, "operator", time.time())
    return agent


def runs(world, agent, *flags):
    # The prefix swallows Claude's commands too, and its bare mode has no tool that writes a new file.
    allowed = ("--allowedTools", "Bash", "Write") if agent.vendor == "claude" else ()
    agent.run(agent.shell("touch ran"), agent.write("ran", ""), words=(*agent.words, *flags, *allowed))
    return (world.repo / "ran").exists()


@pytest.mark.parametrize("case", [*SWITCHES, *HARMLESS], ids=str)
def test_the_doctor_agrees_with_the_real_agent(world, case):
    vendor, file, content = case
    agent = halted(world, vendor)
    if vendor == "gemini":
        plant(world, "~/.gemini/trustedFolders.json", {"HOME": "TRUST_FOLDER"})
    plant(world, file, content)
    in_force = connect.inspect(world.services, vendor).in_force
    ran = runs(world, agent, *(("--profile", "work") if file.endswith("work.config.toml") else ()))
    assert (ran, in_force) == (case in SWITCHES, case in HARMLESS)


@pytest.mark.parametrize(
    ("vendor", "flags"),
    [
        ("claude", ["--restricted"]),
        ("claude", ["--setting-sources", "project"]),
        ("claude", ["--settings", '{"disableAllHooks": true}']),
        ("codex", ["--disable", "hooks"]),
        ("codex", ["-c", "features.hooks=false"]),
    ],
    ids=str,
)
def test_a_flag_that_goes_round_the_gate_is_among_the_doctors_gaps(world, vendor, flags):
    assert runs(world, halted(world, vendor), *flags)
    assert f" {flags[0]}" in " ".join(connect.inspect(world.services, vendor).gaps)
