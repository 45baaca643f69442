"""What fills Approvals around a call, and how a very long call is shown."""

import random
import threading

import pytest

from sofagent_tui.core.gate import queue
from sofagent_tui.core.node.local import LocalNode
from sofagent_tui.core.node.usage import Step, Story
from sofagent_tui.tui.panes.approvals.long_text import excerpts
from sofagent_tui.widgets import page
from sofagent_tui.widgets.blocks import code
from tests.support.calls import park, record

LARGE = 160, 48


async def test_the_latest_decisions_stand_under_the_queue_where_there_is_room(world):
    record(world, "Bash", "ls src", session="other")
    done = park(world, "Bash", "make clean", session="other")
    park(world, "Bash", "git push", at=world.now - 1)
    async with world.panel("approvals", size=LARGE) as ui:
        queue.settle(world.store, done.id, "denied", "colleague", world.now)
        await ui.until(lambda: ui.app.pane.decisions.items)
        await ui.see("Latest decisions", "denied", "Passed without asking", "ls src")
        assert [each.summary for each in ui.app.pane.decisions.items] == ["make clean"]
        assert ui.app.pane.record.summary == "git push"
        await ui.pilot.resize_terminal(80, 24)
        await ui.gone("Latest decisions")


async def test_a_long_context_never_has_to_be_read_before_approving(world, monkeypatch):
    steps = [Step("1", 1, "prompt", "Now ship it"), Step("2", 2, "reply", "All tests pass. " * 99)]
    monkeypatch.setattr(LocalNode, "story", lambda node, session, wanted: Story("", "", None, steps))
    for number in range(15):
        record(world, "Bash", f"ls folder{number}")
    park(world, "Bash", "git push")
    with world.store.writing() as db:
        db.execute("UPDATE sessions SET task = ?", ("Add coupons to the cart. " * 12,))
    async with world.panel("approvals", size=(80, 24)) as ui:
        await ui.press("a")
        await ui.see("│ git push", "Press Enter to approve")
        assert "unseen" not in ui.screen and ui.app.pane.page.below
        await ui.pilot.resize_terminal(*LARGE)
        await ui.see("Add coupons", "Now ship it", "All tests pass.", "ls folder14", "ls folder0")


async def test_an_empty_queue_advises_connecting_only_until_an_agent_has_come(world):
    async with world.panel("approvals", size=LARGE) as ui:
        await ui.see("To connect your agents")
        assert "claude" not in ui.screen
        record(world, "Bash", "ls")
        await ui.settle()
        await ui.see("Give an agent a task")


async def test_a_late_message_leaves_the_confirm_prompt_on_screen(world):
    park(world, "Bash", "git push")
    async with world.panel("approvals", size=(80, 24)) as ui:
        await ui.press("a")
        ui.app.tell("approved on build1")
        await ui.see("approved on build1", "Press Enter to approve")
        await ui.press("escape")
        assert "Press Enter" not in ui.screen


@pytest.mark.parametrize("seed", range(10))
def test_excerpts_hold_every_character_and_line_break(seed):
    lengths = random.Random(seed).choices(
        [0, 1, 70, 7999, 8000, 8001, 16_000], [400, 50, 50, 1, 1, 1, 1], k=900
    )
    text = "\n".join("abcdefg"[number % 7] * length for number, length in enumerate(lengths))
    assert "".join(map(page._copied, excerpts(text, code))) == f"\n{text}"


async def test_a_very_long_write_is_never_set_out_on_the_key_thread(world, monkeypatch):
    here, rows_of = [], page.rows_of

    def counted(block, width):
        if threading.current_thread() is threading.main_thread():
            here.append(block)
        return rows_of(block, width)

    monkeypatch.setattr(page, "rows_of", counted)
    park(world, "Write", {"file_path": "../big.txt", "content": "line\n" * 21_000 + "THE END"})
    async with world.panel("approvals") as ui:
        await ui.see("+ line", "rows unseen")
        await ui.pilot.resize_terminal(*LARGE)
        await ui.settle()
        await ui.press("a")
        await ui.see("Read to the end first")
        await ui.press("enter", "G")
        await ui.see("+ THE END")
        await ui.press("e")
        await ui.see("too long to edit here")
    assert 0 < len(here) < 5000
