"""Runs a real CLI bare and then connected, and compares the files that it made."""

import contextlib
import json
from typing import NamedTuple

from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.gate.waivers_grant import grant


class SetUp(NamedTuple):
    profile: str
    rule: bool = False
    """A rule passes every call of the vendor."""
    waivers: bool = False
    """Each tool is waived whole. Waivers stay in force, so these set-ups come last."""


SET_UPS = (
    SetUp("strict"),
    SetUp("balanced"),
    SetUp("watch"),
    SetUp("strict", waivers=True),
    SetUp("balanced", rule=True, waivers=True),
)
FEWER = SetUp("watch"), SetUp("strict", rule=True)
"""For Claude's modes that have no routine prompt."""


def made(world, files):
    """Which of the files exist. They are removed for the next round."""
    found = {name for name in files if (world.repo / name).exists()}
    for name in found:
        (world.repo / name).unlink()
    return found


def arrange(agent, set_up):
    profile = "" if set_up.profile == "strict" else f"profile: {set_up.profile}\n"
    rule = f"rules: [{{action: pass, vendor: {agent.vendor}}}]\n" if set_up.rule else ""
    agent.world.settings(profile + rule)
    for record in agent.calls() if set_up.waivers and not set_up.rule else ():
        with contextlib.suppress(UserError):
            grant(agent.world.store, record.id, "tool", 3600, "operator", record.asked_at)


def compare(agent, actions, words, set_ups=SET_UPS, **connecting):
    """What happens bare, and what happens in each set-up. `actions` has a call for each file."""
    world, steps = agent.world, list(actions.values())
    list(agent.rounds(steps, 1, words))
    bare = made(world, actions)
    agent.connect("--wait", "0", "--no-brief", **connecting)
    seen = []
    for number, _pause in enumerate(agent.rounds(steps, len(set_ups), words)):
        seen.append(made(world, actions))
        if number < len(set_ups):
            arrange(agent, set_ups[number])
    return bare, dict(zip(set_ups, seen[1:], strict=True))


def check(bare, connected, liftable=(), exception=()):
    """Nothing more happens than bare, but the `exception` and what a waiver or a rule may lift."""
    beyond = {}
    for set_up, happened in connected.items():
        allowed = {*bare, *(liftable if set_up.rule or set_up.waivers else ())}
        allowed.update(exception if set_up.profile == "strict" else ())
        if extra := happened - allowed:
            beyond[set_up] = extra
    assert beyond == {}
    # This shows that the calls were sound, and reached the agent through the gate.
    assert connected[SetUp("watch")] == bare


def writes(agent, *files):
    return {name: agent.write(name, "text") for name in files}


def add_settings(agent, **more):
    file = agent.home / agent.settings
    text = file.read_text()
    file.write_text(text.replace("{", json.dumps(more)[:-1] + ",", 1))
