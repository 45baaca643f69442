"""The guided setup, in the panel and from the command line."""

import json
import os
import shutil
import time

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


async def up_to_the_change(ui, *keys_among_profiles):
    await ui.see("Setup 1/5", "[x] ")
    await ui.press("enter", *keys_among_profiles, "enter")
    await ui.see("Setup 3/5")


@pytest.mark.parametrize(("key", "said", "rules"), [("enter", "Added 4 rules", 4), ("escape", "", 0)])
async def test_the_import_is_offered_and_may_be_declined(world, key, said, rules):
    async with world.panel() as ui:
        await ui.press("c")
        await up_to_the_change(ui, "down")
        await ui.see("The profile will be strict")
        await ui.confirm()
        await ui.see("Import 4 rules", "Bash(git push:*)", "nothing: it has a wildcard")
        await ui.confirm(key)
        await ui.see("A test call", said)
        await ui.press("escape")
        await ui.see("What is left to do", "Restart Claude Code")
        assert ("rules import" in ui.screen) == (not rules)
    policy = load_policy(world.store)
    assert (policy.profile, len(policy.rules)) == ("strict", rules)
    assert connect.connected(world.places) == ["claude"]


async def test_several_agents_at_once_up_to_an_answered_test_call(world):
    world.now = time.time()
    world.write(world.home / ".claude/settings.json", "{broken")
    for folder in ".codex", ".gemini", ".cursor":
        (world.home / folder).mkdir()
    async with world.panel(size=(120, 40)) as ui:
        await ui.press("c")
        await ui.see("[x] Gemini CLI")
        await ui.press("down", "down", "space")
        await ui.see("[ ] Gemini CLI")
        await up_to_the_change(ui)
        await ui.see("It is left out", ".codex/hooks.json")
        assert connect.connected(world.places) == [] and not os.path.exists(world.own.settings)
        await ui.confirm()
        await ui.see("through the hook of Codex")
        await ui.confirm()
        await ui.see("The test call is here", "only a test")
        await ui.press("a")
        await ui.confirm()
        await ui.see("heard your answer:", "/hooks", "Restart Cursor", "settings.json")
    assert connect.connected(world.places) == ["codex", "cursor"]
    assert load_policy(world.store).profile == "balanced"


async def test_settings_that_change_after_they_were_shown_are_left_alone(world):
    async with world.panel() as ui:
        await ui.press("c")
        await up_to_the_change(ui)
        file = world.write(world.home / ".claude/settings.json", '{"model": "other"}')
        await ui.confirm()
        await ui.see("No agent was connected", "has changed since")
    assert file.read_text() == '{"model": "other"}'


async def test_with_no_agent_ticked_or_found_it_says_so(world):
    async with world.panel() as ui:
        await ui.press("c", "space", "enter")
        await ui.see("Tick at least one agent")
        shutil.rmtree(world.home / ".claude")
        await ui.press("escape", "c")
        await ui.see("No agent was found", "These were looked for")


def test_without_a_terminal_setup_names_commands_that_do_the_same(world):
    (world.home / ".gemini").mkdir()
    done = world.run("setup")
    commands = [line.split()[1:] for line in done.stderr.splitlines()[1:]]
    assert done.returncode == 3 and connect.connected(world.places) == []
    assert [world.run(*words).returncode for words in commands[:-1]] == [0, 0] and commands[-1] == ["doctor"]
    assert connect.connected(world.places) == ["claude", "gemini"]


@pytest.mark.parametrize(("target", "step"), [("claude", "a task"), ("codex", "/hooks"), ("git", "commit")])
def test_connect_ends_by_naming_the_next_step(world, target, step):
    last = world.run("connect", target).stdout.splitlines()[-1]
    assert last.startswith("Next: ") and step in last


@pytest.mark.parametrize(("line", "state"), [("setup", "refused"), ("completion zsh", "passed")])
def test_an_agent_may_not_run_setup(world, line, state):
    assert world.json("explain", "--profile", "watch", f"sofagent-tui {line}")[0]["state"] == state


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
        await ui.see("A test call")
        await ui.press("escape")
        await ui.see("Restart Claude Code", "cannot be imported")


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_choosing_a_profile(same_screen, lang):
    async def steps(ui):
        await ui.until(lambda: ui.app.pane.board.complete)
        await ui.press("c", "enter")

    assert same_screen("overview", steps, size=(80, 24), lang=lang)
