"""Merging, acting on several lessons, fitting the budget, and what the brief says of opposed lessons."""

import pytest

from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.think import changes
from sofagent_tui.core.think.brief import brief
from sofagent_tui.core.think.disk import LIMIT
from sofagent_tui.core.think.fitting import fit
from sofagent_tui.core.think.memory import load_memory
from sofagent_tui.core.think.wording import estimate_tokens
from tests.support.think import append_to, entry, lessons, write_think

CLEAN = "本次改动符合规范，无异常"


def ids(world, *texts):
    return [lessons(world)[text].id for text in texts]


def test_a_merge_keeps_every_sighting_in_both_files_and_is_one_undo(world):
    home = world.write(world.home / ".sofagent/data/think.md", theirs := entry("third；beside it", 9))
    path = write_think(world, ours := entry("first", 20) + entry("second", 5) + entry("other"))
    keep = lessons(world)["first"]
    changes.merge(world.services, *ids(world, "first", "second", "third"))
    after = lessons(world)
    assert set(after) == {"first", "beside it", "other"}
    assert (after["first"].id, len(after["first"].sightings), after["first"].idle_days) == (keep.id, 3, 5)
    assert (keep.confidence, after["first"].confidence, after["first"].reviewed) == (0.3, 0.7, False)
    assert "second" in (world.data / "think.archive.md").read_text()
    changes.undo(world.services)
    assert (path.read_text(), home.read_text()) == (ours, theirs)
    assert not (world.data / "think.archive.md").exists()


@pytest.mark.parametrize("weak", [entry("weak [LLM自评]"), "### 2026-12-24 日摘要 | 权重 0.1\nweak\n"])
def test_a_weak_sighting_does_not_pull_the_kept_lesson_down(world, weak):
    write_think(world, entry("kept", 9), weak)
    changes.merge(world.services, *ids(world, "kept", "weak"))
    assert [(x.text, x.confidence) for x in lessons(world).values()] == [("kept", 0.7)]


def test_a_review_passes_to_the_kept_lesson(world):
    write_think(world, entry("theirs"))
    changes.add(world.services, "mine")
    changes.merge(world.services, *ids(world, "theirs", "mine"))
    assert brief(world.services).split("\n")[1:] == ["- theirs"]
    changes.undo(world.services)
    assert brief(world.services).split("\n")[1:] == ["- mine"]


@pytest.mark.parametrize("change", [changes.merge, changes.retire, changes.confirm])
def test_one_unknown_id_changes_nothing(world, change):
    path = write_think(world, before := entry("a") + entry("b"))
    with pytest.raises(UserError, match="no lesson with the id 'nope'"):
        change(world.services, *ids(world, "a", "b"), "nope")
    assert path.read_text() == before


def test_several_are_confirmed_or_retired_as_one_change(world):
    path = write_think(world, before := entry("a；b", 40) + entry("c") + entry("d"))
    changes.confirm(world.services, *ids(world, "a", "c", "a"))
    assert {x.text: len(x.sightings) for x in lessons(world).values() if x.reviewed} == {"a": 2, "c": 2}
    changes.retire(world.services, *ids(world, "a", "d"))
    assert set(lessons(world)) == {"b", "c"}
    changes.undo(world.services)
    changes.undo(world.services)
    assert path.read_text() == before


def test_fitting_takes_the_empty_entries_and_then_no_more_of_the_weakest_than_it_must(world):
    aged = [entry(f"lesson number {n}", 31 + n) for n in range(20)]
    path = write_think(world, before := "".join([entry(CLEAN) * 3, *aged, entry("strong") * 3]))
    world.settings("think: {token_budget: 300}")
    plan = fit(load_memory(world.services))
    going = [lesson.text for lesson in plan.lessons]
    assert going == [f"lesson number {19 - n}" for n in range(len(going))] and plan.empty_entries == 3
    changes.retire_to_fit(world.services, plan)
    [after] = plan.after.values()
    assert after == estimate_tokens(path.read_text()) <= 300 < after + estimate_tokens(aged[0])
    assert CLEAN not in path.read_text() and not fit(load_memory(world.services)).proposes
    changes.undo(world.services)
    assert path.read_text() == before


def test_no_lesson_is_given_up_for_a_budget_that_cannot_be_met(world):
    write_think(world, "> " + "字" * 2100 + "\n", entry("a"))
    plan = fit(load_memory(world.services))
    assert not plan.proposes and "cannot make it fit" in plan.remarks(2000)[0]


def test_opposed_lessons_are_marked_in_the_brief_within_its_budget(world):
    for text in "周五下午可以发版", "周五下午不要发版", "Pin the SDK":
        changes.add(world.services, text)
    remarked = [line[:10] for line in brief(world.services).split("\n") if "contradicts" in line]
    assert sorted(remarked) == ["- 周五下午不要发版", "- 周五下午可以发版"]
    world.settings("think: {token_budget: 45}")
    told = brief(world.services)
    assert told.count("周五") == 1 and estimate_tokens(told) <= 45


def test_a_change_that_would_pass_the_limit_is_refused_beforehand(world):
    path = write_think(world, entry("a"), "> ", "x" * (LIMIT - 100), "\n")
    size, [a] = path.stat().st_size, ids(world, "a")
    for change in lambda: changes.add(world.services, "b" * 99), lambda: changes.confirm(world.services, a):
        with pytest.raises(UserError, match="past the limit of 16 MB"):
            change()
    assert path.stat().st_size == size


def test_so_is_an_undo(world, monkeypatch):
    monkeypatch.setattr("sofagent_tui.core.think.journal.LIMIT", 300)
    path = write_think(world, entry("a" * 200))
    changes.retire(world.services, *ids(world, "a" * 200))
    append_to(path, late := entry("b" * 200))
    with pytest.raises(UserError, match="past the limit"):
        changes.undo(world.services)
    assert path.read_text().strip() == late.strip()


def test_the_commands(world):
    write_think(
        world, *map(entry, ["Pin the SDK", "Always pin the SDK", "周五可以发版", "周五不要发版", "x"])
    )
    pin, always, may, never, x = ids(world, *lessons(world))
    found = [(group["kind"], set(group["lessons"])) for group in world.json("think", "similar")]
    assert found == [("conflict", {may, never}), ("duplicate", {pin, always})]
    assert "cannot be merged with itself" in world.run("think", "merge", pin, pin).stderr
    assert world.json("think", "merge", pin, always)["change"] == "merged"
    world.json("think", "apart", may, never)
    assert world.json("think", "similar") == []
    assert [each["id"] for each in world.json("think", "retire", x, may)["lessons"]] == [x, may]
    world.settings("think: {token_budget: 50}")
    assert world.json("think", "fit")["change"] is None and len(lessons(world)) == 2
    assert [each["id"] for each in world.json("think", "fit", "--yes")["lessons"]] == [never]
    assert list(lessons(world)) == ["Pin the SDK"]
