"""Our ledger, and the rows that it vouches for."""

import os
import tracemalloc

import pytest

from sofagent_tui.core.audit.chains.ledger_chain import check_ledger
from sofagent_tui.core.audit.engine import waivers as finding_waivers
from sofagent_tui.core.audit.reports.report import Finding, Report, Unchecked, Waived
from sofagent_tui.core.audit.reports.stored import save_report, select
from sofagent_tui.core.base.i18n import local, say, set_language
from sofagent_tui.core.base.times import DAY
from sofagent_tui.core.calls import waivers
from sofagent_tui.core.gate import queue
from sofagent_tui.core.gate.pruning import prune
from sofagent_tui.core.gate.waivers_grant import grant
from sofagent_tui.core.store import ledger
from tests.support.calls import park, record
from tests.support.fakes import noise


@pytest.fixture
def decided(world):
    """Entries 0 to 3: an approval, a denial, a report, and an approval with edited arguments."""
    record(world, "Bash", "ls", at=world.now - 400 * DAY)
    queue.settle(world.store, park(world, "Bash", "make 部署").id, "approved", "ada", world.now)
    queue.settle(world.store, park(world, "Bash", "git push").id, "denied", "ada", world.now, "not today")
    save_report(world.store, Report(world.now, "fail", repository="/srv/shop"), "ada")
    edited = {"command": "make test"}
    queue.settle(world.store, park(world, "Bash", "make").id, "approved", "ada", world.now, None, edited)
    return world


def found(world):
    chain = check_ledger(world.store)
    return chain.status, [(flaw.at, flaw.kind) for flaw in chain.problems]


def test_it_stays_intact_when_passed_calls_are_pruned(decided):
    prune(decided.store, 30, decided.now)
    assert decided.store.value("SELECT COUNT(*) FROM calls WHERE state = 'passed'") == 0
    assert found(decided) == ("intact", []) and check_ledger(decided.store).records == 4


SWAP = "; ".join(f"UPDATE ledger SET seq = {new} WHERE seq = {old}" for old, new in ((1, 9), (2, 1), (9, 2)))


@pytest.mark.parametrize(
    ("script", "flaw"),
    [
        ("UPDATE ledger SET who = 'eve' WHERE seq = 1", (0, "edited")),
        ("UPDATE ledger SET body = x'ff' WHERE seq = 2", (1, "edited")),
        (SWAP, (0, "edited")),
        ("DELETE FROM ledger WHERE seq = 2", (1, "removed")),
        ("DELETE FROM ledger WHERE seq = 1", (0, "removed")),
        ("DELETE FROM ledger WHERE seq = 4", (3, "cut")),
        ("DELETE FROM ledger", (0, "cut")),
        ("UPDATE calls SET state = 'approved' WHERE state = 'denied'", (1, "row-edited")),
        ("UPDATE calls SET decided_by = 'gate' WHERE state = 'denied'", (1, "row-edited")),
        ("UPDATE calls SET note = '{' WHERE state = 'denied'", (1, "row-edited")),
        ("UPDATE calls SET input = '{}' WHERE state = 'denied'", (1, "row-edited")),
        ("DELETE FROM calls WHERE state = 'denied'", (1, "row-removed")),
        ("UPDATE calls SET state = 'approved' WHERE state = 'passed'", (None, "unvouched")),
        ("UPDATE reports SET body = replace(body, 'fail', 'pass')", (2, "row-edited")),
        ("UPDATE reports SET at = 0", (2, "row-edited")),
        ("DELETE FROM reports", (2, "row-removed")),
        ("INSERT INTO reports SELECT 9, 'forged', at, repository, body FROM reports", (None, "unvouched")),
    ],
)
def test_an_edit_of_the_store_is_tampering(decided, script, flaw):
    with decided.store.writing() as db:
        for statement in script.split("; "):
            db.execute(statement)
    assert found(decided)[0] == "tampered" and flaw in found(decided)[1]


def test_a_cut_tail_still_shows_after_the_next_decision(decided):
    with decided.store.writing() as db:
        db.execute("DELETE FROM ledger WHERE seq = 4")
    ledger.append(decided.store, decided.now, "gate.halted", "gate", "ada", {})
    assert (3, "removed") in found(decided)[1]


