"""Interactive Claude Code keeps asking in plan mode and about its `ask` rules, whatever our rules say."""

import json

import pytest

from tests.support.agents import Claude
from tests.support.calls import wait_parked
from tests.support.world import wait_for


@pytest.mark.parametrize(
    ("mode", "profile", "file"),
    [("plan", "strict", "plain"), ("acceptEdits", "strict", "asked"), ("plan", "balanced", "plain")],
)
def test_only_a_person_lifts_the_limit(world, terminal, mode, profile, file):
    claude = Claude(world)
    world.write(world.home / claude.settings, '{"permissions": {"ask": ["Edit(asked)"]}}')
    world.settings(f"profile: {profile}\nrules: [{{action: pass, vendor: claude}}]\n")
    claude.connect()
    first_run = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": ["test"]},
        "projects": {str(world.repo): {"hasTrustDialogAccepted": True}},
    }
    world.write(world.home / ".claude.json", json.dumps(first_run))
    argv, env = claude.launch([claude.write(file, "text")], ("--permission-mode", mode, "go"))
    screen = terminal(argv=argv, env={**env, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"})
    screen.see("Do you want to")

    if profile == "strict":
        (record,) = wait_parked(world)
        assert "own limits" in world.run("waive", record.id).stderr
        assert not (world.repo / file).exists()
        assert world.run("approve", record.id).returncode == 0
    else:
        wait_parked(world)
        assert not (world.repo / file).exists()
        screen.confirm()
    wait_for((world.repo / file).exists, lambda: screen.screen)
