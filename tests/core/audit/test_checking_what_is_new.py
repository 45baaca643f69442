"""An open panel's checks of the store read only what is new, and still find what a whole check would."""

import json
import os
import time

import pytest

from sofagent_tui.core.audit.chains import verify
from sofagent_tui.core.audit.chains.ledger_chain import check_ledger, check_ledger_since
from sofagent_tui.core.audit.reports.report import Report
from sofagent_tui.core.audit.reports.stored import save_report
from sofagent_tui.core.calls import index, journal, waivers
from sofagent_tui.core.doctor import examine, runner
from sofagent_tui.core.doctor.table import all_checks
from sofagent_tui.core.gate import flow, queue
from sofagent_tui.core.gate.waivers_grant import grant
from sofagent_tui.core.store import Store, ledger, marks
from sofagent_tui.core.store.integrity import damage_since
from sofagent_tui.core.store.services import Services
from tests.support.calls import make_call, park
from tests.support.growth import fill, metered
from tests.support.histories import History, many, signed


@pytest.fixture(autouse=True)
def _no_indexing(monkeypatch):
    monkeypatch.setattr(index, "start_indexing", lambda *_given, **_named: None)


def work_for_a_while(world, name):
    """Leaves an answer, a waiver that was used, and a report."""
    queue.settle(world.store, park(world, "Bash", "git push").id, "denied", "ada", world.now)
    waiver = grant(world.store, park(world, "Bash", name).id, "call", 900, "ada", world.now)
    used = flow.ask(world.store, make_call(world, "Bash", name), flow.Caller(1), lambda: world.now)
    journal.note_ending(world.store, used.id, "ok", "", world.now)
    save_report(world.store, Report(world.now, "pass", name, repository="/r"), "ada")
    return waiver


def saved(mark):
    return json.loads(json.dumps(mark))


def test_ordinary_work_has_only_its_own_rows_checked(world):
    fill(world, 4000, world.now, decided_every=400)
    waiver, waiting = work_for_a_while(world, "./one.sh"), park(world, "Bash", "make")
    with metered(world.store) as whole:
        of_ledger, of_store = check_ledger_since(world.store, None)[1], damage_since(world.store, {})[1]
    work_for_a_while(world, "./two.sh")
    waivers.revoke(world.store, waiver.id, "ada", world.now)
    queue.settle(world.store, waiting.id, "approved", "ada", world.now)
    journal.forget_passed(world.store, world.now, 5)
    with metered(world.store) as work:
        chain, _mark = check_ledger_since(world.store, saved(of_ledger))
        assert damage_since(world.store, saved(of_store))[0] == []
    assert chain == check_ledger(world.store) and chain.status == "intact"
    assert work.steps < 4000 < whole.steps / 50


@pytest.mark.parametrize(
    "edit",
    [
        "UPDATE ledger SET who = 'eve' WHERE seq = 1",
        "DELETE FROM ledger WHERE seq = 2",
        "DELETE FROM ledger WHERE seq = (SELECT max(seq) FROM ledger)",
        "INSERT INTO ledger (at, kind, subject, who, body, mac) VALUES (1, 'gate.halted', '', '', '{}', '')",
        "UPDATE calls SET input = '{}' WHERE state = 'denied'",
        "DELETE FROM calls WHERE state = 'denied'",
        "UPDATE calls SET state = 'approved', id = 'other' WHERE seq = 1",
        "UPDATE calls SET state = 'waived', decided_by = 'waiver 1' WHERE seq = 1",
        "UPDATE calls SET tool = 'Write' WHERE state = 'waived' AND deadline IS NULL",
        "UPDATE waivers SET uses = 0",
        "UPDATE waivers SET revoked_at = 1",
        "UPDATE waivers SET expires_at = expires_at + 1",
        "DELETE FROM waivers",
        "UPDATE reports SET at = 0",
        "DELETE FROM reports",
        "INSERT INTO reports (id, at, repository, body) VALUES ('forged', 1, '', '{}')",
        "DROP TRIGGER entry_changed; UPDATE ledger SET who = 'eve' WHERE seq = 1",
    ],
)
def test_an_edit_behind_the_mark_is_found_as_by_a_whole_check(world, edit):
    fill(world, 3, world.now)
    work_for_a_while(world, "./one.sh")
    _chain, mark = check_ledger_since(world.store, None)
    with world.store.writing(durable=False) as db:
        for statement in edit.split(";"):
            db.execute(statement)
    assert mark and check_ledger_since(world.store, saved(mark)) == (check_ledger(world.store), {})
    assert check_ledger(world.store).status == "tampered"


def test_a_mark_does_not_outlast_its_key_or_its_day_and_a_damaged_one_does_no_harm(world):
    fill(world, 500, world.now)
    chain, mark = check_ledger_since(world.store, None)
    old = {**mark, "whole_at": time.time() - 90_000}
    for unusable in old, {**mark, "entry": 3}, {"position": "x"}:
        again, renewed = check_ledger_since(world.store, unusable)
        assert again == chain and renewed["whole_at"] > mark["whole_at"]
    world.write(world.own.path(ledger.KEY_FILE), "another key")
    assert check_ledger_since(world.store, mark)[0].status == "tampered"


def test_sofagents_history_is_read_again_only_once_it_has_changed(world, monkeypatch):
    History(world).write(signed(many(3)))
    found, mark = verify.verify_since(world.services, {})
    with monkeypatch.context() as patch:
        patch.setattr(verify, "ChainFile", None)
        assert verify.verify_since(world.services, saved(mark))[0] == found
    with open(found.chains[0].file, "a") as history:
        history.write("{}\n")
    assert verify.verify_since(world.services, saved(mark))[0] == verify.verify(world.services) != found


def test_the_next_panel_goes_on_from_the_mark_but_the_key_and_the_command_check_everything(
    world, monkeypatch
):
    monkeypatch.setattr(examine, "HEAVY_BYTES", 0)
    monkeypatch.setattr(runner, "examine_apart", examine._examine_since)
    checks = [check for check in all_checks() if check.id in ("store.integrity", verify.CHECK)]

    def statuses(of):
        of.ask(runner.EVERY)
        of.work(float("inf"))
        return [result.status for result in of.results]

    fill(world, 500, world.now)
    reading = Services(world.places, Store(world.own, read_only=True))
    assert statuses(runner.Runner(reading, checks)) == ["ok", "ok"]
    assert not os.path.exists(marks.mark_file(world.own, verify.CHECK))
    assert statuses(runner.Runner(world.services, checks)) == ["ok", "ok"]
    # An old call's id changes on the disk, which nothing short of reading it shows.
    old = world.store.value("SELECT id || state FROM calls WHERE seq = 250").encode()
    world.store.close()
    with open(world.store.path, "r+b") as file:
        file.seek(file.read().rindex(old))
        file.write(b"x")
    next_panel, audit_pane = runner.Runner(world.services, checks), verify.verify_poll(world.services)
    assert statuses(next_panel) == ["ok", "ok"] and audit_pane().status == "intact"
    assert [result.status for result in runner.run_checks(world.services, checks)] == ["fail", "fail"]
    assert statuses(next_panel) == ["fail", "fail"] and audit_pane().status == "tampered"
    assert statuses(runner.Runner(world.services, checks)) == ["fail", "fail"]
