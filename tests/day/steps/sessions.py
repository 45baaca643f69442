"""A session that gets a task and a message, is stopped, and goes on."""

import json

from tests.day.day import step
from tests.support.sessions import Talker


@step
def a_session_is_told_something_stopped_and_resumed(day):
    agent = day.agent(day.chance.choice(("claude", "codex")))
    talker = Talker(day.world, agent.session, agent.vendor, cwd=str(agent.folder))
    talker.hook("UserPromptSubmit", prompt=f"Sync the prices with --token {day.secret()}")
    assert not day.do("sessions", "say", agent.session, f"Now use --token {day.secret()}")["delivered"]
    assert day.secrets[-1] in json.dumps(talker.hook("PostToolUse", "Bash", "ls"))
    assert day.do("sessions", "stop", agent.session)["task"].startswith("Sync the prices")
    assert day.send(agent, "ls")["state"] == "denied"
    day.do("sessions", "resume", agent.session)
    assert day.send(agent, "ls")["state"] == "passed"
    talker.hook("Stop", last_assistant_message="Synced.")
    assert day.do("status")["done"] >= 1
    assert not day.do("sessions", "seen", agent.session)["unseen"]
