"""The history's search."""

import contextlib
import os
import random
import shutil
import sqlite3
import time
from pathlib import Path

import pytest

from sofagent_tui.core.base.i18n import set_language
from sofagent_tui.core.calls import index, journal, searching, texts
from sofagent_tui.core.calls.index import building
from sofagent_tui.core.calls.searching import mentions
from sofagent_tui.core.gate import queue
from sofagent_tui.core.store import Store, changes
from tests.support.calls import claude_payload, hook_reply, park, record, start_hook
from tests.support.growth import fill, metered
from tests.support.world import wait_for

PAIRS = [
    ("Überblick", "Überblick"),
    ("Überblick", "üBERBLICK"),
    ("U\u0308berblick", "überblick"),
    ("Привет", "Привет"),
    ("привет", "ПРИВЕТ"),
    ("ΟΔΟΣ", "οδος"),
    ("Straße", "STRASSE"),
    ("İstanbul", "istanbul"),
    ("部署脚本", "部署"),
    ("deploy", "ＤＥＰＬＯＹ"),
    ('a"b\\c', 'A"B\\C'),
    ("部署脚本", "署"),
    ("ends-in-zq", "ZQ"),
    ("a§b", "§"),
    ("NEAR(x*)", "near(x*"),
]


def search(store, *asked, **named):
    return searching.search(store, *asked, **named).records


def by_reading_all(store, words, limit=None, passed=True):
    rows = store.rows(f"SELECT {texts.COLUMNS} FROM calls ORDER BY seq")
    wanted = texts.folded(words).split()
    hits = [row for row in rows if all(word in texts.of_row(row) for word in wanted)]
    return [row["seq"] for row in hits if passed or row["state"] != "passed"][-(limit or 0) :]


def numbers(records):
    return [each.seq for each in records]


def trigrams(world):
    """All that the index's files hold, whether the store still names them or not."""
    found = set()
    for file in Path(world.own.path(index.FOLDER)).glob("*.db"):
        with contextlib.closing(sqlite3.connect(f"file:{file}?immutable=1", uri=True)) as db:
            db.execute("CREATE VIRTUAL TABLE temp.terms USING fts5vocab(main, calls, row)")
            found |= {term for (term,) in db.execute("SELECT term FROM terms")}
    return found


@pytest.fixture
def started(monkeypatch):
    """Makes the parts small, and notes each start of the indexing in place of starting it."""
    starts = []
    monkeypatch.setattr(index, "PART_SIZE", 128)
    monkeypatch.setattr(index, "MOST_BEHIND", 20)
    monkeypatch.setattr(index, "start_indexing", lambda store, at_once=False: starts.append(at_once))
    return starts


@pytest.fixture
def grown(world, started):
    fill(world, 600, world.now, decided_every=50)
    building.update(world.store)
    return world


@pytest.mark.parametrize(("stored", "typed"), PAIRS)
def test_a_word_is_found_in_any_script_and_case_and_in_any_field(world, stored, typed):
    record(world, "Bash", "echo 别的 Öl")
    in_summary = record(world, "Bash", f"echo {stored}")
    in_input = record(world, "Bash", {"command": "ls", "description": stored})
    in_folder = record(world, "Bash", "ls", cwd=f"/srv/{stored}")
    in_note = queue.settle(world.store, park(world, "Bash", "make").id, "denied", "ada", world.now, stored)
    assert search(world.store, typed) == [in_summary, in_input, in_folder, in_note]
    building.update(world.store)
    assert search(world.store, typed) == [in_summary, in_input, in_folder, in_note]
    assert search(world.store, typed, limit=2) == [in_folder, in_note]
    assert search(world.store, f"{typed} denied") == search(world.store, typed, passed=False) == [in_note]
    assert mentions(in_summary, typed) and not mentions(in_summary, typed + "x")


def test_an_escape_in_the_store_is_no_hit(world):
    record(world, "Bash", "echo Überblick")
    assert search(world.store, "u00dc") == []


def test_what_sqlite_cannot_take_hides_no_word_from_the_index(world):
    odd = record(world, "Bash", {"command": "echo 空\0后面", "description": "半\ud83d另一半"})
    building.update(world.store)
    assert search(world.store, "后面") == search(world.store, "另一半") == [odd]


def test_a_state_is_found_by_its_chinese_name(grown):
    denied = by_reading_all(grown.store, "denied")
    set_language("zh")
    assert denied and numbers(search(grown.store, "已拒绝")) == denied


