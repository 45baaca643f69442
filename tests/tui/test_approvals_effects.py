"""The pane says what a call would do, and lets the operator teach the gate or save a habit."""

import pytest

from sofagent_tui.core.gate import queue
from sofagent_tui.core.policy import load_policy
from sofagent_tui.widgets.syntax import coloured
from tests.support.calls import park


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
