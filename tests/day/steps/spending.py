"""A session that spends its budget, and whose story is read afterwards."""

import time

from tests.day.day import Agent, step
from tests.support.transcripts import ClaudeLog


@step
def a_budget_parks_a_call_and_the_story_shows_it(day):
    agent = Agent("claude", day.world.repo, f"spender-{day.number()}")
    log = ClaudeLog(day.world, agent.session, time.time() - 5).prompt(day.secret_line())
    log.call("look", "Bash", {"command": "ls"}, tokens=(400_000, 0, 0, 0))
    day.settings("guards: {session_cost: 1}")
    parked = day.park(agent, "ls", transcript_path=str(log.path), tool_use_id="look")
    day.do("deny", parked.id)
    assert "deny" in day.told(parked)
    day.settings()
    assert {each["key"]: each["cost"] for each in day.do("usage", "--by", "session")}[agent.session] == 2
    steps = day.do("sessions", "show", agent.session)["steps"]
    assert [(each["kind"], each["decision"]) for each in steps] == [("prompt", None), ("call", "denied")]
