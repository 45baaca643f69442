"""The pane says what a call would do, and lets the operator teach the gate or save a habit."""

import asyncio
import threading

import pytest

from sofagent_tui.core.gate import queue, suggesting
from sofagent_tui.core.node.local import LocalNode
from sofagent_tui.core.policy import load_policy
from sofagent_tui.widgets.syntax import coloured
from tests.support.calls import park
from tests.support.world import PATIENCE


async def test_a_grave_call_looks_grave(world):
    park(world, "Bash", "git push --force origin main")
    async with world.panel("approvals") as ui:
        await ui.see("This cannot be taken back.")
        assert "destroy" in ui.screen and "read-only" not in ui.screen


@pytest.mark.parametrize(
    ("tool", "arguments", "taught"),
    [
        ("Bash", "nohup frob sync --all", ({"frob sync": ["edit"]}, {})),
        ("mcp__a__frob", {}, ({}, {"mcp__a__frob": ["edit"]})),
    ],
)
async def test_the_operator_teaches_the_gate(world, tool, arguments, taught):
    call = park(world, tool, arguments)
    async with world.panel("approvals") as ui:
        await ui.see("unknown")
        await ui.press("t", "down")
        await ui.confirm()
        await ui.see("still waits for your answer")
    policy = load_policy(world.store)
    assert (policy.programs, policy.tools) == taught
    assert [each.id for each in queue.parked(world.store, world.now)] == [call.id]


async def test_a_habit_is_offered_as_a_rule(world):
    for number in range(12):
        queue.settle(
            world.store, park(world, "Bash", f"git push origin b{number}").id, "approved", "op", world.now
        )
    park(world, "Bash", "git push origin last")
    async with world.panel("approvals") as ui:
        await ui.see("You approved this 12 times")
        await ui.press("s")
        await ui.confirm()
        await ui.see("Saved a rule")
    assert queue.parked(world.store, world.now) == []
    assert [(rule.commands, rule.effects) for rule in load_policy(world.store).rules] == [
        ([["git", "push"]], ["publish"])
    ]


def answered(world, command, state):
    queue.settle(world.store, park(world, "Bash", command).id, state, "op", world.now)


def test_a_decided_call_is_judged_once_yet_later_answers_and_settings_count(world, monkeypatch):
    judged, rule_for = [], suggesting._rule_for
    monkeypatch.setattr(
        suggesting, "_rule_for", lambda call, *rest: judged.append(call.summary) or rule_for(call, *rest)
    )
    for number in range(3):
        answered(world, f"git push origin b{number}", "approved")
    node, waiting = LocalNode(world.services), park(world, "Bash", "git push origin last")
    world.settings("profile: balanced\n")
    assert node.habit(waiting.id).approvals == 3
    answered(world, "git push origin new", "approved")
    judged.clear()
    assert node.habit(waiting.id).approvals == 4
    assert judged == ["git push origin last", "git push origin new"]
    world.settings("profile: balanced\neffects: {publish: pass}\n")
    assert node.habit(waiting.id) is None
    world.settings("profile: balanced\n")
    assert node.habit(waiting.id).approvals == 4
    answered(world, "git push origin main", "denied")
    assert node.habit(waiting.id) is None


async def test_slow_searches_for_a_habit_do_not_pile_up(world, monkeypatch):
    asked, free = [], threading.Event()
    monkeypatch.setattr(
        LocalNode, "habit", lambda node, call_id: asked.append(call_id) or free.wait() and None
    )
    calls = [park(world, "Bash", f"git push origin b{number}") for number in range(4)]
    free.set()
    async with world.panel("approvals") as ui:
        await ui.until(lambda: asked)
        free.clear()
        try:
            for call in calls[1:]:
                ui.app.pane.queue.select(call.id)
                async with asyncio.timeout(PATIENCE):
                    while ui.app.pane.page.why_unread(ui.app.pane.record) or ui.app.pane.record.id != call.id:
                        await asyncio.sleep(0.01)
        finally:
            free.set()
        await ui.until(lambda: calls[3].id in asked)
    assert asked == [calls[0].id, calls[1].id, calls[3].id]


@pytest.mark.parametrize("file_name", ["a.sh", "a.py", "a.json", "Makefile", "a.md", "a.unheard-of"])
def test_colours_change_no_character(file_name):
    lines = ["", "\ufeffif a; then echo \"中 $b\r' # c", "\x1b[31m  ", "x = 1 && y", ""]
    assert ["".join(span.text for span in row) for row in coloured(lines, file_name)] == lines


def test_code_has_colours_and_no_part_of_a_command_is_dimmed():
    assert {span.tone for span in coloured(["def a(): return 'b'  # c"], "a.py")[0]} == {
        "",
        "accent",
        "ok",
        "dim",
    }
    assert {span.tone for span in coloured(["a 'b' && c # d"], "a.sh")[0]} == {"", "ok", "accent bold"}
