"""Reviewing the agents' memory by keys."""

import pytest

from sofagent_tui.core.think import changes
from sofagent_tui.tui.dialogs.lesson import lesson_dialog
from tests.support.think import SECRET, append_to, entry, lessons, lived_in, write_think


def listed(ui):
    return [lesson.text for lesson in ui.app.pane.list.items]


def with_two_files(world):
    world.write(world.home / ".sofagent/data/think.md", entry("Ask before pushing to main", 20))
    return write_think(world, lived_in())


async def test_an_empty_pane_says_what_fills_it_and_follows_the_file(world):
    async with world.panel("think") as ui:
        await ui.see("No lessons yet")
        await ui.press("x")
        await ui.see("No lesson is selected")
        path = write_think(world, entry("first [/b] \x1b[2J"))
        await ui.see("first [/b] \\x1b[2J", "1 sighting")
        append_to(path, entry("first [/b] \x1b[2J") + "字" * 2000)
        await ui.see("2 sightings", "0.50", "over budget")


async def test_a_wide_pane_shows_the_brief_as_it_changes(world):
    async with world.panel("think") as ui:
        await ui.see("What agents are told at their start", "Nothing yet.")
        changes.add(world.services, "Ask before pushing")
        await ui.see("│ - Ask before pushing")


async def test_sorting_filtering_and_revealing(world):
    write_think(world, entry("old", 70) * 3, "## x\n- #教训: undated\n", entry("twice", 9) * 2, entry("new"))
    async with world.panel("think") as ui:
        orders = []
        for _order in range(5):
            orders.append(" ".join(listed(ui)))
            await ui.press("s")
        assert orders == [
            "twice new undated old",
            "old new undated twice",
            "new twice old undated",
            "old twice new undated",
            "old twice new undated",
        ]
        await ui.press("f", "f")
        assert listed(ui) == ["twice", "new"]
        await ui.burst(["/", *"TWI", "enter"])
        assert listed(ui) == ["twice"] and "/TWI" in ui.screen
        ui.app.go("think", reveal=lessons(world)["old"].id)
        await ui.see("70 days idle")
        await ui.press("f", "f", "escape")
        assert len(listed(ui)) == 4


async def test_another_pane_can_point_to_a_lesson_before_it_has_loaded(world):
    write_think(world, entry("strong") * 3, entry("weak", 40))
    async with world.panel("approvals") as ui:
        ui.app.go("think", reveal=lessons(world)["weak"].id)
        await ui.see("40 days idle")


async def test_add_reword_confirm_retire_and_undo(world):
    path = write_think(world, before := entry("theirs", 40) + entry("ancient", 90))
    async with world.panel("think") as ui:
        await ui.burst(["L", *"mine", "enter"])
        await ui.see("Added “mine”")
        await ui.burst(["e", *" too", "enter"])
        await ui.see("Reworded to “mine too”")
        await ui.press("j", "c")
        await ui.confirm()
        assert lessons(world)["theirs"].confidence == 0.7
        await ui.press("b")
        await ui.see("- mine too", "- theirs")
        await ui.press("escape", "X")
        await ui.see("Retire 1 stale lesson?")
        await ui.confirm()
        await ui.press("x")
        await ui.confirm()
        assert listed(ui) == ["mine too"]
    async with world.panel("think") as ui:
        for _change in range(5):
            await ui.press("u")
            await ui.confirm()
        await ui.press("u")
        await ui.see("nothing to undo")
    assert path.read_text() == before


async def test_a_proposed_lesson_is_masked_and_a_secret_asks_first(world):
    async with world.panel("think") as ui:
        ui.app.open(lesson_dialog(ui.app, f"Never print\n{SECRET}"))
        await ui.see("Never print sk-***")
        await ui.burst(["ctrl+u", *SECRET, "enter"])
        await ui.see("Save a secret?")
        await ui.press("escape")
        assert not world.data.exists() and SECRET in ui.screen
        await ui.press("enter")
        await ui.confirm()
        await ui.see("Added", "looks like a secret")
        assert SECRET not in ui.screen and SECRET in (world.data / "think.md").read_text()


async def test_a_refused_save_keeps_the_typed_text(world):
    write_think(world, entry("old"))
    async with world.panel("think") as ui:
        await ui.burst(["e", *" and my words"])
        write_think(world, entry("other"))
        await ui.press("enter")
        await ui.see("there is no lesson with the id", "old and my words")


@pytest.mark.parametrize(("theirs", "advice"), [(entry("theirs"), "replaces the version"), ("", "is gone")])
async def test_an_entry_that_changed_meanwhile_shows_both_versions(world, theirs, advice):
    write_think(world, entry("old"))
    async with world.panel("think") as ui:
        await ui.press("E")
        await ui.press("down", "down", "end")
        await ui.type("-mine")
        path = write_think(world, theirs)
        await ui.press("ctrl+s")
        await ui.see(advice, "- - #教训: old", "old-mine", "+ - #教训: theirs" if theirs else "")
        assert path.read_text() == theirs
        await ui.press("ctrl+s")
        assert path.read_text() == entry("old-mine") and not ui.app.dialogs


async def test_of_several_entries_the_operator_chooses_one(world):
    path = write_think(world, entry("same", 5, "earlier"), entry("same", 1, "later"))
    async with world.panel("think") as ui:
        await ui.press("E", "j", "enter")
        await ui.press("end", "!")
        await ui.press("ctrl+s")
    assert path.read_text() == entry("same", 5, "earlier!") + entry("same", 1, "later")


async def test_undo_takes_back_only_the_change_that_was_shown(world):
    changes.add(world.services, "shown")
    async with world.panel("think") as ui:
        await ui.press("u")
        changes.add(world.services, "newer")
        await ui.confirm()
        await ui.see("nothing was undone")
    assert list(lessons(world)) == ["shown", "newer"]


async def test_a_damaged_file_shows_with_its_problem_and_read_only_refuses(world):
    write_think(world, entry("readable").encode() + b"\xff\n")
    async with world.panel("think", read_only=True) as ui:
        await ui.see("readable", "think.md:6: not valid UTF-8")
        for key in "LcexuEoX":
            await ui.press(key)
            assert "Read-only mode" in ui.screen and not ui.app.dialogs


@pytest.mark.parametrize(("size", "lang"), [((150, 40), "en"), ((80, 24), "zh")], ids=["wide", "narrow-zh"])
def test_think_screen(world, same_screen, size, lang):
    with_two_files(world)

    async def steps(ui):
        await ui.press("j")
        assert ui.app.pane.list.selected.state == "fading"

    assert same_screen("think", steps, size=size, lang=lang)


@pytest.mark.parametrize("key", ["e", "X"], ids=["reword", "retire"])
def test_think_dialog(world, same_screen, key):
    with_two_files(world)
    assert same_screen("think", lambda ui: ui.press(key))


def test_think_conflict(world, same_screen):
    write_think(world, entry("Run the tests"))

    async def steps(ui):
        await ui.press("E")
        await ui.press("down", "down", "end")
        await ui.type(" before a release")
        write_think(world, entry("Run the tests twice"))
        await ui.press("ctrl+s")

    assert same_screen("think", steps)
