"""The instruction files that we list, held against what the real CLIs send to the model."""

import json

import pytest

from tests.support.agents import Claude, Codex, Gemini, OpenClaw
from tests.support.instructions import plant


def agree(world, agent, words):
    agent.run()
    sent = json.dumps(agent.requests)
    listed = {
        file["file"]
        for file in world.json("think", "files")
        if any(load["vendor"] == agent.vendor and load["at_start"] for load in file["loads"])
    }
    assert len(listed) > 1 and listed == {str(path) for path, word in words.items() if word in sent}
    assert "PAST THE LIMIT" not in sent


@pytest.mark.parametrize("kind", [Claude, Codex, Gemini, OpenClaw], ids=lambda kind: kind.vendor)
def test_the_listed_files_are_those_that_reach_the_model(world, kind):
    agree(world, kind(world), plant(world))


def test_claude_falls_back_on_agents_md_and_follows_its_settings(world):
    claude, words = Claude(world), plant(world, "AGENTS.md")
    approved = {str(world.repo): {"hasClaudeMdExternalIncludesApproved": True}}
    world.write(world.home / ".claude.json", json.dumps({"projects": approved}))
    world.write(".claude/settings.json", '{"claudeMdExcludes": ["**/deep/*.md"], "autoMemoryEnabled": false}')
    agree(world, claude, words)


def test_codex_prefers_an_override(world):
    agree(world, Codex(world), plant(world, "AGENTS.md AGENTS.override.md"))
