"""Migrations: all or nothing, with a copy, and with no call denied meanwhile."""

import fcntl
import os
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from sofagent_tui.core import store as store_module
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.store import VERSION, Store, migrations
from sofagent_tui.core.store.integrity import damage
from sofagent_tui.core.vendors.hook_terms import GRACE
from tests.support.calls import claude_payload, hook_reply, start_hook


@pytest.fixture
def old(world):
    """A connection to a store of format 1."""
    world.own.make()
    with closing(sqlite3.connect(world.store.path, isolation_level=None)) as db:
        migrations.migrate(db, 1)
        db.execute("PRAGMA journal_mode = WAL").fetchall()
        db.execute("INSERT INTO think_steps (change, file, splices, doubt) VALUES (1, 'f', '[]', 'append')")
        yield db


@pytest.fixture
def next_format(monkeypatch, tmp_path):
    """Adds a format with the given script."""

    def add(script):
        folder = shutil.copytree(migrations.SCHEMA, tmp_path / "schema") / str(VERSION + 1)
        folder.mkdir()
        (folder / "trial.sql").write_text(script)
        monkeypatch.setattr(migrations, "SCHEMA", folder.parent)
        monkeypatch.setattr(store_module, "VERSION", VERSION + 1)

    return add


@pytest.mark.parametrize("read_only", [True, False])
@pytest.mark.parametrize("ending", ["", ";", " -- no semicolon", ";\n-- done\n"])
def test_every_statement_of_a_script_counts(world, old, next_format, ending, read_only):
    next_format("ALTER TABLE think_steps ADD COLUMN extra DEFAULT 'a;b'; CREATE TABLE more (a)" + ending)
    with closing(Store(world.own, read_only)) as store:
        assert tuple(store.rows("SELECT pending_write, extra FROM think_steps")[0]) == ("append", "a;b")
        assert store.rows("SELECT a FROM more") == []
    assert migrations.format_of(old) == (1 if read_only else VERSION + 1)


def test_a_step_that_fails_changes_nothing(world, old, next_format):
    next_format("DELETE FROM think_steps; not SQL")
    before = list(old.iterdump())
    with pytest.raises(FileError, match="syntax error"):
        world.store.value("SELECT 1")
    assert list(old.iterdump()) == before and migrations.format_of(old) == 1


def test_a_reader_follows_an_upgrade(world, old):
    with closing(Store(world.own, read_only=True)) as reader:
        assert reader.value("SELECT pending_write FROM think_steps") == "append"
        with world.store.writing() as db:
            db.execute("UPDATE think_steps SET pending_write = 'later'")
        assert reader.value("SELECT pending_write FROM think_steps") == "later"


@pytest.mark.parametrize("read_only", [True, False])
def test_damage_is_judged_by_the_stores_own_format(world, old, read_only):
    with closing(Store(world.own, read_only)) as store:
        assert damage(store) == []
        old.execute("DROP TABLE waivers")
        assert damage(store) == ["waivers is missing"]


def test_a_kill_in_the_middle_loses_nothing(world, old):
    if not (child := os.fork()):
        try:
            db = sqlite3.connect(world.store.path, isolation_level=None)
            db.set_trace_callback(lambda sql: "user_version = " in sql and os.kill(os.getpid(), 9))
            migrations.upgrade(db, world.own, VERSION)
        finally:
            os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -9
    assert old.execute("SELECT doubt FROM think_steps").fetchall() == [("append",)]
    assert world.run("ask", "Bash", '{"command": "ls"}').returncode == 0
    assert migrations.format_of(old) == VERSION


def test_no_call_is_denied_during_an_upgrade_that_outlasts_every_time_out(world, old):
    with Path(world.own.path(migrations.LOCK_FILE)).open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        old.execute("BEGIN IMMEDIATE")
        hooks = [start_hook(world, claude_payload(world, "Bash", f"echo {n}")) for n in range(6)]
        time.sleep(GRACE + 3)
        assert [hook.poll() for hook in hooks] == [None] * 6
        old.rollback()
    assert "deny" not in str([hook_reply(hook) for hook in hooks])
    assert world.store.value("SELECT count(*) FROM calls WHERE state = 'passed'") == 6
