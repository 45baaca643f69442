"""Calls that pass, are refused, answered, edited, expire, or are halted."""

import json

from tests.day.day import VENDORS, step
from tests.support.calls import hook_reply


@step
def every_agent_looks_around(day):
    for vendor in VENDORS:
        hook_reply(day.start(day.agent(vendor), f"grep -n 'API_TOKEN={day.secret()}' cart.py", wait=0))
    calls = day.do("calls", "--all", "--limit", len(VENDORS))
    assert [(call["vendor"], call["state"]) for call in calls] == [(vendor, "passed") for vendor in VENDORS]
    assert day.send(day.agent(), "cat ~/.ssh/id_rsa")["state"] == "refused"


@step
def two_wait_and_each_gets_its_answer(day):
    first, second = (day.park(day.agent(), f"./check.sh; {day.secret_line()}") for _agent in range(2))
    note = f"Überblick {day.number()}"
    day.do("deny", second.id, "--reason", f"{note}: never send {day.secrets[-1]}")
    day.do("approve", first.id)
    assert "Denied by the operator" in day.told(second) and "Denied" not in day.told(first)
    assert second.id in [call["id"] for call in day.do("calls", "--search", note.upper())]


@step
def a_call_is_edited_and_then_fails(day):
    agent, secret = day.agent("claude"), day.secret()
    parked = day.park(agent, f"./deploy.sh production --token {day.secret()}", tool_use_id="edited")
    edited = f"./deploy.sh staging --token {secret}"
    day.do("approve", parked.id, "--input", json.dumps({"command": edited}))
    assert edited in day.told(parked)
    ending = {
        "hook_event_name": "PostToolUseFailure",
        "error": f"{secret} has expired",
        "tool_use_id": "edited",
    }
    assert day.send(agent, edited, **ending)["outcome"] == "failed"


@step
def nobody_answers(day):
    assert day.send(day.agent(), f"./check.sh; {day.secret_line()}", wait=0.2)["state"] == "expired"
    parked = day.park(day.agent(), f"./check.sh; {day.secret_line()}")
    parked.hook.kill()
    parked.hook.wait()
    assert day.state(parked.id) == "abandoned"


@step
def all_agents_are_halted(day):
    parked = day.park(day.agent(), f"./check.sh; {day.secret_line()}")
    assert day.do("halt")["denied"] == 1 and "halted" in day.told(parked)
    assert day.send(day.agent(), day.secret_line())["state"] == "denied"
    day.do("resume")


@step
def the_operator_approves_in_the_panel(day):
    if day.panel:
        script = f"./release-{day.number()}.sh"
        parked = day.park(day.agent(), f"{script} --token {day.secret()}")
        # The step before may have left its call selected, if the panel never saw the queue empty.
        day.panel.see(script)
        day.panel.press("j")
        day.panel.see(day.secrets[-1])
        day.panel.press("a")
        day.panel.confirm()
        assert "Denied" not in day.told(parked) and day.state(parked.id) == "approved"
