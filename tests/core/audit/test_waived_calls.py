"""Calls that a waiver lets through: what is kept of them, and what vouches for them."""

import pytest

from sofagent_tui.core.audit.chains.ledger_chain import check_ledger
from sofagent_tui.core.base.times import DAY
from sofagent_tui.core.calls import records, waivers
from sofagent_tui.core.gate import flow
from sofagent_tui.core.gate.pruning import prune
from sofagent_tui.core.gate.waivers_grant import grant
from tests.support.calls import make_call, park


def waive(world, tool, arguments, scope):
    return grant(world.store, park(world, tool, arguments).id, scope, 900, "ada", world.now)


def send(world, tool, arguments):
    decided = flow.ask(world.store, make_call(world, tool, arguments), flow.Caller(wait=0), lambda: world.now)
    return records.get(world.store, decided.id)


def flaws(world):
    return {flaw.kind for flaw in check_ledger(world.store).problems}


@pytest.fixture
def used(world):
    """Three calls that waivers let through, one of them by two at once, and a call that passed."""
    first = waive(world, "Bash", "pytest", "command")
    waive(world, "Bash", "make all", "command")
    waive(world, "Bash", "./once.sh", "call")
    lines = "pytest -x", "pytest -q && make all", "./once.sh", "ls"
    assert [send(world, "Bash", line).state for line in lines] == ["waived"] * 3 + ["passed"]
    waivers.revoke(world.store, first.id, "ada", world.now)
    assert flaws(world) == set()
    return world


SAME_WAIVER = "(SELECT decided_by FROM calls WHERE summary = 'pytest -x')"


@pytest.mark.parametrize(
    "forgery",
    [
        *(f"UPDATE calls SET state = 'waived', decided_by = {who} WHERE summary = 'ls'" for who in (
            "'gate'", "'vendor'", "NULL", "'ada'", "'waiver '", "'waiver 00000000'", SAME_WAIVER
        )),
        *(f"UPDATE calls SET {change} WHERE summary = 'pytest -x'" for change in (
            "vendor = 'codex'", "tool = 'Write'", "workspace = '/', project = '/'",
            "asked_at = asked_at + 200", "asked_at = 0", "asked_at = 'soon'",
            "deadline = 1", "state = 'approved'",
        )),
        "UPDATE calls SET asked_at = asked_at + 900 WHERE summary = './once.sh' AND deadline IS NULL",
        "UPDATE calls SET fingerprint = 'other' WHERE summary = './once.sh' AND deadline IS NULL",
    ],
)  # fmt: skip
def test_a_waived_row_that_no_waiver_bears_out_shows(used, forgery):
    with used.store.writing() as db:
        assert db.execute(forgery).rowcount == 1
    assert flaws(used) == {"unvouched"}


@pytest.mark.parametrize(
    "change", ["effects = 'destroy'", "effects = NULL", "call_id = 'other'", "any_agent = 1"]
)
def test_a_widened_waiver_shows(used, change):
    with used.store.writing() as db:
        db.execute(f"UPDATE waivers SET {change}")
    assert flaws(used) == {"row-edited"}


def test_a_wide_waiver_bears_out_other_vendors_tools_and_worktrees(world):
    world.commit("Add the cart", {"cart.py": ""})
    world.git("worktree", "add", "--quiet", other := str(world.home / "other"))
    wide, outside = waivers.Reach(project=True, any_agent=True), str(world.home / "a.txt")
    grant(world.store, park(world, "Bash", "pytest").id, "command", 900, "ada", world.now, wide)
    waive(world, "Bash", f"touch {outside}", "effect")
    calls = (
        make_call(world, "run_shell_command", "pytest -x", vendor="gemini", cwd=other),
        make_call(world, "Write", {"file_path": outside, "content": ""}),
    )
    for call in calls:
        decided = flow.ask(world.store, call, flow.Caller(wait=0), lambda: world.now)
        assert records.get(world.store, decided.id).state == "waived" and flaws(world) == set()
    with world.store.writing() as db:
        db.execute("UPDATE waivers SET project = NULL")
    assert flaws(world) == {"row-edited", "unvouched"}


def test_a_clock_that_was_set_back_is_no_tampering(used):
    used.now -= 3600
    assert send(used, "Bash", "make all").state == "waived" and flaws(used) == set()


def test_they_are_trimmed_and_pruned_like_passed_calls(world):
    def write(number):
        return {"file_path": str(world.home / f"{number}.txt"), "content": "words " * 1000}

    waive(world, "Write", write(0), "tool")
    for number in 1, 2:
        stored = send(world, "Write", write(number))
        assert (stored.state, stored.call.input) == ("waived", {"file_path": write(number)["file_path"]})
    prune(world.store, 30, world.now + 31 * DAY)
    assert [record.call.input for record in records.select(world.store)] == [write(0)]
    assert flaws(world) == set()
