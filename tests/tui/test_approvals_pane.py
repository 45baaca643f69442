"""Answering by keyboard, and the ways in which a key could decide what the operator did not mean."""

import asyncio
import json
import os

import pytest
from textual import events

from sofagent_tui.core.calls import records, waivers
from sofagent_tui.core.gate import queue
from sofagent_tui.core.gate.halt import halted_by
from sofagent_tui.core.gate.waivers_grant import grant
from sofagent_tui.tui.panes.approvals.lists import GRACE
from tests.support.calls import park, record
from tests.support.loops import fake_resume, loop_run

PUSH = {"command": "git push origin main", "description": "Publish the release branch"}


def states(world):
    return [each.state for each in records.select(world.store)]


async def test_an_earlier_call_that_did_not_run_says_so(world):
    record(world, "Bash", "git status")
    record(world, "Bash", "cat ~/.ssh/id_rsa", state="refused")
    park(world, "Bash", PUSH)
    async with world.panel("approvals") as ui:
        await ui.see("Before this", "14:00:00 Bash git status  ", "14:00:00 refused Bash cat ~/.ssh/id_rsa")


async def test_a_then_enter_approves_the_oldest_and_arms_nothing(world):
    park(world, "Bash", PUSH)
    park(world, "Bash", "make deploy")
    async with world.panel("approvals") as ui:
        await ui.see("●2", "Publish the release branch", "expires in 9 min", "~/shop")
        await ui.press("a")
        await ui.confirm()
        await ui.confirm()
        assert states(world) == ["approved", "parked"]
        await ui.see("●1", "│ make deploy")


async def test_a_new_call_rings_and_moves_nothing(world):
    park(world, "Bash", PUSH)
    async with world.panel("approvals") as ui:
        rings = []
        ui.app.bell = lambda: rings.append(1)
        await ui.press("a")
        park(world, "Bash", "rm -rf build", at=world.now - 5)
        await ui.see("●2")
        await ui.confirm()
        assert states(world) == ["approved", "parked"] and rings == [1]


@pytest.mark.parametrize("armed", [False, True])
async def test_a_key_meant_for_a_call_that_just_expired_does_not_reach_the_next(world, armed):
    park(world, "Bash", PUSH, wait=10)
    park(world, "Bash", "rm -rf build")
    async with world.panel("approvals") as ui:
        await ui.press(*["a"] * armed)
        world.now += 11
        await ui.see("expired")
        await ui.press(*["a"] * (not armed))
        await ui.confirm()
        assert states(world) == ["expired", "parked"]
        await ui.press("escape", "j")
        await ui.until(lambda: [call.summary for call in ui.app.pane.queue.items] == ["rm -rf build"])


async def test_a_call_that_comes_to_an_emptied_queue_is_selected_after_a_moment(world):
    first = park(world, "Bash", PUSH)
    async with world.panel("approvals") as ui:
        queue.settle(world.store, first.id, "denied", "colleague", world.now)
        await ui.see("denied", "colleague")
        await ui.press("a")
        await ui.see("it was denied by colleague")
        await asyncio.sleep(GRACE)
        park(world, "Bash", "make deploy")
        await ui.see("│ make deploy")


async def test_it_is_selected_too_if_the_queue_emptied_one_call_at_a_time(world):
    first, second = park(world, "Bash", PUSH), park(world, "Bash", "rm -rf build")
    async with world.panel("approvals") as ui:
        queue.settle(world.store, first.id, "denied", "colleague", world.now)
        await ui.see("denied", "colleague", "●1")
        queue.settle(world.store, second.id, "denied", "colleague", world.now)
        await ui.until(lambda: len(ui.app.pane.queue.items) == 1)
        await asyncio.sleep(GRACE)
        park(world, "Bash", "make deploy")
        await ui.see("│ make deploy")


@pytest.mark.parametrize(
    "keys", ["aaaa", ["a", "enter"], ["a", *["enter"] * 30], [*"bad and wasteful", "enter"]]
)
async def test_pasted_or_held_keys_decide_nothing(world, keys):
    park(world, "Bash", PUSH)
    async with world.panel("approvals") as ui:
        await ui.burst(keys)
        ui.app.post_message(events.Paste("a\n"))
        await ui.settle()
        assert states(world) == ["parked"]


