"""Nothing is lost to appenders, to other editors, to a kill or to a full disk."""

import contextlib
import itertools
import os
import re
import resource
import signal
import subprocess
import sys
import threading
import time

import pytest

from sofagent_tui.core.base.problems import AlreadyTakenBack, UserError
from sofagent_tui.core.base.times import HOUR
from sofagent_tui.core.store import Store
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.think import changes, locks, replace
from sofagent_tui.core.think.memory import load_memory, memory_poll
from tests.support.think import append_to, entry, lessons, write_think
from tests.support.world import PATIENCE, wait_for

APPENDER = """
import itertools, os, sys, time
path, name, stop = sys.argv[1:]
for n in itertools.count():
    if os.path.exists(stop):
        break
    with open(path, "ab", 0) as file:
        time.sleep(0.03 if n % 5 == 0 else 0)
        lesson = f"<{name}-{n}> " + "x" * (n % 3 * 300)
        file.write(f"\\n## 2026-12-25 10:00 任务: t\\n\\n- #教训: {lesson}\\n\\n".encode())
    time.sleep(0.01)
print(n)
"""
_WRITES = ("write", "replace", "link", "unlink", "fsync")


@pytest.fixture
def no_linger(monkeypatch):
    monkeypatch.setattr(replace, "LINGER", 0)


def reword(world, old, new):
    changes.reword(world.services, lessons(world)[old].id, new)


def kept(world):
    return [name for name in os.listdir(world.own.path("think")) if name.endswith(".old")]


def in_child(world, job):
    """Runs `job(services)` in a process of its own, and returns its exit code."""
    world.store.close()
    if not (pid := os.fork()):
        code = 1
        try:
            job(Services(world.places, Store(world.own), world.services.clock))
            code = 0
        except (UserError, OSError):
            code = 3
        finally:
            os._exit(code)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def killed_at(world, point, job):
    """Kills `job` just before or after its nth call that changes a file. False if it makes fewer."""

    def doomed(services):
        count = itertools.count()

        def watched(real):
            def call(*values):
                if next(count) == point:
                    os.kill(os.getpid(), signal.SIGKILL)
                result = real(*values)
                if next(count) == point:
                    os.kill(os.getpid(), signal.SIGKILL)
                return result

            return call

        for name in _WRITES:
            setattr(os, name, watched(getattr(os, name)))
        job(services)

    code = in_child(world, doomed)
    assert code in (0, -signal.SIGKILL)
    # Killed before it could write its name into the lock, it leaves one that only time ends.
    with contextlib.suppress(FileNotFoundError):
        if not (lock := world.data / "think.md.lock").stat().st_size:
            os.utime(lock, (0, 0))
    return code != 0


def test_every_append_of_four_processes_survives_once(world):
    path, stop = write_think(world, entry("v0")), world.home / "stop"
    start = [sys.executable, "-c", APPENDER, path]
    agents = {name: subprocess.Popen([*start, name, stop], stdout=subprocess.PIPE) for name in "abcd"}
    try:
        wait_for(lambda: all(f"<{name}-0>".encode() in path.read_bytes() for name in agents))
        for n in range(10):
            reword(world, f"v{n}", f"v{n + 1}")
            changes.retire(world.services, lessons(world)[f"v{n + 1}"].id)
            changes.undo(world.services)
    finally:
        stop.touch()
        counts = {name: int(agent.communicate(timeout=PATIENCE)[0]) for name, agent in agents.items()}
    assert "v10" in lessons(world)
    found = re.findall(r"任务: t\n\n- #教训: <(.-\d+)> (x*)\n", path.read_text())
    expected = [(f"{name}-{n}", "x" * (n % 3 * 300)) for name in counts for n in range(counts[name])]
    assert sorted(found) == sorted(expected)


def test_a_save_waits_for_an_appender_that_has_the_old_file_open(world, monkeypatch):
    monkeypatch.setattr(replace, "LINGER", PATIENCE)
    path = write_think(world, entry("old"))

    def late(file):
        with file:
            wait_for(lambda: "new" in path.read_text())
            time.sleep(0.3)
            file.write(entry("late").encode())

    thread = threading.Thread(target=late, args=(path.open("ab"),))
    thread.start()
    reword(world, "old", "new")
    assert path.read_text() == entry("new") + entry("late")
    thread.join()


@pytest.mark.parametrize("same_file_system", [True, False])
def test_slow_appenders_survive_several_edits_and_any_delay(world, no_linger, monkeypatch, same_file_system):
    def link(source, target, real=os.link):
        if target.startswith(world.own.path("think")):
            raise OSError(18, "Invalid cross-device link")
        real(source, target)

    if not same_file_system:
        monkeypatch.setattr(os, "link", link)
    path, handles = write_think(world, entry("v0")), []
    for n in range(3):
        handles.append(path.open("ab", 0))
        reword(world, f"v{n}", f"v{n + 1}")
    poll = memory_poll(world.services)
    world.now += 5 * HOUR
    assert len(poll().lessons) == 1
    for n, handle in enumerate(handles):
        handle.write(entry(f"late {n}").encode())
    assert len(poll().lessons) == 4
    for handle in handles:
        handle.close()
    changes.undo(world.services)
    world.now += HOUR
    assert not load_memory(world.services).problems
    assert path.read_text() == entry("v2") + "".join(entry(f"late {n}") for n in range(3))
    assert (kept(world), os.listdir(world.data)) == ([], ["think.md"])


