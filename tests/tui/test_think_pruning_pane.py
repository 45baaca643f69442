"""Pruning the memory by keys, and looking at the instruction files."""

import os

import pytest

from sofagent_tui.core.notify.file_changes import notice_changes
from tests.support.calls import record
from tests.support.instructions import claude_memory
from tests.support.think import SECRET, entry, lessons, lived_in, write_think

ALIKE = "周五下午可以发版", "周五下午不要发版", "Pin the SDK", "Always pin the SDK", "The SDK must be pinned"


def with_files(world):
    write_think(world, *(entry(text, idle) for idle, text in enumerate(ALIKE)))
    world.write("CLAUDE.md", f"@AGENTS.md\n\nThe staging key is {SECRET}\n")
    world.write("AGENTS.md", "Run the tests before you commit.\n" * 30)


async def test_marked_lessons_are_retired_together_and_come_back_together(world):
    path = write_think(world, before := entry("a", 1) + entry("b", 2) + entry("c", 3))
    async with world.panel("think") as ui:
        await ui.press("v", "j", "v")
        await ui.see("2 marked")
        await ui.press("x")
        await ui.confirm()
        await ui.see("Retired 2 lessons")
        assert list(lessons(world)) == ["b"] and "marked" not in ui.screen
        await ui.press("u")
        await ui.confirm()
        await ui.see("Undone")
        assert path.read_text() == before
        await ui.press("V", "c")
        await ui.confirm()
        await ui.see("3 reviewed")


async def test_groups_are_merged_or_kept_apart(world):
    with_files(world)
    async with world.panel("think") as ui:
        await ui.press("d")
        await ui.see("2 groups", "Opposed lessons")
        await ui.press("m")
        await ui.see("Opposed lessons are not merged")
        await ui.press("n")
        await ui.confirm()
        await ui.see("1 group")
        await ui.press("j", "m")
        await ui.confirm()
        await ui.see("No two lessons are alike")
        assert {x.text: x.confidence for x in lessons(world).values()} == {
            **dict.fromkeys(ALIKE[:2], 0.3),
            "Always pin the SDK": 0.7,
        }
        await ui.press("escape")
        await ui.see("most confident first")


async def test_fitting_shows_the_meter_before_and_after(world):
    write_think(world, entry("strong") * 2, entry("字" * 2000, 40))
    async with world.panel("think") as ui:
        await ui.press("B")
        await ui.see("Retire 1 lesson to fit the budget?", "about 2,048 of 2,000", "about 34 of 2,000")
        await ui.confirm()
        await ui.gone("over budget")
        await ui.press("B")
        await ui.see("It fits the budget already")


async def test_enter_leads_from_an_instruction_file_to_the_session_that_changed_it(world):
    path = world.write("AGENTS.md", "Use tabs\n")
    os.utime(path, (world.now, world.now))
    record(world, "Write", {"file_path": str(path)}, writes=[path], outcome="ok", session="writer-1")
    record(world, "Bash", "ls", session="later-2", at=world.now + 1)
    async with world.panel("think") as ui:
        await ui.press("i")
        await ui.see("claude writer-1")
        await ui.press("enter", "enter")
        await ui.until(lambda: "╭─ claude writer-1" in ui.screen)


async def test_the_files_are_followed_and_a_change_shows_as_a_diff_in_the_logs(world):
    with_files(world)
    notice_changes(world.services)
    async with world.panel("think") as ui:
        await ui.press("i")
        await ui.see("codex 248", "CLAUDE.md")
        await ui.press("j")
        await ui.see("line 3 holds what looks like a secret", "sk-***")
        world.write(claude_memory(world) / "MEMORY.md", "Prefers tables\n")
        await ui.see("memory/MEMORY.md")
        await ui.press("3")
        await ui.see("Agents now load MEMORY.md")
        await ui.press("enter")
        await ui.see("+ Prefers tables")


@pytest.mark.parametrize("size", [(80, 24), (110, 24)])
async def test_the_curve_is_seen_on_a_small_screen(world, size):
    world.write(world.home / ".sofagent/data/think.md", entry("A long lesson " * 20) * 9)
    write_think(world, lived_in())
    async with world.panel("think", size=size) as ui:
        await ui.see("1 ┤", "0 ┤", "▲ today")


@pytest.mark.parametrize(("key", "lang"), [("d", "zh"), ("B", "en")], ids=["similar", "fit"])
def test_think_pruning_screen(world, same_screen, key, lang):
    with_files(world)
    world.settings("think: {token_budget: 70}")
    assert same_screen("think", lambda ui: ui.press(key), size=(80, 24), lang=lang)
