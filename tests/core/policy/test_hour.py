"""How many prompts an hour of work costs, through the gate's real flow. docs/policy.md has these figures."""

import json

import pytest

from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.gate import flow, queue
from sofagent_tui.core.gate.waivers_grant import grant
from sofagent_tui.core.vendors.claude import adapter as claude
from tests.core.policy.hour import FILES, HOUR, IGNORED
from tests.support.calls import claude_payload
from tests.support.needs import ROOT

RULES = """\
rules:
  - action: pass
    command: [uv run pytest, uv run ruff, uv run mypy, npm test, npm run lint, npx tsc, git add, git commit]
"""


def replay(world, seconds, scope):
    """The calls that reach the operator, who waives each with `scope`, or failing that the exact call."""
    world.commit("Start", {".gitignore": IGNORED})
    for name in FILES:
        world.write(name, "pass\n")
    prompts = []

    def answer(record):
        prompts.append(record.summary)
        if not seconds:
            return queue.settle(world.store, record.id, "approved", "op", world.now)
        try:
            grant(world.store, record.id, scope, seconds, "op", world.now)
        except UserError:
            grant(world.store, record.id, "call", seconds, "op", world.now)

    def send(event, tool, arguments, number):
        ids = {"tool_use_id": f"toolu_{number}"} if event == "PreToolUse" else {}
        call = claude.parse(claude_payload(world, tool, arguments, event, **ids)).call
        return flow.ask(
            world.store, call, flow.Caller(while_parked=answer), lambda: world.now
        ).answer.decision

    for number, (tool, arguments) in enumerate(HOUR):
        world.now += 3600 / len(HOUR)
        arguments = json.loads(json.dumps(arguments).replace("{repo}", str(world.repo)))
        decision = send("PreToolUse", tool, arguments, number)
        assert decision in ("pass", "allow")
        # In its default mode, and with no allow rules of its own, Claude Code asks about these.
        asks = tool in ("Edit", "Write")
        by_rule = "your rule" in world.store.value("SELECT reason FROM calls ORDER BY seq DESC LIMIT 1")
        if decision == "pass" and (asks or by_rule):
            assert send("PermissionRequest", tool, arguments, number) == "allow"
    assert world.store.value("SELECT COUNT(*) FROM calls") == len(HOUR) >= 200
    return prompts


@pytest.mark.parametrize(
    ("operator", "seconds", "scope", "settings"),
    [
        ("approves each call and waives nothing", 0, "command", ""),
        ("waives each command for 15 minutes", 900, "command", ""),
        ("waives each command for an hour", 3600, "command", ""),
        ("has the rule below, and waives each other command for an hour", 3600, "command", RULES),
        ("waives each whole tool for an hour", 3600, "tool", ""),
    ],
    ids=["approving", "quarter", "hour", "rule", "tool"],
)
def test_the_hour_costs_what_the_manual_says(world, operator, seconds, scope, settings):
    world.settings(settings)
    prompts = replay(world, seconds, scope)
    row = f"| {operator} | {len(prompts)} | {100 * len(prompts) / len(HOUR):.1f} |"
    manual = (ROOT / "docs/policy.md").read_text()
    assert row in manual and settings in manual, "\n".join([row, *prompts])
