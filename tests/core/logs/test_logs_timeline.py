import os
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sofagent_tui.core.files import MB
from sofagent_tui.core.files.writing import write_atomic
from sofagent_tui.core.logs import tasklog
from sofagent_tui.core.logs import timeline as timeline_module
from sofagent_tui.core.logs.entries import Query
from sofagent_tui.core.logs.timeline import MARGIN
from sofagent_tui.core.store.notices import add_notice
from tests.support.calls import park, record
from tests.support.logs import DAY_FILE, LOG_FILE, NOTICE_FILE, Watch, append, numbered, stamped, task


@pytest.fixture
def log(world):
    return world.write(LOG_FILE, "")


def test_all_sources_make_one_timeline(world, log):
    append(log, stamped("log", 1))
    world.write(DAY_FILE, task("13:00:02", "task"))
    record(world, "Bash", "ls", at=world.now - 3597)
    world.write(NOTICE_FILE, "[daemon] 2026-12-25T05:00:04Z notice\n")
    add_notice(world.store, world.now - 3595, "info", "health", "own")
    append(log, stamped("log again", 6) + "its output\n")
    assert Watch(world.services).look() == [
        "log",
        "task",
        "Bash  ls",
        "notice",
        "own",
        "log again",
        "its output",
    ]


def test_a_torn_line_a_truncation_and_a_rotation_show_each_event_once(world):
    """Approval row 14 and log row 1 of the field reports."""
    path = world.write(".sofagent/task/logs/task.jsonl", '{"op": "one"}\n')
    watch, torn = Watch(world.services), '{"op": "中文"}\n'.encode()
    append(path, torn[:9])
    assert (watch.look(), watch.sight.problems) == (["one", '{"op": "'], ())
    append(path, torn[9:] + b"bad\n{bad\n")
    assert watch.look() == ["one", "中文", "bad", "{bad"]
    assert [(p.line, p.message.rpartition("; ")[2]) for p in watch.sight.problems] == [
        (3, "1 more record cannot be read")
    ]
    path.write_text("")
    assert watch.look() == ["one", "中文", "bad", "{bad"]
    append(path, '{"op": "three"}\n')
    watch.look()
    append(path, '{"op": "four"}\n')
    path.rename(path.with_suffix(".1"))
    path.write_text('{"op": "five"}\n')
    assert watch.look() == ["one", "中文", "bad", "{bad", "three", "four", "five"]


@pytest.mark.parametrize("paused", [False, True])
def test_notices_that_overwrite_each_other_all_stay(world, paused):
    path = world.write(NOTICE_FILE, "[daemon] 2026-12-25T01:00:00Z one\n")
    watch = Watch(world.services)
    if paused:
        watch.pause()
    path.write_text("[daemon] 2026-12-25T02:00:00Z two\n")
    assert (watch.look(), watch.sight.new) == ((["one"], 1) if paused else (["one", "two"], 0))
    path.write_text("[daemon] 2026-12-25T03:00:00Z and three\n")
    assert (watch.look(), watch.sight.new) == ((["one"], 2) if paused else (["one", "two", "and three"], 0))
    path.unlink()
    watch.timeline.follow()
    assert watch.look() == ["one", "two", "and three"]


def test_what_is_written_again_does_not_show_twice(world, log):
    append(log, stamped("a", 1) + stamped("b", 2))
    watch = Watch(world.services)
    log.write_text("")
    watch.look()
    append(log, stamped("a", 1) + stamped("b", 2) + stamped("c", 3))
    assert watch.look() == ["a", "b", "c"]
    write_atomic(log, (stamped("c", 3) + stamped("d", 4)).encode())
    assert watch.look() == ["a", "b", "c", "d"]


def test_a_line_that_merely_comes_again_later_is_a_new_line(world, log):
    append(log, "tick\n")
    watch = Watch(world.services)
    log.write_text("restarted\n")
    watch.look()
    append(log, "tick\n")
    assert watch.look() == ["tick", "restarted", "tick"]


def test_a_data_folder_and_a_new_month_may_come_later(world):
    watch = Watch(world.services)
    world.write(DAY_FILE, task("23:59:59", "december"))
    assert watch.look() == ["december"]
    world.write(".sofagent/task/logs/2027-01/2027-01-01.md", task("00:00:01", "january"))
    assert watch.look() == ["december", "january"]
    shutil.rmtree(world.data)
    watch.look()
    world.write(".sofagent/task/logs/2027-01/2027-01-02.md", task("00:00:01", "again"))
    assert watch.look() == ["december", "january", "again"]