def test_a_deleted_store_is_shown_by_the_head(decided):
    decided.store.close()
    os.unlink(decided.store.path)
    assert found(decided) == ("tampered", [(0, "cut")])


def test_the_head_may_lag_but_not_go(decided):
    head = decided.own.path(ledger.HEAD_FILE)
    decided.write(head, "2 " + decided.store.value("SELECT mac FROM ledger WHERE seq = 2"))
    assert found(decided) == ("intact", [])
    os.unlink(head)
    assert found(decided) == ("doubtful", [(None, "no-anchor")])


def test_a_lost_key_is_a_doubt_also_after_the_next_decision(decided):
    os.unlink(decided.own.path(ledger.KEY_FILE))
    assert found(decided) == ("doubtful", [(None, "no-key")])
    ledger.append(decided.store, decided.now, "gate.halted", "gate", "ada", {})
    assert found(decided) == ("doubtful", [(4, "other-key")])


def test_a_store_that_is_no_database_is_a_doubt(world):
    world.write(world.store.path, "not a database" * 100)
    assert found(world) == ("doubtful", [(None, "unreadable")])


def test_a_report_comes_back_whole_but_for_its_secrets(world):
    secret = "ghp_" + noise(36)
    finding = Finding(
        "A2", "fail", "a b/文.py", 3, say("no line changed"), Waived(f"test {secret}", 5.0, "ada")
    )
    unchecked = (Unchecked("A7", say("a binary file")),)
    given = Report(
        world.now, "pass", f"use {secret}\ud83d", findings=(finding,), unchecked=unchecked, repository="/r"
    )
    saved = save_report(world.store, given, "ada")
    assert saved == given._replace(
        id=saved.id,
        project="/r",
        task="use ghp_***\ud83d",
        findings=(finding._replace(waived=Waived("test ghp_***", 5, "ada")),),
    )
    set_language("zh")
    assert local(select(world.store)[0][0].unchecked[0].why) == "二进制文件"


@pytest.mark.parametrize(
    ("statement", "kind"),
    [
        ("UPDATE waivers SET expires_at = expires_at + 60", "row-edited"),
        ("UPDATE waivers SET scope = 'tool'", "row-edited"),
        ("UPDATE waivers SET revoked_at = NULL", "row-edited"),
        ("UPDATE waivers SET id = 'forged'", "unvouched"),
        ("UPDATE finding_waivers SET expires_at = expires_at + 60", "unvouched"),
        ("UPDATE finding_waivers SET rule = 'A2'", "unvouched"),
    ],
)
def test_waivers_are_vouched_for(world, statement, kind):
    call, _alike = park(world, "Bash", "make 部署"), park(world, "Bash", "make 部署")
    waiver = grant(world.store, call.id, "call", 900, "ada", world.now)
    waivers.revoke(world.store, waiver.id, "ada", world.now + 1)
    for reason in "at first", "on second thought":
        finding_waivers.waive(world.services, "A18", "文 a.txt", reason, DAY + 0.25, "ada")
    assert found(world) == ("intact", [])
    with world.store.writing() as db:
        db.execute(statement)
    assert found(world)[0] == "tampered" and kind in dict(map(reversed, found(world)[1]))


def test_checking_holds_one_call_at_a_time_and_finds_an_edit_on_any_page(world, monkeypatch):
    monkeypatch.setattr("sofagent_tui.core.store.ledger_reading._PAGE", 7)
    for number in range(30):
        call = park(world, "mcp__shop__upload", {"text": f"{number} " + "words " * 20_000})
        queue.settle(world.store, call.id, "approved", "ada", world.now)
    with world.store.writing() as db:
        db.execute("UPDATE calls SET cwd = '/' WHERE seq IN (7, 8, 30)")
    tracemalloc.start()
    try:
        result, (_now, peak) = found(world), tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert result == ("tampered", [(index, "row-edited") for index in (6, 7, 29)])
    assert peak < 8 * 120_000


def test_the_anchor_names_a_changed_last_entry_even_without_the_key(decided):
    os.unlink(decided.own.path(ledger.KEY_FILE))
    with decided.store.writing() as db:
        db.execute("UPDATE ledger SET mac = 'other' WHERE seq = 4")
    status, flaws = found(decided)
    assert status == "tampered" and set(flaws) == {(3, "anchor"), (None, "no-key")}
