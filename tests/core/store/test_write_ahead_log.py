"""Masked secrets leave the store's files, and no checkpoint meets a write."""

import contextlib
import os
import random
import sqlite3

import pytest

from sofagent_tui.core.gate import queue
from sofagent_tui.core.node.local import LocalNode
from sofagent_tui.core.store import WAL_LIMIT, write_ahead_log
from sofagent_tui.core.store.integrity import damage
from tests.support.calls import park, record
from tests.support.fakes import noise
from tests.support.leaks import leaks

KEY = noise(36)


def deny(world, call):
    queue.settle(world.store, call.id, "denied", "ada", world.now)


def test_a_secret_goes_from_the_log_and_from_the_store(world):
    call = park(world, "Bash", f"./deploy.sh --token {KEY}")
    assert leaks(world, KEY) == [f"store.db-wal {KEY}"]
    record(world, "Bash", "x" * WAL_LIMIT)
    assert f"store.db {KEY}" in leaks(world, KEY)
    deny(world, call)
    assert leaks(world, KEY) == [] and os.path.exists(world.store.path + "-wal")


@pytest.mark.parametrize("reads", ["before", "after"])
@pytest.mark.parametrize("finisher", ["panel", "decision"])
def test_a_reader_only_puts_it_off(world, monkeypatch, reads, finisher):
    call = park(world, "Bash", f"./deploy.sh --token {KEY}")
    with contextlib.closing(sqlite3.connect(world.store.path, isolation_level=None)) as reader:

        def read():
            reader.execute("BEGIN")
            reader.execute("SELECT COUNT(*) FROM calls").fetchall()

        read() if reads == "before" else None
        with world.store.writing():
            deny(world, call)
            if reads == "after":
                world.store._connection().afterwards.insert(0, read)
        assert leaks(world, KEY)
        reader.rollback()
        LocalNode(world.services).inbox(tidy=True) if finisher == "panel" else deny(
            world, park(world, "Bash", "make")
        )
        assert leaks(world, KEY) == []


@pytest.mark.parametrize("seed", range(3))
def test_no_copy_stays_behind_when_rows_move_between_pages(world, seed):
    chance, waiting, secrets = random.Random(seed), [], []
    for number in range(150):
        secrets.append(noise(36, seed=number))
        padding = "a" * chance.choice([0, 100, 700, 3000, 9000])
        waiting.append(park(world, "Bash", {"command": f"./a --token {secrets[-1]}", "description": padding}))
        while waiting and (chance.random() < 0.45 or number == 149):
            call = waiting.pop(chance.randrange(len(waiting)))
            queue.settle(world.store, call.id, "denied", "ada", world.now, "no " * chance.randrange(200))
    assert leaks(world, *secrets) == [] and damage(world.store) == []


def test_nobody_can_write_during_a_checkpoint(world, monkeypatch):
    def copy(address):
        writer = sqlite3.connect(world.store.path, timeout=0)
        with contextlib.closing(writer), pytest.raises(sqlite3.OperationalError, match="locked"):
            writer.execute("BEGIN IMMEDIATE")
        copies.append(address)
        return real(address)

    copies, real = [], write_ahead_log._copy
    monkeypatch.setattr(write_ahead_log, "_copy", copy)
    deny(world, park(world, "Bash", "make"))
    assert len(copies) == 0
    record(world, "Bash", "x" * WAL_LIMIT)
    for_size = len(copies)
    deny(world, park(world, "Bash", f"./deploy.sh --token {KEY}"))
    assert 0 < for_size < len(copies) and world.store.value("PRAGMA wal_autocheckpoint") == 0
