"""The node is never called on the key thread, so keys answer while it is slow."""

import threading

from sofagent_tui.core.calls import records
from sofagent_tui.core.node.interface import Node
from sofagent_tui.core.node.local import LocalNode
from sofagent_tui.tui.panes.approvals import call_page
from tests.support.calls import park
from tests.support.world import PATIENCE


def states(world):
    return [each.state for each in records.select(world.store)]


async def test_no_node_call_runs_on_the_key_thread(world, monkeypatch):
    calls = set()

    def watched(name, method):
        def call(*args, **options):
            calls.add((name, threading.current_thread() is threading.main_thread()))
            return method(*args, **options)

        return call

    for name in vars(Node):
        if not name.startswith("_") and name != "close":
            monkeypatch.setattr(LocalNode, name, watched(name, getattr(LocalNode, name)))
    for number in range(3):
        park(world, "Bash", f"git push origin b{number}")
    async with world.panel("approvals") as ui:
        for key in "awHH":
            await ui.press(key)
            await ui.confirm()
        await ui.press("1")
        await ui.until(lambda: ("calls_today", False) in calls)
    assert states(world) == ["approved", "waived", "denied"]
    assert {"answer", "offers", "grant", "halt", "resume", "context"} <= {name for name, _ in calls}
    assert not [name for name, on_key_thread in calls if on_key_thread]


async def test_keys_answer_while_a_decision_waits_for_the_lock(world):
    park(world, "Bash", "git push origin main")
    park(world, "Bash", "make deploy")
    async with world.panel("approvals") as ui:
        await ui.press("a")
        await ui.pilot.pause(0.35)
        with world.store.writing():
            ui._send(["enter", "a"])
            await ui.see("Waiting for the answer")
            ui._send(["j"])
            await ui.see("│ make deploy")
            assert states(world) == ["parked", "parked"]
        await ui.settle()
        assert states(world) == ["approved", "parked"]


async def test_a_large_write_holds_up_no_key_and_cannot_be_approved_unseen(world, monkeypatch):
    park(world, "Bash", "make deploy")
    park(world, "Write", {"file_path": str(world.repo / "big.txt"), "content": ("x" * 999 + "\n") * 10_000})
    release, show_call = threading.Event(), call_page.show_call

    def held(services, record, context, pause):
        if record.call.tool == "Write":
            release.wait(PATIENCE)
        return show_call(services, record, context, pause)

    monkeypatch.setattr(call_page, "show_call", held)
    async with world.panel("approvals") as ui:
        ui._send(["j", "a"])
        await ui.see("not on screen yet")
        assert "│ make deploy" not in ui.screen
        release.set()
        await ui.see("rows unseen")
        assert states(world) == ["parked", "parked"]