async def test_an_early_enter_asks_for_another(world):
    park(world, "Bash", PUSH)
    async with world.panel("approvals") as ui:
        await ui.burst(["a", "enter"])
        await ui.see("press Enter again")
        await ui.confirm()
        assert states(world) == ["approved"]


async def test_any_other_key_disarms(world):
    park(world, "Bash", PUSH)
    async with world.panel("approvals") as ui:
        await ui.press("a", "z")
        await ui.confirm()
        assert states(world) == ["parked"]


async def test_typing_a_reason_while_a_call_arrives(world):
    first = park(world, "Bash", PUSH)
    async with world.panel("approvals") as ui:
        await ui.burst("dbad and")
        park(world, "Bash", "rm -rf build")
        await ui.see("●2")
        await ui.type(" wasteful")
        await ui.confirm()
        assert states(world) == ["denied", "parked"]
        assert records.get(world.store, first.id).note == "bad and wasteful"


@pytest.mark.parametrize(
    "command", ["echo ok" + " " * 3000 + "; touch TAIL", "echo ok\n" * 200 + "touch TAIL"]
)
async def test_a_long_call_must_be_read_to_its_end(world, command):
    park(world, "Bash", command)
    async with world.panel("approvals", size=(80, 24)) as ui:
        await ui.see("rows unseen")
        for key in "awe":
            await ui.press(key)
            await ui.see("Read to the end first")
        await ui.confirm()
        assert states(world) == ["parked"]
        await ui.press("G")
        await ui.see("touch TAIL")
        await ui.press("a")
        await ui.confirm()
        assert states(world) == ["approved"]


async def test_hidden_characters_and_brackets_show_in_every_field(world):
    command = "touch M\r\x1b[2Kecho hi; awk -F'[/]' f; ls [abc].txt; grep [b x"
    odd = "a\u202eb\u200bc\u3164"
    call = park(world, f"T[/{odd}", {"command": command, odd: [odd]}, subagent=odd, cwd=f"/srv/{odd}[/]")
    async with world.panel("approvals", size=(240, 30)) as ui:
        await ui.press("a")
        await ui.see("hidden characters", "M\\r\\x1b[2Kecho hi; awk -F'[/]' f; ls [abc].txt; grep [b x")
        assert ui.screen.count("a\\u202eb\\u200bc\\u3164") >= 7
        assert not set(ui.screen) & set("\r\x1b\u202e\u200b\u3164")
    assert records.get(world.store, call.id).call.input["command"] == command


async def test_who_asks_is_shown_and_deny_all_takes_one_agent(world):
    park(world, "Bash", "make clean", session="s-1", subagent="builder", cwd="/srv/api")
    park(world, "Bash", "make clean", session="s-2", cwd="/srv/web")
    park(world, "Bash", "make dist", session="s-1")
    async with world.panel("approvals") as ui:
        await ui.see("claude s-1 · builder", "/srv/api")
        await ui.press("D")
        await ui.confirm()
        assert states(world) == ["denied", "parked", "denied"]
        await ui.see("claude s-2", "/srv/web")


async def test_an_abandoned_call_says_so(world):
    call = park(world, "Bash", PUSH)
    async with world.panel("approvals") as ui:
        os.unlink(world.own.path("waiting", call.id))
        await ui.see("abandoned")
        await ui.press("a")
        await ui.see("the agent stopped waiting for it")


async def test_every_argument_is_shown_beside_a_diff(world):
    world.write(world.home / "dns.tf", "ttl = 300\nzone = a\n")
    arguments = {"file_path": "../dns.tf", "content": "ttl = 60\nzone = a\n", "extra": "../dns.tf", "n": None}
    park(world, "Write", arguments)
    async with world.panel("approvals") as ui:
        await ui.see("- ttl = 300", "+ ttl = 60", "  zone = a", "replaces the whole file", "extra  ", "null")


