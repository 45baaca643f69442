"""File events wake the followers, whatever happens to the folder, and readers do not wake each other."""

import os
import shutil
import threading

import pytest

from sofagent_tui.core.files import watch
from sofagent_tui.core.files.wakeups import Watcher, _is_own_noise
from sofagent_tui.core.files.watch import Follower, when_changed
from sofagent_tui.core.usage import index
from tests.support.world import wait_for


@pytest.fixture
def stirs(tmp_path):
    heard = []
    watcher = Watcher(lambda: [tmp_path / "data"], lambda: heard.append(1))
    watcher.start()
    yield heard
    watcher.stop()


def test_a_folder_that_comes_late_and_is_made_again(tmp_path, stirs):
    def writes_are_heard(since):
        (tmp_path / "data/log").write_text("x")
        return len(stirs) > since + 5

    for _life in range(2):
        (tmp_path / "data").mkdir()
        since = len(stirs)
        wait_for(lambda since=since: writes_are_heard(since))
        shutil.rmtree(tmp_path / "data")


def test_opening_the_store_is_no_news(tmp_path):
    log, other = tmp_path / "store.db-wal", tmp_path / "think.md"
    for file in log, other:
        file.write_text("x")
        os.utime(file, (0, 0))
    assert _is_own_noise(str(log)) and not _is_own_noise(str(other))
    os.utime(log, (2**32, 2**32))
    assert not _is_own_noise(str(log))


def test_indexing_the_transcripts_is_no_news(tmp_path):
    assert all(_is_own_noise(str(tmp_path / (index.FILE + ending))) for ending in ("", "-wal", "-shm"))


def test_a_load_that_fails_is_reported_and_tried_again():
    results, reports, delivered = iter([OSError("no"), "yes"]), [], threading.Event()

    def load():
        if isinstance(result := next(results), Exception):
            raise result
        return result

    follower = Follower(when_changed(lambda: 1, load), lambda value: delivered.set(), reports.append, 0, 0.01)
    follower.start()
    wait_for(delivered.is_set)
    follower.stop()
    assert [report and str(report) for report in reports] == ["no", None]


def test_polls_wait_for_the_last_hold_but_not_for_a_forgotten_one(monkeypatch):
    def polls_within(seconds):
        polled = threading.Event()
        follower = Follower(polled.set, print, print, 1, 1)
        follower.start()
        try:
            return polled.wait(seconds)
        finally:
            follower.stop()

    watch.hold_polls()
    assert polls_within(60)
    monkeypatch.setattr(watch, "_LONGEST_HOLD", 600)
    first, second = watch.hold_polls(), watch.hold_polls()
    second()
    assert not polls_within(0.1)
    first()
    assert polls_within(60)
