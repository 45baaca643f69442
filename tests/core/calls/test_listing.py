"""Long listings of calls, today's figures, and ids that are given by their start."""

import json
import tracemalloc

import pytest

from sofagent_tui.core.calls import index, journal, queries, totals
from sofagent_tui.core.gate import queue
from sofagent_tui.core.node.local import LocalNode
from sofagent_tui.tui.commands import output
from tests.support.calls import park, record
from tests.support.growth import fill, metered


@pytest.fixture(autouse=True)
def _no_indexing(monkeypatch):
    monkeypatch.setattr(index, "start_indexing", lambda *_given: None)


def pages(node, *asked):
    yield (page := node.begin_listing(*asked))
    while not page.last:
        yield (page := node.go_on_listing())


@pytest.mark.parametrize("asked", [("", -1), ("", 500), ("SRC", -1), ("src", 7), ("kubernetes", -1)])
def test_the_pages_of_a_listing_are_the_history_even_if_the_clock_was_set_back(world, asked):
    for seed in 1, 2:
        fill(world, 600, world.now, seed=seed)
    node = LocalNode(world.services)
    listed = [each for page in pages(node, *asked) for each in page.records]
    assert listed == node.history(*asked) and node.begin_listing(*asked).total == len(listed)


def test_a_listing_holds_only_a_few_large_calls_at_a_time(world):
    for _number in range(40):
        record(world, "Bash", "ls")
    with world.store.writing() as db:
        db.execute("UPDATE calls SET input = ?", (json.dumps({"text": "x" * 600_000}),))
    node = LocalNode(world.services)
    tracemalloc.start()
    try:
        count, (_now, peak) = sum(len(page.records) for page in pages(node)), tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert count == 40 and peak < 12 * 600_000


@pytest.mark.parametrize("items", [[], [{}], [{"a": ["部署\u202e\n", {"b": []}]}, {"c": None}]])
def test_a_list_is_printed_alike_whole_and_item_by_item(capsys, items):
    output.print_json(items)
    whole = capsys.readouterr().out
    output.print_json_list(iter(items))
    assert capsys.readouterr().out == whole


def test_a_table_that_waits_in_a_file_is_aligned_by_its_last_row_too(capsys, monkeypatch):
    monkeypatch.setattr(output, "_TABLE_IN_MEMORY", 4)
    output.print_table(["A", "B"], iter([["a\tb", None], ["部署脚本", "\ud83d\n"]]), "")
    assert capsys.readouterr().out == "A         B\na\\tb      -\n部署脚本  \\ud83d\\n\n"


def test_the_days_figures_follow_from_the_new_and_changed_calls_alone(world):
    fill(world, 5000, world.now, days=1)
    since, waiting = world.now - 80_000, park(world, "Bash", "make", at=world.now - 30)
    last = totals.tally(world.store, since)
    fill(world, 40, world.now, days=0.1, decided_every=20, seed=2)
    queue.settle(world.store, waiting.id, "approved", "ada", world.now)
    journal.forget_passed(world.store, since + 100, 1000)
    record(world, "Bash", "rm -rf /", state="refused")
    with metered(world.store) as whole:
        expected = totals.tally(world.store, since).figures()
    with metered(world.store) as work:
        assert totals.tally(world.store, since, last).figures() == expected != last.figures()
    assert expected.stopped == 1 and expected.waits[-1] == 30 and work.steps < whole.steps / 8


def test_a_parked_call_is_decoded_once_while_it_waits(world):
    first, read = park(world, "Bash", "make"), queries.follow_parked(world.store)
    [seen] = read()
    second = park(world, "Bash", "make all")
    assert read() == [first, second] and read()[0] is seen
    queue.settle(world.store, first.id, "denied", "ada", world.now)
    assert read() == [second]


@pytest.mark.parametrize(("command", "state"), [("deny", "denied"), ("waive", "waived")])
def test_the_start_of_an_id_will_do_if_it_is_long_enough_and_fits_one_call(
    world, monkeypatch, command, state
):
    ids = iter(("abcdef012345", "abcdef123456"))
    monkeypatch.setattr("tests.support.calls.next_id", lambda _world: next(ids))
    first = park(world, "Bash", "make", wait=10**9)
    assert "no call" in world.run(command, "abcde").stderr
    park(world, "Bash", "make all", wait=10**9)
    assert "more than one call: abcdef012345, abcdef123456" in world.run(command, "abcdef").stderr
    assert world.run(command, "abcdef0").returncode == 0
    assert world.store.rows("SELECT id, state FROM calls")[0][:] == (first.id, state)
