"""What all dialogs share: the dimming behind them, a field's first value, and help's use of the width."""

import pytest
from textual import events

from sofagent_tui.themes.palettes import PALETTES
from sofagent_tui.tui.actions.table import remapped
from tests.support.calls import park


def style_of(ui, text):
    segments = (segment for strip in ui.app.screen._compositor.render_strips() for segment in strip)
    return next(segment.style for segment in segments if text in segment.text)


def contrast(style):
    return sum(abs(a - b) for a, b in zip(style.color.triplet, style.bgcolor.triplet, strict=True))


@pytest.mark.parametrize("no_colour", [False, True])
async def test_a_dialog_dims_the_pane_until_it_closes(world, monkeypatch, no_colour):
    if no_colour:
        monkeypatch.setenv("NO_COLOR", "1")
    park(world, "Bash", "git push")
    async with world.panel("approvals") as ui:
        for theme in ["terminal"] if no_colour else PALETTES:
            ui.app.theme = theme
            await ui.settle()
            before = style_of(ui, "Waivers")
            await ui.press("d")
            behind = style_of(ui, "Waivers")
            assert not style_of(ui, "Deny this call").dim
            assert behind.dim if theme == "terminal" else contrast(behind) < contrast(before) / 2
            await ui.press("escape")
            assert style_of(ui, "Waivers") == before
        await ui.press("/")
        assert style_of(ui, "Waivers") == before


async def test_typing_replaces_a_default_and_an_editing_key_keeps_it(world):
    async with world.panel("approvals") as ui:
        for keys, ending in ("ab", None), (["left", "a"], ".txat"), (["backspace", "a"], ".txa"):
            await ui.press("Y")
            await ui.burst(keys)
            value = ui.app.host.field.value
            assert value.startswith("~/sofagent-") and value.endswith(ending) if ending else value == "ab"
            await ui.press("escape")
        await ui.press("Y")
        ui.app.post_message(events.Paste("pasted"))
        await ui.until(lambda: ui.app.host.field.value == "pasted")


async def test_help_fits_a_large_screen_without_scrolling(world):
    async with world.panel("approvals", size=(160, 48)) as ui:
        await ui.press("?")
        await ui.see("Approve the call, then confirm", "Quit; parked calls keep waiting")
        assert not ui.app.host.page.below


def test_settings_that_use_ctrl_z_keep_it(world):
    world.settings("keys: {app.quit: ctrl+z}\n")
    actions = remapped(world.services.settings().section("keys"))
    assert (actions["app.quit"].keys, actions["app.suspend"].keys) == (("ctrl+z",), ())