def test_a_record_that_is_written_byte_by_byte_is_one_record(world):
    path = world.write(DAY_FILE, task("09:00:00", "first"))
    watch = Watch(world.services)
    for byte in task("10:00:00", "核对", "失败").encode():
        append(path, bytes([byte]))
        assert len(watch.look()) <= 2 and "\ufffd" not in repr(watch.sight.entries)
    assert [(e.gist.title, e.gist.level) for e in watch.sight.entries] == [("first", "ok"), ("核对", "error")]
    assert watch.sight.problems == ()


def test_a_call_changes_in_place(world):
    parked, _later = park(world, "Bash", "make"), record(world, "Bash", "ls")
    watch, failures = Watch(world.services), Watch(world.services)
    failures.timeline.narrow(Query(rank=2))
    assert (watch.sight.entries[0].gist.notes, failures.look()) == (("parked",), [])
    with world.store.writing() as db:
        db.execute("UPDATE calls SET state = 'approved', outcome = 'failed' WHERE id = ?", (parked.id,))
    assert (watch.look(), failures.look()) == (["Bash  make", "Bash  ls"], ["Bash  make"])
    assert watch.sight.entries[0].gist.notes == ("ran and failed", "approved")
    with world.store.writing() as db:
        db.execute("DELETE FROM calls WHERE id = ?", (parked.id,))
    assert watch.look() == ["Bash  ls"]


def test_a_broken_store_is_a_problem_beside_the_files(world, log):
    append(log, stamped("still here"))
    world.write(world.store.path, "not a database, " * 20)
    watch = Watch(world.services)
    assert watch.look() == ["still here"]
    assert [problem.file for problem in watch.sight.problems] == [world.store.path]


def test_scrolling_meets_every_record_once_with_few_in_memory(world, log):
    append(log, "".join(stamped(f"n{n}", n) for n in range(0, 2000, 2)))
    world.write(DAY_FILE, "".join(task(f"13:{n // 60:02}:{n % 60:02}", f"n{n}") for n in range(1, 2000, 2)))
    watch = Watch(world.services)
    watch.pause()
    for step, wanted in (-1, range(1999, -1, -1)), (1, range(2000)):
        seen = [watch.selected]
        while ahead := watch.sight.entries[watch.sight.entries.index(watch.timeline.selected) :: step][1:]:
            seen += [entry.gist.title for entry in ahead]
            watch.timeline.selected = ahead[-1]
            assert len(watch.look()) <= 4 * MARGIN
        assert seen == [f"n{n}" for n in wanted]


def test_search_and_filter_reach_what_is_not_loaded(world, log):
    append(log, numbered(0, 5) + stamped("ERROR needle") + numbered(5, 30_000) + stamped("Needle two", 300))
    append(log, numbered(30_000, 60_000))
    world.write(DAY_FILE, task("13:05:00", "same second") + task("13:30:00", "later", "失败"))
    watch = Watch(world.services)
    watch.pause()
    watch.timeline.search(Query(("needle",)), True, "none")
    assert watch.selected == "Needle two"
    titles = watch.look()
    at = titles.index("Needle two")
    assert titles[at - 1 : at + 2] == ["line 029999", "Needle two", "line 030000"] and "same second" in titles
    for query, back, found in (
        (Query(("needle",)), True, "ERROR needle"),
        (Query(rank=2), False, "later"),
        (Query(rank=2), True, "ERROR needle"),
    ):
        watch.timeline.search(query, back, "none")
        assert (watch.selected, watch.missed) == (found, "")
    watch.timeline.search(Query(("needle",)), True, "none")
    assert (watch.selected, watch.missed) == ("ERROR needle", "none")
    watch.timeline.narrow(Query(("needle",)))
    assert watch.look() == ["ERROR needle", "Needle two"]
    watch.timeline.narrow(Query())
    assert watch.selected == "ERROR needle"
    watch.timeline.to_first()
    assert watch.selected == "line 000000"


def test_a_word_at_the_end_of_a_huge_line_is_found(world, log):
    append(log, stamped("x" * MB + " needle") + stamped("next"))
    watch = Watch(world.services)
    watch.timeline.narrow(Query(("needle",)))
    watch.look()
    assert [(entry.cut, len(entry.text) < 5000) for entry in watch.sight.entries] == [(True, True)]


