"""Lessons that are written as a list, and personal numbers in a lesson."""

import pytest

from sofagent_tui.core.base.personal import mask_private
from sofagent_tui.core.doctor.think import check_secrets
from sofagent_tui.core.think import changes
from sofagent_tui.core.think.brief import brief
from sofagent_tui.core.think.memory import load_memory
from tests.support.think import append_to, entry, lessons, write_think


def read(world):
    return {lesson.text: lesson.idle_days for lesson in lessons(world).values()}


@pytest.mark.parametrize(
    "heading", ["# Lessons\n\n", "## Lessons learned\n", "### 经验教训\n", "# Notes\n", ""]
)
@pytest.mark.parametrize(
    "item",
    [
        "- 2026-12-20: {}",
        "* **2026-12-20**: {}",
        "- **2026-12-20:** {}",
        "- [2026-12-20] {}",
        "1. 2026/12/20 — {}",
        "- 2026年12月20日：{}",
        "- 2026-12-20 09:30 {}",
        "- {} (2026-12-20)",
    ],
)
def test_each_dated_bullet_is_a_lesson(world, heading, item):
    write_think(world, heading, item.format("Pin the SDK"), "\r\n", item.format("先备份"))
    assert read(world) == {"Pin the SDK": 5, "先备份": 5}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# Lessons\nOne a line.\n- a\n  goes on\n  - below\n- b\n", {"a goes on - below": None, "b": None}),
        ("# Lessons\n## Git\n- a\n### Empty\n## Prose\nc\n", {"a": None, "Prose — c": None}),
        ("# Lessons\n## 2026-12-20\n- a\n- b\n", {"a": 5, "b": 5}),
        ("# Lessons\n```\n- code\n```\n- 2026-12-20: [已失效] gone\n- a [LLM自评]\n", {"a": None}),
        ("## 2026-12-20 outage\n- 2026-12-19: began\n", {"outage — - 2026-12-19: began": 5}),
        (entry("a") + "- 2026-12-20: b\n", {"a": 0, "b": 5}),
        ("# Lessons\n" + entry("a") + "- b\n", {"a": 0, "b": None}),
        ("## 归档区\n- 2026-12-20: old\n", {}),
    ],
)
def test_what_in_a_list_is_a_lesson(world, text, expected):
    write_think(world, text)
    assert read(world) == expected


def test_a_list_that_is_not_read_is_a_problem(world):
    write_think(world, "# Notes\n\n- something\n")
    assert [(p.line, "no lesson was found" in p.message) for p in load_memory(world.services).problems] == [
        (3, True)
    ]


def test_every_change_works_on_bullets_and_is_undone_exactly(world):
    before = "# Lessons\n\n- 2026-06-24: old\n- 2026-12-20: a\n  more\n- 2026-12-21: b\n- 2026-12-22: c"
    path, services = write_think(world, before), world.services
    changes.retire_stale(services)
    changes.reword(services, lessons(world)["a more"].id, "new")
    changes.merge(services, lessons(world)["b"].id, lessons(world)["c"].id)
    assert path.read_text() == "# Lessons\n\n- 2026-12-20: new\n- 2026-12-21: b\n- 2026-12-22: b"
    changes.add(services, "mine")
    assert read(world) == {"new": 5, "b": 3, "mine": 0}
    for _change in range(4):
        changes.undo(services)
    assert path.read_text() == before


# The identity number is the example of the national standard, and the cards are made up to pass their check.
@pytest.mark.parametrize(
    "number",
    [
        *("13800138000", "138-0013-8000", "138 0013 8000", "8613800138000", "１３８００１３８０００"),
        *("11010519491231002X", "11010519491231002x", "110105 19491231 002X"),
        *("6222020000000000000", "6222 0200 0000 0000 000", "6200-0000-0000-0005", "4111111111111111"),
    ],
)
def test_a_personal_number_is_masked(number):
    assert mask_private(f"客户{number}，call +{number}.") == "客户***，call +***."


@pytest.mark.parametrize(
    "text",
    [
        *("12800138000", "1782259200000", "0.13800138000", "a13800138000f", "order_13800138000"),
        *("110105194912310021", "6200000000000006", "2026 2027 2028 2029", "1580661436132757506"),
    ],
)
def test_other_numbers_are_not(text):
    assert mask_private(text) == text


def test_a_lesson_with_one_is_masked_flagged_and_asked_about(world):
    path = write_think(world, entry("回访 13800138000 之前先查工单"))
    [lesson] = lessons(world).values()
    assert (lesson.text, lesson.has_secret) == ("回访 *** 之前先查工单", True)
    assert [fault.line for fault in check_secrets(world.services).faults] == [4]
    with pytest.raises(changes.HoldsSecret, match="identity number"):
        changes.add(world.services, "证件 11010519491231002X")
    changes.confirm(world.services, lesson.id)
    append_to(path, entry("卡号 6200 0000 0000 0005 12 月到期"))
    assert "138" not in brief(world.services) and "卡号 *** 12 月到期" in lessons(world)
