"""What the real CLIs do with a call in their own windows is what our record says."""

import os

from tests.support.agents import Claude, Codex, Gemini
from tests.support.calls import wait_parked
from tests.support.windows import DIALOG, connected, in_dialog, open_window, send_prompt, settles
from tests.support.world import wait_for


def test_a_yes_in_claudes_dialog_leaves_the_queue_while_the_command_still_runs(world):
    claude = connected(Claude(world), permissions={"ask": ["Bash(git status)", "Bash(cat:*)"]})
    os.mkfifo(world.repo / "pipe")
    window = open_window(claude, [claude.shell("cat pipe"), claude.shell("git status")])
    record = in_dialog(claude, window)
    window.press("Enter")
    settles(claude, ("approved", "vendor", None))
    late = world.run("deny", record.id)
    assert late.returncode == 3 and "Approved in the agent's own window" in late.stderr

    world.write("pipe", "the end")
    in_dialog(claude, window, "git status")
    window.press("Enter")
    settles(claude, ("approved", "vendor", "ok"), ("approved", "vendor", "ok"))
    assert world.run("verify").returncode == 0


def test_each_way_to_say_no_in_claudes_dialog(world):
    claude = connected(Claude(world), permissions={"ask": ["Bash(git status)"]})
    window = open_window(claude, [claude.shell("git status")] * 3)
    in_dialog(claude, window)
    window.press("Down", "Tab")
    send_prompt(window, "look at the log")
    wait_for(lambda: claude.calls()[0].note, claude.account)
    assert claude.calls()[0].note == "Denied in the agent's own window: look at the log"

    in_dialog(claude, window)
    window.press("Escape")
    settles(claude, *[("denied", "vendor", None)] * 2)
    send_prompt(window, "go on")
    in_dialog(claude, window)
    window.press("2")
    settles(claude, *[("denied", "vendor", None)] * 3)
    assert world.run("verify").returncode == 0


def test_an_approved_call_that_claudes_own_rule_stops_did_not_run(world):
    claude = connected(Claude(world), permissions={"deny": ["Bash(git push:*)"]})
    claude.start(claude.shell("git push origin main"))
    claude.answer("approve")
    claude.finish()
    (push,) = claude.calls()
    assert (push.state, push.outcome) == ("approved", "unsent") and "denied" in push.outcome_detail
    assert world.run("verify").returncode == 0


def test_an_approved_command_that_is_interrupted_in_claude_may_have_run(world):
    claude = connected(Claude(world))
    window = open_window(claude, [claude.shell("touch started; tail -f started")])
    window.see("run it in another terminal to answer")
    who = world.json("approve", wait_parked(world)[0].id)["decided_by"]
    wait_for((world.repo / "started").exists, lambda: window.screen)
    window.press("Escape")
    window.see("Interrupted")
    send_prompt(window, "go on")
    settles(claude, ("approved", who, "interrupted"))


def test_esc_and_no_in_gemini(world):
    gemini = connected(Gemini(world))
    (world.home / ".gemini/policies/sofagent-tui.toml").unlink()
    window = open_window(gemini, [gemini.shell("touch escaped"), gemini.shell("touch no")])
    window.see("run it in another terminal to answer")
    (record,) = wait_parked(world)
    window.press("Escape")
    settles(gemini, ("abandoned", None, None))
    assert world.run("approve", record.id).returncode == 3

    send_prompt(window, "go on")
    who = world.json("approve", wait_parked(world)[0].id)["decided_by"]
    window.see(DIALOG["gemini"])
    window.press("3")
    window.gone(DIALOG["gemini"])
    # Gemini forgets a call that was turned down, so the scripted model makes it again.
    send_prompt(window, "and again")
    world.run("deny", wait_parked(world)[0].id)
    settles(gemini, ("abandoned", None, None), ("approved", who, "unsent"), ("denied", who, None))


def test_an_approved_call_that_geminis_own_rule_stops_did_not_run(world):
    gemini = connected(Gemini(world))
    rule = 'toolName = "run_shell_command"\ncommandPrefix = "touch"\ndecision = "deny"\npriority = 200\n'
    world.write(world.home / ".gemini/policies/mine.toml", f"[[rule]]\n{rule}")
    gemini.start(gemini.shell("touch stopped"))
    gemini.answer("approve")
    gemini.finish()
    assert [(each.state, each.outcome) for each in gemini.calls()] == [("approved", "unsent")]


def test_esc_in_codex(world):
    codex = connected(Codex(world))
    window = open_window(codex, [codex.shell("touch never")])
    window.see("run it in another terminal to answer")
    wait_parked(world)
    window.press("Escape")
    wait_for(lambda: world.json("calls") == [], "an empty queue")
    settles(codex, ("abandoned", None, None))
