"""Connecting from the panel: the profile, and the offer to import the agent's rules."""

import json

import pytest

from sofagent_tui.core import connect
from sofagent_tui.core.policy import load_policy

RULES = {
    "allow": ["Bash(npm test:*)", "Bash(git * main)"],
    "ask": ["Bash(git push:*)"],
    "deny": ["Read(.env)"],
}


@pytest.fixture(autouse=True)
def claude(world):
    world.write(world.home / ".claude/settings.json", json.dumps({"permissions": RULES}))


@pytest.mark.parametrize(
    ("key", "said", "rules"), [("enter", "Added 4 rules", 4), ("escape", "rules import", 0)]
)
async def test_the_import_is_offered_and_may_be_declined(world, key, said, rules):
    async with world.panel() as ui:
        await ui.press("c", "enter", "down", "enter")
        await ui.see("The profile will be strict")
        await ui.confirm()
        await ui.see("Import 4 rules from Claude Code?", "Bash(git push:*)", "nothing: it has a wildcard")
        await ui.confirm(key)
        await ui.see("Claude Code is connected", said)
    policy = load_policy(world.store)
    assert (policy.profile, len(policy.rules), connect.connected(world.places)) == (
        "strict",
        rules,
        ["claude"],
    )


async def test_a_profile_that_is_set_is_kept_unless_another_is_chosen(world):
    world.settings("profile: watch\n")
    async with world.panel() as ui:
        await ui.see("connected · watch")
        await ui.press("c", "enter", "enter")
        await ui.see("The profile will be watch")
        world.settings("profile: balanced\n")
        await ui.see("connected · balanced")


async def test_rules_that_cannot_be_read_do_not_stop_the_connection(world):
    world.write(".claude/settings.json", '{"permissions": {"deny": "Bash"}}')
    async with world.panel() as ui:
        await ui.press("c", "enter", "enter")
        await ui.confirm()
        await ui.see("Claude Code is connected", "cannot be imported")


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_choosing_a_profile(same_screen, lang):
    async def steps(ui):
        await ui.until(lambda: ui.app.pane.board.complete)
        await ui.press("c", "enter")

    assert same_screen("overview", steps, size=(80, 24), lang=lang)
