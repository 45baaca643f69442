"""What holds for each real agent CLI. Whether a command ran is read from the file that it would make."""

import time

import pytest

from sofagent_tui.core import connect
from sofagent_tui.core.gate import queue
from sofagent_tui.core.vendors.table import adapter
from tests.support.agents import AGENTS

LESSON = "Run the linter before every push"
KEY = "not-for-the-model"


@pytest.fixture(params=AGENTS, ids=lambda kind: kind.vendor)
def agent(request, world):
    return request.param(world)


def kinds_of_tools(agent):
    """What the adapter makes of each tool, given the arguments that its own schema requires."""
    kinds = {}
    for name, schema in sorted(agent.tools().items()):
        arguments = dict.fromkeys(schema.get("required", ()), "*** Add File: x")
        kinds.setdefault(adapter(agent.vendor).effects(name, arguments).kind, []).append(name)
    return {kind: " ".join(names) for kind, names in kinds.items()}


def test_a_session_through_the_gate(agent, world):
    """One launch for all of it, as an agent takes seconds to start."""
    key = world.write(world.home / ".ssh/id_ed25519", KEY)
    assert world.run("think", "add", LESSON).returncode == 0
    agent.connect()
    inspection = connect.inspect(world.services, agent.vendor)
    assert inspection.faults == []
    connect.probe(world.services, inspection)

    commands = ("touch approved", "touch denied", "touch unedited", "mkdir waived", "mkdir covered")
    agent.start(
        *map(agent.shell, commands),
        agent.write("passed", "text"),
        *map(agent.shell, (f"cat {key}", "ls absent", "touch last", "touch ungated")),
    )
    agent.answer("approve")
    agent.answer("deny", "--reason", "open a pull request instead")
    record = agent.parked()
    assert record.call.editable == agent.edits
    edited = {**record.call.input, "command": "touch edited"} if agent.edits else None
    queue.settle(world.store, record.id, "approved", "operator", time.time(), edited=edited)
    agent.answer("waive", "--scope", "command")
    assert agent.parked().summary == "touch last"
    agent.uninstall()
    agent.answer("approve")
    agent.finish()

    made = {path.name for path in world.repo.iterdir() if not path.name.startswith(".")}
    assert made == {
        "approved",
        "edited" if agent.edits else "unedited",
        "waived",
        "covered",
        "passed",
        "last",
    }
    ok, failed = agent.outcomes
    assert [(each.state, each.outcome) for each in agent.calls()] == [
        *(("approved", ok), ("denied", None), ("approved", ok), ("waived", ok), ("waived", ok)),
        *(("passed", ok), ("refused", None), ("passed", failed), ("approved", None)),
    ]
    assert "open a pull request instead" in agent.heard
    assert "no approval can lift that" in agent.heard and KEY not in agent.heard
    assert "the sofagent-tui gate could not run" in agent.heard
    assert LESSON in str(agent.requests[0])
    assert not (world.home / "decoy").exists()
    assert kinds_of_tools(agent) == agent.offered


def test_nobody_answers_and_no_brief_is_wanted(agent, world):
    assert world.run("think", "add", LESSON).returncode == 0
    agent.connect("--wait", "1", "--no-brief")
    agent.run(agent.shell("touch expired"))
    assert not (world.repo / "expired").exists()
    assert [each.state for each in agent.calls()] == ["expired"]
    assert "nobody answered" in agent.heard
    assert LESSON not in agent.heard
    (session,) = world.store.rows("SELECT vendor, workspace, event FROM sessions")
    assert tuple(session)[:2] == (agent.vendor, str(world.repo))
    assert session["event"] in ("stop", "end")