async def test_an_edit_that_is_refused_keeps_the_text(world):
    call = park(world, "Bash", PUSH)
    async with world.panel("approvals") as ui:
        await ui.press("e")
        box = ui.app.dialogs[-1].text_box
        for text, complaint in ("{oops", "not valid JSON"), ('{"command": "cat ~/.ssh/id_rsa"}', "Refused"):
            box.text = text
            await ui.confirm("ctrl+s")
            await ui.see(complaint, text)
        box.text = '{"command": "git push origin draft"}'
        await ui.confirm("ctrl+s")
    assert records.get(world.store, call.id).edited == {"command": "git push origin draft"}


async def test_waivers_are_listed_and_revoked(world):
    grant(world.store, park(world, "Bash", "pytest -x").id, "command", 900, "tester", world.now)
    async with world.panel("approvals") as ui:
        await ui.see("pytest", "15 min left")
        await ui.press("tab", "x")
        await ui.see("None in force")
    assert waivers.in_force(world.store, world.now) == []


async def test_halting_and_resuming_by_key(world):
    park(world, "Bash", PUSH)
    async with world.panel("approvals") as ui:
        await ui.press("H")
        await ui.confirm()
        await ui.see("HALTED")
        assert states(world) == ["denied"]
        await ui.press("H")
        await ui.confirm()
        await ui.gone("HALTED")
    assert halted_by(world.store) is None


async def test_the_history_is_searched_in_the_store(world):
    queue.settle(world.store, park(world, "Bash", PUSH).id, "denied", "colleague", world.now, "frozen today")
    record(world, "Bash", "ls src")
    async with world.panel("approvals") as ui:
        await ui.press("v")
        await ui.see("ls src", "git push")
        await ui.burst([*"/frozen", "enter"])
        await ui.gone("ls src")
        await ui.see("colleague", "frozen today")


async def test_a_loop_run_is_answered_and_resumed(world):
    loop_run(world, "loop-1")
    fake_resume(world)
    async with world.panel("approvals") as ui:
        await ui.see("Add expiry to coupons", "IS_PASS: YES", "A3 不改越界")
        await ui.press("a")
        await ui.confirm()
        await ui.see("Resume the run now?")
        assert json.loads((world.data / "hitl/resolved/loop-1.json").read_text())["decision"] == "approve"
        await ui.confirm()
        await ui.see("The run is completed in sofagent.")


async def test_read_only_answers_nothing(world):
    park(world, "Bash", PUSH)
    async with world.panel("approvals", read_only=True) as ui:
        for key in "adweDH":
            await ui.press(key)
            await ui.see("Read-only mode")
            await ui.confirm()
    assert states(world) == ["parked"]


def busy_queue(world):
    for tool, arguments in ("Edit", {"file_path": "src/cart.py"}), ("Bash", "git diff"):
        record(world, tool, arguments, at=world.now - 90, outcome="ok")
    pytest_call = park(world, "Bash", "pytest -x", at=world.now - 200)
    grant(world.store, pytest_call.id, "command", 900, "tester", world.now - 180)
    park(world, "Bash", PUSH, at=world.now - 60)
    edit = {"file_path": "../infra/dns.tf", "old_string": "ttl = 300", "new_string": "ttl = 60"}
    park(world, "Edit", edit, at=world.now - 40, session="s-2")
    park(world, "mcp__crm__delete_customer", {"id": 42}, vendor="mcp", at=world.now - 5, wait=55)


@pytest.mark.parametrize(
    ("keys", "options"),
    [
        pytest.param("", {}, id="queue"),
        pytest.param("ja", {"size": (80, 24), "lang": "zh"}, id="armed-small-zh"),
        pytest.param("d", {"theme": "light"}, id="deny-light"),
        pytest.param("v", {"theme": "high-contrast"}, id="history-high-contrast"),
        pytest.param("?", {}, id="help"),
        pytest.param(":den", {}, id="palette"),
    ],
)
def test_approvals_screen(world, same_screen, keys, options):
    busy_queue(world)
    assert same_screen("approvals", lambda ui: ui.press(*keys), **options)


def test_approvals_empty_screen(same_screen):
    assert same_screen("approvals", size=(80, 24))
