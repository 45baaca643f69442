"""Under `balanced`, the real Claude Code opens its dialog for a parked call, and the first answer wins."""

import pytest

from sofagent_tui.core.env.home import operator
from tests.support.agents import Claude
from tests.support.calls import park
from tests.support.windows import DIALOG, connected, in_dialog, open_window, settles
from tests.support.world import wait_for

SETTINGS = "profile: balanced\nrules:\n  - {action: park, command: touch}\n"
MODES = "manual", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"
APPROVED, DENIED = ("approved", operator(), "ok"), ("denied", operator(), None)


@pytest.fixture(autouse=True)
def balanced(world):
    world.settings(SETTINGS)


def touches(claude, *names):
    return [claude.shell(f"touch {name}") for name in names]


def made(world):
    return {path.name for path in world.repo.iterdir()} - {".git"}


@pytest.mark.parametrize("mode", MODES)
def test_either_window_answers_in_each_mode(world, mode):
    claude = connected(Claude(world))
    steps = touches(claude, "approved", "denied", "yes", "no")
    window = open_window(claude, steps, "--permission-mode", mode)
    record = in_dialog(claude, window)
    window.see(record.reason, "Answer here, or in sofagent-tui")
    assert claude.calls() == [record] and made(world) == set()
    assert world.run("approve", record.id).returncode == 0

    world.run("deny", in_dialog(claude, window).id, "--reason", "not on a Friday")
    in_dialog(claude, window)
    window.press("Enter")
    in_dialog(claude, window, "touch no")
    window.press("Escape")
    settles(claude, APPROVED, DENIED, ("approved", "vendor", "ok"), ("denied", "vendor", None))
    assert made(world) == {"approved", "yes"} and "not on a Friday" in claude.heard


def test_an_edit_a_waiver_and_a_halt_reach_the_dialog(world):
    claude = connected(Claude(world))
    window = open_window(claude, touches(claude, "sent", "waived", "covered") + [claude.shell("git push")])
    world.run("approve", in_dialog(claude, window).id, "--input", '{"command": "touch edited"}')
    assert world.run("waive", in_dialog(claude, window).id, "--scope", "command").returncode == 0
    in_dialog(claude, window, "git push")
    world.run("halt")
    window.gone(DIALOG["claude"])
    assert [each.state for each in claude.calls()] == ["approved", "waived", "waived", "denied"]
    assert made(world) == {"edited", "waived", "covered"}
    assert world.run("verify").returncode == 0


def test_a_waiver_for_another_call_does_not_answer_claudes_own_question(world):
    claude = connected(Claude(world), permissions={"ask": ["Bash(touch asked)"]})
    window = open_window(claude, touches(claude, "asked"))
    record = in_dialog(claude, window)
    other = park(world, "Bash", "touch other", at=record.asked_at, session="s-2")
    assert world.run("waive", other.id, "--scope", "command").returncode == 0
    assert [call["id"] for call in world.json("calls")] == [record.id]
    window.press("Escape")
    wait_for(lambda: claude.calls()[0].state == "denied", claude.account)
    assert made(world) == set()


def test_expiry_denies_our_question_and_leaves_claudes_own_standing(world):
    claude = connected(Claude(world), "--wait", "1", permissions={"ask": ["Bash(git status)"]})
    window = open_window(claude, [*touches(claude, "expired"), claude.shell("git status")])
    settles(claude, ("expired", None, None), ("passed", "vendor", None))
    window.see("git status", DIALOG["claude"])
    window.press("Enter")
    settles(claude, ("expired", None, None), ("approved", "vendor", "ok"))
    assert made(world) == set()


def test_the_panel_answers_what_only_claude_asks(world):
    world.settings("profile: balanced\nunattended: deny\n")
    claude = connected(Claude(world), permissions={})
    window = open_window(claude, [claude.write("notes.txt", "one")], "--permission-mode", "manual")
    world.run("approve", in_dialog(claude, window, "notes.txt").id)
    settles(claude, APPROVED)
    assert made(world) == {"notes.txt"}


def test_a_headless_run_waits_for_the_panel_even_if_an_interactive_one_started_it(world):
    claude = connected(Claude(world))
    claude.env = {**claude.env, "CLAUDE_CODE_SESSION_ATTENDED": "1", "CLAUDE_CODE_ENTRYPOINT": "cli"}
    claude.start(*touches(claude, "approved"))
    assert not claude.answer("approve").call.prompt
    claude.finish()
    assert made(world) == {"approved"}


def test_a_background_subagent_waits_for_the_panel(world):
    claude = connected(Claude(world))
    # The scripted model goes on from the last id that a request names, so this prompt makes it take step 2.
    task = {"description": "Touch", "prompt": "after scripted1x", "run_in_background": True}
    steps = [("Agent", task), None, *touches(claude, "approved")]
    window = open_window(claude, steps, "--permission-mode", "manual")
    (record,) = wait_for(lambda: [each for each in claude.calls() if each.call.subagent], claude.account)
    assert record.state == "parked" and not record.call.prompt and made(world) == set()
    world.run("approve", record.id)
    wait_for((world.repo / "approved").exists, lambda: window.screen)
