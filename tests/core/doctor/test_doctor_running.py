"""The runner: side by side, time limits, stamps, and checks in a process of their own."""

import os
import threading

from sofagent_tui.core.base.i18n import local, set_language
from sofagent_tui.core.doctor import examine, runner
from sofagent_tui.core.doctor.result import Check, Fault, Found
from sofagent_tui.core.doctor.runner import EVERY, Runner, run_checks
from sofagent_tui.core.files.reading import stamp
from sofagent_tui.tui.panes.doctor.checks import checks
from tests.support.doctor import results
from tests.support.think import SECRET
from tests.support.world import PATIENCE, wait_for


def check(name, run, stamp=lambda services: 0, **options):
    return Check(name, "Test", name, run, stamp, **options)


def test_slow_checks_run_side_by_side(world):
    together = threading.Barrier(8)
    meet = [check(str(n), lambda services: Found(str(together.wait(PATIENCE)))) for n in range(8)]
    assert sorted(result.message for result in run_checks(world.services, meet)) == list("01234567")


def test_a_hung_check_is_unknown_until_it_answers_and_is_not_started_twice(world):
    release, started = threading.Event(), []
    world.callback(release.set)

    def hang(services):
        started.append(1)
        release.wait()
        return Found("at last")

    rounds = Runner(world.services, [check("hung", hang, limit=0.1), check("quick", lambda s: Found("fine"))])
    assert all(result.running for result in rounds.results)
    for _again in range(2):
        rounds.ask(EVERY)
        rounds.work(PATIENCE)
    assert [(r.status, r.message) for r in rounds.results] == [
        ("unknown", "not checked: no answer within 0.1 s"),
        ("ok", "fine"),
    ]
    assert wait_for(lambda: started) == [1]
    release.set()
    wait_for(lambda: rounds.work(0.1) or rounds.results[0].message == "at last")


def test_a_bug_in_a_check_or_its_stamp_is_unknown_with_the_cause(world):
    buggy = [check("run", lambda s: 1 / 0), check("stamp", lambda s: Found("fine"), lambda s: 1 / 0)]
    for result in run_checks(world.services, buggy):
        assert result.status == "unknown" and "ZeroDivisionError" in result.message


def test_a_check_cannot_write(world):
    (result,) = run_checks(world.services, [check("writer", lambda s: s.require_writable())])
    assert "Read-only" in result.message


def counting(world, stamps):
    runs = []
    rounds = Runner(world.services, [check("n", lambda s: runs.append(1) or Found(""), lambda s: stamps[-1])])

    def look(*starts):
        rounds.ask(*starts)
        rounds.work(PATIENCE)
        return len(runs)

    return look


def test_a_check_runs_again_only_on_request_or_when_its_stamp_changes(world, monkeypatch):
    monkeypatch.setattr(runner, "_REST", 0)
    look = counting(world, stamps := [0])
    assert (look(), look()) == (1, 1)
    stamps.append(1)
    assert (look(), look(), look(EVERY)) == (2, 2, 3)


def test_a_costly_check_rests_unless_it_is_asked_for(world, monkeypatch):
    monkeypatch.setattr(runner, "_CHEAP", 0)
    monkeypatch.setattr(runner, "_REST", 1e9)
    look = counting(world, stamps := [0])
    assert look() == 1
    stamps.append(1)
    assert (look(), look(EVERY)) == (1, 2)


def test_the_worst_comes_first_a_flood_is_counted_and_secrets_are_masked(world):
    faults = [*[Fault("warn", None, "minor", "")] * 999, Fault("fail", None, f"said {SECRET}", "Mend it.")]
    (result,) = run_checks(world.services, [check("flood", lambda s: Found("", faults))])
    assert (result.status, result.fix, len(result.faults)) == ("fail", "Mend it.", examine.MOST_FAULTS)
    assert result.message.endswith("(and 999 more)") and SECRET not in str(result)


def test_large_files_are_read_by_another_process_with_the_same_results(healthy, monkeypatch):
    healthy.supplier.write_text("no front matter")
    healthy.history.write([healthy.records[0], {**healthy.records[1], "exitCode": 2}, healthy.records[2]])
    here, apart, examine_apart = results(healthy.world), [], runner.examine_apart
    monkeypatch.setattr(examine, "HEAVY_BYTES", 0)
    monkeypatch.setattr(runner, "examine_apart", lambda s, c, m: apart.append(c.id) or examine_apart(s, c, m))
    there = results(healthy.world)
    assert there == here and {"evidence.chains", "store.integrity", "think.size"} <= set(apart)
    set_language("zh")
    assert "第一行" in local(there["knowledge.entities"].message)


def test_a_file_that_we_may_not_read_is_named(healthy, monkeypatch):
    # Modes mean nothing to root, so the system's answer is given here.
    access = os.access
    monkeypatch.setattr(os, "access", lambda path, *how: path != str(healthy.supplier) and access(path, *how))
    assert results(healthy.world)["data.files"].message.endswith("acme.md: you may not read it")


def test_checking_changes_no_stamp_and_a_second_look_touches_nothing(healthy, monkeypatch):
    """Else an idle panel would wake itself for ever."""
    monkeypatch.setattr(runner, "_REST", 0)
    rounds = Runner(healthy.services, checks())
    rounds.ask(EVERY)
    rounds.work(PATIENCE)
    # The first look finds out which files the commit hook depends on, so that check runs once more.
    rounds.ask()
    rounds.work(PATIENCE)
    before = [(path, stamp(path)) for path in healthy.world.home.rglob("*")]
    monkeypatch.setattr(runner, "examine", lambda services, check: 1 / 0)
    rounds.ask()
    rounds.work(PATIENCE)
    assert {result.status for result in rounds.results} == {"ok"}
    assert [(path, stamp(path)) for path in healthy.world.home.rglob("*")] == before
