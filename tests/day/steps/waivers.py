"""Waivers that get used, are revoked and run out, and the pruning of what they let through."""

import time
from contextlib import closing

from tests.day.day import step


@step
def a_command_is_waived_used_and_revoked(day):
    agent = day.agent()
    first, second = day.park(agent, "pytest"), day.park(agent, "pytest -q")
    waiver = day.do("waive", first.id, "--scope", "command")
    assert "Denied" not in day.told(first) + day.told(second)
    assert day.send(agent, f"pytest -x --token {day.secret()}")["state"] == "waived"
    assert day.do("revoke", waiver["id"])["uses"] == 2
    assert day.send(agent, "pytest -x")["state"] == "expired"


@step
def a_waiver_holds_for_every_agent_in_the_project(day):
    parked = day.park(day.agent(), "make docs")
    waiver = day.do("waive", parked.id, "--scope", "command", "--project", "--any-agent")
    day.told(parked)
    assert [day.send(day.agent(), "make docs")["state"] for _agent in range(2)] == ["waived"] * 2
    day.do("revoke", waiver["id"])


@step
def a_waiver_runs_out(day):
    agent, line = day.agent(), f"./sync.sh --token {day.secret()}"
    parked = day.park(agent, line)
    day.do("waive", parked.id, "--scope", "call", "--for", "1s")
    assert "Denied" not in day.told(parked)
    time.sleep(1)
    assert day.send(agent, line)["state"] == "expired"


@step
def large_writes_are_waived_and_a_month_later_pruned(day):
    def write():
        path, content = (
            day.world.home / "notes" / f"{day.number()}.txt",
            f"{day.secret()}\n" + "words\n" * 170_000,
        )
        return {"tool_name": "Write", "tool_input": {"file_path": str(path), "content": f"TOKEN={content}"}}

    agent = day.agent("claude")
    parked = day.park(agent, "", **write())
    waiver = day.do("waive", parked.id, "--scope", "tool")
    day.told(parked)
    call = day.send(agent, "", **write())
    assert call["state"] == "waived" and "content" not in call["input"]
    day.do("revoke", waiver["id"])
    # The commands have no clock to set, so the calls that never waited are made older instead.
    with closing(day.world.store) as store, store.writing() as db:
        db.execute("UPDATE calls SET asked_at = asked_at - 31 * 86400 WHERE deadline IS NULL")
        db.execute("DELETE FROM facts WHERE name = 'pruned'")
    newest = day.send(agent, "git status")
    kept = day.do("calls", "--all")
    assert [c for c in kept if c["state"] in ("passed", "waived") and not c["expires_at"]] == [newest]
    assert parked.id in [call["id"] for call in kept]
