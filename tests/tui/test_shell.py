"""The shell and the command line, whichever pane or command is behind them."""

import re
from collections import Counter
from importlib import import_module

import pytest

from sofagent_tui.core.base import i18n
from sofagent_tui.themes.palettes import PALETTES
from sofagent_tui.tui.actions.table import ACTIONS, PANES
from sofagent_tui.tui.cli import main
from sofagent_tui.tui.commands.panel import THEMES
from sofagent_tui.tui.commands.table import COMMANDS
from tests.support.calls import park, record


@pytest.mark.parametrize("name", PANES)
def test_every_action_of_a_pane_is_carried_out(name):
    pane = getattr(import_module(f"sofagent_tui.tui.panes.{name}.pane"), f"{name.capitalize()}Pane")
    assert [a.id for a in ACTIONS if a.scope in pane.scopes and not hasattr(pane, f"do_{a.verb}")] == []


def test_ids_are_unique_and_no_pane_takes_a_key_that_works_everywhere():
    assert Counter(action.id for action in ACTIONS).most_common(1)[0][1] == 1
    everywhere = {key for action in ACTIONS if action.scope in ("app", "tab") for key in action.keys}
    assert [a.id for a in ACTIONS if a.scope in PANES and everywhere & set(a.keys)] == []


def luminance(colour):
    parts = [int(colour[at : at + 2], 16) / 255 for at in (1, 3, 5)]
    linear = [part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05


@pytest.mark.parametrize(("name", "least"), [("dark", 4), ("light", 4.5), ("high-contrast", 7)])
def test_text_stands_out_from_every_background(name, least):
    palette = PALETTES[name]
    for ground in palette.background, palette.surface, palette.selected:
        for ink in palette.text, palette.dim, palette.accent, palette.ok, palette.warn, palette.bad:
            dim, bright = sorted(map(luminance, (ground, ink)))
            assert bright / dim >= least, (ground, ink)
    assert tuple(PALETTES) == THEMES


@pytest.mark.parametrize("lang", i18n.LANGUAGES)
async def test_every_pane_opens_empty_with_help_and_a_parked_call_shows_from_each(world, lang):
    i18n.set_language(lang)
    park(world, "Bash", "git push")
    async with world.panel(size=(80, 24)) as ui:
        for tab in (action for action in ACTIONS if action.scope == "tab"):
            await ui.press(tab.keys[0])
            assert ui.app.pane.scopes[0] == tab.verb and ui.app.live.failures == []
            await ui.see("●1", *(i18n.local(title) for title in PANES.values()))
            await ui.press("?")
            await ui.see(i18n._("Keys"))
            await ui.press("escape")


async def test_the_palette_runs_an_action_of_another_pane(world):
    async with world.panel(list(PANES)[-1]) as ui:
        await ui.burst(["ctrl+p", *"queue history", "enter"])
        await ui.see("No call has reached the gate yet")


async def test_keys_are_remapped_in_footer_and_effect(world):
    world.settings("keys:\n  approvals.approve: o\n")
    park(world, "Bash", "git push")
    async with world.panel("approvals") as ui:
        await ui.press("a")
        assert "o approve" in ui.screen and "Press Enter" not in ui.screen
        await ui.press("o")
        await ui.see("Press Enter to approve")


async def test_broken_settings_show_their_line_and_the_panel_works(world):
    world.settings("keys:\n  approvals.aprove: o\n")
    async with world.panel("approvals", size=(200, 30)) as ui:
        await ui.see("config.yml:2", "did you mean 'approvals.approve'", "a approve")


async def test_a_broken_store_is_said_and_recovers(world):
    store = world.write(world.store.path, b"garbage" * 100)
    async with world.panel("approvals", size=(200, 30)) as ui:
        await ui.see("not a database")
        store.unlink()
        park(world, "Bash", "git push")
        await ui.see("git push")
        await ui.gone("not a database")


async def test_an_unavailable_action_says_why(world):
    async with world.panel("approvals") as ui:
        await ui.press("a")
        await ui.see("No call is selected")


async def test_the_detail_is_copied_or_saved(world):
    park(world, "Bash", "echo 中文\n" + "x" * 300)
    async with world.panel("approvals") as ui:
        await ui.press("y")
        assert ui.app.clipboard.startswith("echo 中文\n" + "x" * 300 + "\n")
        await ui.burst(["Y", "ctrl+u", *"~/call.txt", "enter"])
        assert (world.home / "call.txt").read_text() == ui.app.clipboard + "\n"
        await ui.burst(["Y", "ctrl+u", *"~/call.txt", "enter"])
        await ui.see("exists already")


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_in_chinese(command, capsys):
    with pytest.raises(SystemExit) as ended:
        main([command, "--help", "--lang", "zh"])
    assert ended.value.code == 0 and "通用选项" in capsys.readouterr().out


@pytest.mark.parametrize("words", [["nonsense"], ["calls", "--nope"], ["approve"], ["approve", "x"], []])
def test_an_error_is_one_line(world, words):
    done = world.run(*words)
    assert (done.returncode, done.stdout) == (3, "") and re.fullmatch("sofagent-tui: .*\n", done.stderr)


def test_the_language_follows_the_locale_and_json_stays_english(world):
    record(world, "Bash", "ls")
    chinese = {"LANG": "zh_CN.UTF-8", "PYTHONUTF8": "1"}
    assert "已放行" in world.run("calls", "--all", env=chinese).stdout
    assert "passed" in world.run("--lang", "en", "calls", "--all", env=chinese).stdout
    assert world.json("calls", "--all", env=chinese)[0]["state"] == "passed"


def test_reading_creates_nothing(world):
    assert world.json("calls") == []
    assert not (world.home / ".sofagent-tui").exists()