def test_the_index_finds_what_reading_everything_does_while_calls_come_change_and_go(grown):
    rng, store, last = random.Random(7), grown.store, {}
    followed = [("failed", 30, True), ("ЕРИТЬ git", 5, True), ("", 10, False), ("ada", -1, True)]
    for turn in range(9):
        fill(grown, rng.randrange(1, 60), grown.now, decided_every=9, seed=turn + 2)
        with store.writing(durable=False) as db:
            db.execute("UPDATE calls SET outcome = 'failed' WHERE seq % 97 = ?", (turn,))
            db.execute("UPDATE calls SET outcome = 'ok' WHERE seq % 5 = ? AND seq > 500", (turn % 5,))
            db.execute("DELETE FROM calls WHERE seq % 13 = ?", (turn,))
        if turn % 3 == 2:
            building.update(store)
        text = texts.of_row(rng.choice(store.rows(f"SELECT {texts.COLUMNS} FROM calls")))
        for length in 1, 2, 3, 9:
            words = text[(at := rng.randrange(len(text) - length)) : at + length].upper()
            assert numbers(search(store, words, 40)) == by_reading_all(store, words, 40), words
        for words, limit, passed in followed:
            last[words] = searching.search(store, words, limit, passed, last.get(words))
            assert last[words].records == search(store, words, limit, passed)
            assert numbers(last[words].records) == by_reading_all(store, words, max(limit, 0), passed)


def test_a_search_with_no_hit_reads_no_call(grown):
    for words in "kubernetes", "zq", "§", "回滚", "龘", "ОТКАТ", "docker cargo":
        with metered(grown.store) as work:
            assert search(grown.store, words) == []
        assert work.steps < 600, words


def test_a_filter_that_stays_on_reads_only_what_is_new(world, started):
    fill(world, 1000, world.now)
    with metered(world.store) as at_first:
        last = searching.search(world.store, "回滚", 50)
    new = record(world, "Bash", "echo 回滚")
    with metered(world.store) as later:
        assert searching.search(world.store, "回滚", 50, last=last).records == [new]
    assert later.steps < 500 and at_first.steps > 20_000


def test_a_parked_call_is_found_but_its_secret_never_reaches_the_index(grown):
    secret = "ghp_" + "QZXJ" * 9
    call = park(grown, "Bash", f"curl -H 'Authorization: token {secret}' https://example.com/jqv")
    fill(grown, 200, grown.now, seed=2)
    building.update(grown.store)
    assert numbers(search(grown.store, secret)) == [call.seq] and "qzx" not in trigrams(grown)
    queue.settle(grown.store, call.id, "denied", "ada", grown.now)
    assert search(grown.store, secret) == [] and numbers(search(grown.store, "/jqv denied")) == [call.seq]
    building.update(grown.store)
    assert "jqv" in trigrams(grown) and "qzx" not in trigrams(grown)


def test_a_pruned_call_leaves_the_index_at_once(grown, started):
    record(grown, "Bash", "echo qzxj", at=1)
    fill(grown, 30, grown.now, seed=2)
    building.update(grown.store)
    assert "qzx" in trigrams(grown)
    assert journal.forget_passed(grown.store, 2, 100) == 1
    assert "qzx" not in trigrams(grown) and started[-1] is True
    assert numbers(search(grown.store, "pytest")) == by_reading_all(grown.store, "pytest")


@pytest.mark.parametrize("harm", [os.unlink, lambda file: file.write_bytes(b"no database" * 100)])
def test_a_lost_or_damaged_part_hides_nothing_and_is_made_again(grown, started, harm):
    harm(next(Path(grown.own.path(index.FOLDER)).glob("256-*")))
    assert numbers(search(grown.store, "pytest")) == by_reading_all(grown.store, "pytest") and started
    building.update(grown.store)
    started.clear()
    assert search(grown.store, "pytest") and not started


def test_a_store_from_a_backup_trusts_no_later_index(grown):
    grown.store.close()
    backup = shutil.copy(grown.store.path, grown.home)
    fill(grown, 100, grown.now, seed=2)
    building.update(grown.store)
    grown.store.close()
    shutil.copy(backup, grown.store.path)
    other = record(grown, "Bash", "echo qzxj")
    assert search(grown.store, "qzxj") == [other]


def test_the_record_of_changes_stays_short(grown, monkeypatch):
    monkeypatch.setattr(changes, "KEPT", 50)
    last = searching.search(grown.store, "interrupted", 2000)
    with grown.store.writing() as db:
        db.execute("UPDATE calls SET outcome = 'interrupted'")
    building.update(grown.store)
    assert grown.store.value("SELECT count(*) FROM changes") == 50
    assert len(searching.search(grown.store, "interrupted", 2000, last=last).records) == 600


def test_a_reader_finds_everything_without_an_index_and_a_hook_starts_one(world):
    fill(world, 600, time.time())
    with contextlib.closing(Store(world.own, read_only=True)) as reader:
        assert numbers(search(reader, "部署")) == by_reading_all(world.store, "部署")
    assert not os.path.exists(world.own.path(index.FOLDER))
    hook_reply(start_hook(world, claude_payload(world, "Bash", "ls")))
    wait_for(lambda: world.store.value("SELECT last FROM index_parts") == 601, "the index")
