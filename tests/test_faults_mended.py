"""Each gap that a fault once opened, at the very moment at which it did."""

import contextlib
import json
import os
import resource
import shutil
import sqlite3
import time

import pytest

from sofagent_tui.core.audit import git_hook
from sofagent_tui.core.audit.chains.ledger_chain import check_ledger
from sofagent_tui.core.base.masked_json import Masked
from sofagent_tui.core.calls import summaries
from sofagent_tui.core.files import writing
from sofagent_tui.core.gate import flow, queue
from sofagent_tui.core.gate.halt import halt, halted_by
from sofagent_tui.core.sessions import seen
from sofagent_tui.core.store import WAL_LIMIT, ledger
from sofagent_tui.core.store.file_commit import write_with
from sofagent_tui.core.think import changes
from tests.support.calls import claude_payload, make_call, park
from tests.support.think import write_think

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


def dying(world, act):
    """Runs `act(die)` in a child that ends without any cleaning up."""
    world.store.close()
    if pid := os.fork():
        assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 9
        return
    try:
        act(lambda *_values: os._exit(9))
    finally:
        os._exit(1)


def decide(world):
    ledger.append(world.store, world.now, "gate.resumed", "gate", "operator", {})


@pytest.mark.parametrize("name", ["notes.txt", "𠀀" * 63])
def test_a_write_clears_dead_drafts_and_nothing_else(world, name):
    path = world.write(f"notes/{name}", "old")
    others = {world.write(f"notes/{other}", "mine") for other in (".notes.txt.tmp", ".a.0123456789ab.tmp")}
    dying(world, lambda die: (writing.Staged(path, b"dead"), die()))
    assert len(set(path.parent.iterdir()) - others) == 2
    with writing.Staged(path, b"alive") as alive:
        writing.write_atomic(path, b"between")
        assert path.read_bytes() == b"between"
        alive.commit()
    assert path.read_bytes() == b"alive" and set(path.parent.iterdir()) == {path, *others}


def test_a_kill_after_the_first_commit_leaves_an_anchor(world):
    def act(die):
        ledger.move_head = die
        decide(world)

    dying(world, act)
    chain = check_ledger(world.store)
    assert (chain.status, chain.records) == ("intact", 1)


@pytest.mark.parametrize("committed", [False, True])
def test_a_kill_while_a_lost_key_is_replaced_is_not_tampering(world, committed):
    def act(die):
        with world.store.writing():
            world.store.after_commit(die)
            decide(world)
            if not committed:
                die()

    decide(world)
    os.unlink(world.own.path(ledger.KEY_FILE))
    dying(world, act)
    assert check_ledger(world.store).status == "doubtful"
    decide(world)
    assert [flaw.kind for flaw in check_ledger(world.store).problems] == ["other-key"]
    assert world.store.value("SELECT COUNT(*) FROM ledger WHERE kind = 'ledger.rekeyed'") == 1


@pytest.mark.parametrize(
    ("committed", "meanwhile", "result"), [(False, None, "old"), (True, None, "new"), (True, "mine", "mine")]
)
def test_a_file_follows_its_transaction(world, committed, meanwhile, result):
    def act(die):
        with world.store.writing():
            world.store.after_commit(die)
            write_with(world.store, path, b"new")
            if not committed:
                die()

    path = world.write("rules.yml", "old")
    dying(world, act)
    assert path.read_text() == "old"
    if meanwhile:
        path.write_text(meanwhile)
    decide(world)
    assert path.read_text() == result


def test_the_log_of_a_deleted_store_does_not_reach_the_next(world):
    dying(world, lambda die: (halt(world.store, "operator", world.now), die()))
    assert os.path.getsize(world.store.path + "-wal")
    os.unlink(world.store.path)
    seen.see(world.store, "claude", "s-1", "", "start", None, world.now)
    assert halted_by(world.store) is None


def test_the_log_shrinks_after_a_large_call(world):
    park(world, "Write", {"file_path": "big.txt", "content": "x" * 2 * WAL_LIMIT})
    assert os.path.getsize(world.store.path + "-wal") > WAL_LIMIT
    park(world, "Bash", "./deploy.sh")
    assert os.path.getsize(world.store.path + "-wal") <= WAL_LIMIT


def test_a_hook_leaves_no_log_for_the_next_to_recover(world):
    world.run("hook", "claude", stdin=json.dumps(claude_payload(world, "Bash", "git status")))
    assert os.path.exists(world.store.path) and not os.path.exists(world.store.path + "-wal")


def test_calls_are_masked_while_the_store_is_free(world, monkeypatch):
    def masking(value):
        with contextlib.closing(sqlite3.connect(world.store.path, timeout=0)) as db:
            db.execute("BEGIN IMMEDIATE")
        masked.append(value)
        return Masked(value, ())

    masked, waiting = [], park(world, "Bash", "./deploy.sh")
    for module in summaries, queue:
        monkeypatch.setattr(module, "masked_json", masking)
    queue.settle(world.store, waiting.id, "denied", "operator", world.now)
    for command in "git status", "./expire.sh":
        flow.ask(world.store, make_call(world, "Bash", command), flow.Caller(wait=0))
    assert {value["command"] for value in masked} == {"./deploy.sh", "git status", "./expire.sh"}


def test_a_reader_without_descriptors_abandons_no_call(world):
    waiting, limits = park(world, "Bash", "./deploy.sh"), resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (0, limits[1]))
    try:
        ending = queue.ending(world.store, waiting, world.now)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert ending is None


@pytest.mark.parametrize("linked", [False, True])
def test_a_kill_in_connect_git_leaves_the_earlier_hook_at_work(world, linked):
    def act(die):
        writing.put_in_place = die
        git_hook.connect(world.services)

    script, hook = world.write("check.sh", "#!/bin/sh\nexit 1\n"), world.repo / ".git/hooks/commit-msg"
    hook.parent.mkdir()
    hook.symlink_to(script) if linked else shutil.copy(script, hook)
    dying(world, act)
    assert hook.read_text() == "#!/bin/sh\nexit 1\n"
    git_hook.connect(world.services)
    assert git_hook.status(world.services).kept and script.read_text() == "#!/bin/sh\nexit 1\n"
    git_hook.disconnect(world.services)
    assert hook.is_symlink() == linked and os.listdir(hook.parent) == ["commit-msg"]


def test_an_empty_lock_of_a_killed_editor_is_removed(world):
    think = write_think(world, "# Lessons\n")
    world.write(world.own.make("think") + "/editor", "1 2 2\n")
    os.utime(world.write(f"{think}.lock", ""), (time.time() - 2,) * 2)
    changes.add(world.services, "Pin the SDK")
    assert "Pin the SDK" in think.read_text()
