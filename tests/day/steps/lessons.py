"""Lessons that agents and the operator write."""

from tests.day.day import step
from tests.support.fakes import noise
from tests.support.leaks import leaks
from tests.support.think import append_to, entry


def lesson_about(day, words):
    return next((lesson for lesson in day.do("think", "list") if words in lesson["text"]), None)


@step
def a_lesson_is_added_and_reworded(day):
    sdk = f"SDK {day.number()}"
    [added] = day.do("think", "add", f"Pin {sdk} first")["lessons"]
    day.do("think", "edit", added["id"], "--text", f"升级前先固定 {sdk} 的版本")
    assert lesson_about(day, f"固定 {sdk} ")["reviewed"]


@step
def a_lesson_beside_a_secret_is_retired_and_brought_back(day):
    words, file = f"cache {day.number()} first", day.world.data / "think.md"
    earlier, secrets = file.read_bytes(), [noise(33, seed=day.number()) for _side in range(2)]
    append_to(file, entry(f"Warm {words}").join(entry(f"Log in with --token {each}") for each in secrets))
    before = file.read_bytes()
    day.do("think", "retire", lesson_about(day, words)["id"])
    assert not lesson_about(day, words)
    # The replaced think.md itself is kept for a while, as an agent may still be appending to it.
    assert [leak for leak in leaks(day.world, *secrets) if ".old " not in leak] == []
    append_to(file, late := entry("Read the changelog first"))
    day.do("think", "undo")
    assert file.read_bytes() == before + late.encode()
    file.write_bytes(earlier)


@step
def lessons_that_say_the_same_are_merged(day):
    tenant = f"tenant {day.number()}"
    wordings = f"Restart the mailer of module {day.number()}", f"Warm the cache for {tenant} first"
    append_to(
        day.world.data / "think.md", "".join(map(entry, (*wordings, f"Always warm the {tenant} cache")))
    )
    keep, other = lesson_about(day, wordings[1])["id"], lesson_about(day, f"the {tenant} cache")["id"]
    assert any({keep, other} <= set(group["lessons"]) for group in day.do("think", "similar"))
    day.do("think", "merge", keep, other)
    assert lesson_about(day, wordings[1])["sightings"] == 2
    day.do("think", "retire", keep, lesson_about(day, wordings[0])["id"])
    assert any(file["vendors"] == ["sofagent"] for file in day.do("think", "files"))