def test_a_late_append_that_cannot_be_carried_yet_is_reported(world, no_linger):
    path = write_think(world, entry("old"))
    with path.open("ab") as handle:
        reword(world, "old", "new")
        handle.write(entry("late").encode())
    looking = Services(world.places, Store(world.own, read_only=True), world.services.clock)
    assert "held aside" in load_memory(looking).problems[0].message
    lock = world.write(world.data / "think.md.lock", "1 2 3\n")
    world.now += HOUR
    assert "held aside" in load_memory(world.services).problems[0].message
    lock.unlink()
    assert list(lessons(world)) == ["new", "late"]


@pytest.mark.parametrize("stores", [1, 2])
def test_two_editors_at_once_lose_no_change(world, stores, monkeypatch):
    monkeypatch.setattr(locks, "PATIENCE", PATIENCE)
    write_think(world, *(entry(f"old {n}") for n in range(12)))
    ids = [lesson.id for lesson in lessons(world).values()]

    def edit(side):
        home = world.own._replace(folder=f"{world.own.folder}{side % stores}")
        for n in range(side, 12, 2):
            changes.reword(Services(world.places, Store(home)), ids[n], f"new {n}")

    threads = [threading.Thread(target=edit, args=(side,)) for side in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (world.data / "think.md").read_text() == "".join(entry(f"new {n}") for n in range(12))


def test_sofagents_lock_is_honoured_until_it_is_abandoned(world, monkeypatch):
    monkeypatch.setattr(locks, "PATIENCE", 0.05)
    path, lock = write_think(world, entry("old")), world.write(world.data / "think.md.lock", "99999999 1 1\n")
    with pytest.raises(UserError, match="think.md.lock"):
        reword(world, "old", "new")
    assert (path.read_text(), lock.read_text()) == (entry("old"), "99999999 1 1\n")
    os.utime(lock, (time.time() - 31,) * 2)
    reword(world, "old", "new")
    assert (path.read_text(), lock.exists()) == (entry("new"), False)


@pytest.mark.parametrize("by_rename", [True, False])
def test_a_rewrite_by_another_program_in_mid_save_wins(world, monkeypatch, by_rename):
    path = write_think(world, entry("old"))

    def link(*values, real=replace._link):
        real(*values)
        if by_rename:
            path.unlink()
        path.write_text(entry("theirs, and longer"))

    monkeypatch.setattr(replace, "_link", link)
    with pytest.raises(UserError, match="rewrote it"):
        reword(world, "old", "new")
    assert load_memory(world.services).last_change is None
    assert (path.read_text(), os.listdir(world.data)) == (entry("theirs, and longer"), ["think.md"])


@pytest.mark.parametrize("undoing", [False, True])
def test_a_kill_at_any_point_of_retiring_leaves_the_lesson_in_exactly_one_place(world, undoing):
    before, after = entry("go") + entry("stay"), entry("stay")
    archive, outcomes = world.data / "think.archive.md", set()
    for point in itertools.count():
        path = write_think(world, before)
        archive.write_text("earlier\n")
        lesson = lessons(world)["go"].id
        if undoing:
            changes.retire(world.services, lesson)
        job = changes.undo if undoing else lambda services, lesson=lesson: changes.retire(services, lesson)
        if not killed_at(world, point, job):
            break
        assert path.read_text() in (before, after)
        outcomes.add((path.read_text() == before, "go" in archive.read_text()))
        append_to(path, entry("later"))
        if "go" not in lessons(world):
            assert archive.read_text() == "earlier\n" + entry("go")
            changes.undo(world.services)
        assert (path.read_text(), archive.read_text()) == (before + entry("later"), "earlier\n")
        assert load_memory(world.services).last_change is None
    assert outcomes == {(True, False), (True, True), (False, True)}


def test_an_undo_that_is_tried_again_after_a_kill_goes_back_one_step(world):
    stopped = 0
    for point in itertools.count():
        path = write_think(world, entry("one"))
        reword(world, "one", "two")
        reword(world, "two", "three")
        undone = "SELECT COUNT(*) FROM ledger WHERE kind = 'think.undone'"
        before = world.store.value(undone)
        if not killed_at(world, point, changes.undo):
            break
        if world.store.value(undone) == before:
            try:
                changes.undo(world.services)
            except AlreadyTakenBack:
                stopped += 1
        assert path.read_text() == entry("two")
    assert stopped


def test_a_kill_at_any_point_of_carrying_repeats_no_append(world, no_linger):
    for point in itertools.count():
        path = write_think(world, entry("old"))
        with path.open("ab") as handle:
            reword(world, "old", "new")
            handle.write(entry("late").encode())
        killed = killed_at(world, point, load_memory)
        load_memory(world.services)
        assert path.read_text() == entry("new") + entry("late")
        if not killed:
            break
    assert point > 4


@pytest.mark.parametrize("change", ["add", "reword", "retire"])
def test_a_full_disk_leaves_the_old_file(world, change):
    size = 1 << 20
    path = write_think(world, before := "x" * size + "\n" + entry("old"))
    lesson = lessons(world)["old"].id
    jobs = {
        "add": (len(before.encode()) + 10, lambda services: changes.add(services, "new")),
        "reword": (size, lambda services: changes.reword(services, lesson, "new")),
        "retire": (size, lambda services: changes.retire(services, lesson)),
    }

    def cramped(services):
        resource.setrlimit(resource.RLIMIT_FSIZE, (jobs[change][0],) * 2)
        jobs[change][1](services)

    assert in_child(world, cramped) == 3
    assert (path.read_text(), os.listdir(world.data)) == (before, ["think.md"])
    assert load_memory(world.services).last_change is None
