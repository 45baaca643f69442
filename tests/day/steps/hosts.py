"""An operator elsewhere answers a call. This machine is its own other host."""

import json

from tests.day.day import step


@step
def a_call_is_answered_over_a_link(day):
    day.settings(f"hosts: {json.dumps({'box': {'command': [*day.world.command, 'serve']}})}\n")
    parked = day.park(day.agent(), f"./deploy.sh --token {day.secret()}")
    done = day.do("approve", parked.id, "--host", "box")
    assert (done["host"], done["state"]) == ("box", "approved") and "Denied" not in day.told(parked)
    day.settings()