def test_a_huge_file_is_opened_by_its_end_and_a_flood_is_not_read_through(world, log, monkeypatch):
    append(log, numbered(0, 10))
    os.truncate(log, 1000 * MB)
    append(log, "\n" + numbered(10, 3000))
    read, pread = [], os.pread
    monkeypatch.setattr(os, "pread", lambda *where: read.append(where[1]) or pread(*where))
    watch = Watch(world.services)
    assert watch.look()[-1] == "line 002999"
    append(log, numbered(3000, 103_000))
    assert watch.look() == [f"line {n:06}" for n in range(103_000 - MARGIN, 103_000)]
    assert sum(read) < 4 * MB


def test_old_task_logs_are_not_parsed_until_they_are_needed(world, log, monkeypatch):
    for day in range(1, 29):
        os.utime(world.write(f".sofagent/task/logs/2020-02-{day:02}.md", task("10:00:00", f"d{day}")), (1, 1))
    append(log, numbered(0, 2 * MARGIN))
    parsed, read = [], tasklog._read
    monkeypatch.setattr(tasklog, "_read", lambda *given: parsed.append(given) or read(*given))
    watch = Watch(world.services)
    assert parsed == []
    watch.pause()
    watch.timeline.to_first()
    assert watch.look()[:29] == [*(f"d{day}" for day in range(1, 29)), "line 000000"]


def test_following_keeps_a_bounded_number_of_records_and_files(world, log):
    for day in range(1, 200):
        world.write(f".sofagent/task/logs/2020/{day:03}.md", "## 2020-01-01 10:00\n")
    watch, descriptors = Watch(world.services), len(os.listdir("/dev/fd"))
    for batch in range(15):
        append(log, numbered(100 * batch, 100 * batch + 100))
        assert len(watch.look()) <= 2 * MARGIN
    assert len(os.listdir("/dev/fd")) <= descriptors
    assert watch.look() == [f"line {n:06}" for n in range(1200, 1500)]


STEPS = [
    "append",
    "append",
    "other",
    "torn",
    "overwrite",
    "rotate",
    "pause",
    "follow",
    "first",
    "up",
    "down",
    "search",
    "filter",
    "raw",
    "new",
]


@settings(max_examples=100)
@given(st.lists(st.tuples(st.sampled_from(STEPS), st.integers(1, 9)), max_size=25))
def test_whatever_happens_no_line_is_lost_or_shown_twice(world, monkeypatch, steps):
    monkeypatch.setattr(timeline_module, "MARGIN", 3)
    log, other, written = world.write(LOG_FILE, ""), world.write(NOTICE_FILE, ""), []
    watch = Watch(world.services)
    timeline = watch.timeline

    def lines(count):
        written.extend(f"n{len(written):03}" for _line in range(count))
        return "".join(stamped(title, int(title[1:])) for title in written[-count:])

    def move(index):
        watch.pause()
        timeline.selected = watch.sight.entries[index] if watch.sight.entries else None

    def tear(text):
        append(log, text[:-3])
        watch.look()
        append(log, text[-3:])

    actions = {
        "append": lambda n: append(log, lines(n)),
        "other": lambda n: append(other, lines(n)),
        "torn": lambda n: tear(lines(1)),
        "overwrite": lambda n: log.write_text(lines(n)),
        "rotate": lambda n: (append(log, lines(n)), write_atomic(log, lines(1).encode())),
        "pause": lambda n: watch.pause(),
        "follow": lambda n: timeline.follow(),
        "first": lambda n: (watch.pause(), timeline.to_first()),
        "up": lambda n: move(0),
        "down": lambda n: move(-1),
        "search": lambda n: (watch.pause(), timeline.search(Query((f"n00{n}",)), n % 2 == 0, "none")),
        "filter": lambda n: timeline.narrow(Query((f"n0{n}",) if n < 4 else ())),
        "raw": lambda n: timeline.open_alone(str(log) if n < 5 else None),
        "new": lambda n: watch.sight.following or timeline.take_in_new(),
    }
    for step, number in steps:
        actions[step](number)
        titles = watch.look()
        assert len(set(titles)) == len(titles)
    timeline.open_alone(None)
    timeline.narrow(Query())
    timeline.follow()
    assert watch.look()[-3:] == written[-3:]
    monkeypatch.setattr(timeline_module, "MARGIN", 500)
    timeline.hurry()
    assert watch.look() == written
