"""A real agent commits through the git hook, and the commit leads to its session and prompt, and back."""

import pytest

from sofagent_tui.core.audit.reports.latest import latest_reports
from sofagent_tui.core.node.links import Subject
from tests.support.agents import Claude, Codex, Gemini
from tests.support.sessions import live_node


@pytest.mark.parametrize("kind", [Claude, Codex, Gemini])
def test_a_commit_leads_to_its_session_and_back(world, kind):
    agent = kind(world)
    files = {"cart.py": "TOTAL = 0\n", "ship.sh": "git commit -q --allow-empty -m 'Mark the release'\n"}
    by_hand = world.commit("Start the shop with a cart", files)
    agent.connect("--wait", "0")
    world.settings("profile: watch\n")
    assert world.run("connect", "git").returncode == 0
    world.write("cart.py", "TOTAL = 1\n")
    world.write("up.sh", "chmod 777 /srv\n")
    agent.run(
        agent.shell('git commit -am "Sum up the cart\'s 总价"'),
        agent.shell("sleep 2; sh ship.sh; sleep 1"),
        agent.shell("git add up.sh && git commit -m 'Open up the uploads folder'"),
        # Codex's sandbox keeps .git read-only.
        words=("exec", "--sandbox", "danger-full-access", "go") if kind is Codex else None,
    )
    node, [session] = live_node(world), world.json("sessions")
    commit, script, attempt = agent.calls()
    *opened, released, summed, _first = world.git("rev-list", "HEAD").split()
    made = {each["commit"]: each["made_by"] for each in world.json("report")["commits"]}
    assert made.pop(by_hand) is None, agent.account()
    assert {sha: (by["session"], by["call"], by["guess"]) for sha, by in made.items()} == {
        summed: (session["id"], commit.id, False),
        released: (session["id"], script.id, True),
        **dict.fromkeys(opened, (session["id"], attempt.id, False)),
    }
    if kind is Gemini:
        # It runs git with hooks switched off, so nothing was audited or stopped.
        assert opened and latest_reports(world.services)[0] == []
        return
    report, *_others, stopped = latest_reports(world.services)[0]
    assert [(link.kind, link.id, link.guess) for link in node.origin(report)] == [
        ("session", session["id"], False),
        ("prompt", session["id"], False),
        ("call", commit.id, False),
    ]
    assert node.origin(report)[1].title == node.origin(stopped)[1].title == "go"
    back = node.links(Subject(session=session["id"]))
    assert [(link.title, link.guess) for link in back] == [
        ("Open up the uploads folder", False),
        (f"{summed[:7]} Sum up the cart's 总价", False),
        (f"{released[:7]} Mark the release", True),
    ]
    assert [link.report.id for link in back[:2]] == [stopped.id, report.id]
