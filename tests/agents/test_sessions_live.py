"""State, messages and stops with the real CLIs, each in its own window."""

import contextlib
import os

import psutil

from tests.support.agents import Claude, Codex, Gemini
from tests.support.windows import connected, open_window, send_prompt
from tests.support.world import COMMAND, wait_for

QUESTION = {
    "question": "Before or after tax?",
    "header": "Coupons",
    "options": [{"label": "Before", "description": "net"}, {"label": "After", "description": "gross"}],
}


def held(world, step, name):
    """A step before which the model waits, until `holding` is over."""
    os.mkfifo(world.home / name)
    return (*step, str(world.home / name))


def holding(agent, name):
    def opened():
        with contextlib.suppress(OSError):
            return open(os.open(agent.home / name, os.O_WRONLY | os.O_NONBLOCK), "wb")

    return wait_for(opened, agent.account)


def session_is(world, **expected):
    """The one session, once its JSON has these values."""
    found = []

    def fits():
        found[:] = world.json("sessions")
        return len(found) == 1 and expected.items() <= found[0].items()

    wait_for(fits, lambda: f"{expected} in {found}")
    return found[0]


def hears(agent, words):
    """Waits until the model has been told this, which must have happened once."""
    wait_for(lambda: words in agent.heard, lambda: f"{words} to reach the model:\n{agent.account()}")
    assert agent.heard.count(words) == 1


def test_claude_in_its_window(world):
    claude = connected(Claude(world))
    steps = [
        held(world, claude.shell("ls"), "message"),
        ("AskUserQuestion", {"questions": [{**QUESTION, "multiSelect": False}]}),
        held(world, claude.shell("ls > stopped"), "stop"),
        held(world, claude.shell("pwd"), "escape"),
    ]
    window = open_window(claude, steps, "--permission-mode", "manual")
    with holding(claude, "message"):
        name = session_is(world, state="working", task="go")["id"]
        assert not world.json("sessions", "say", name, "use the staging database")["delivered"]
    hears(claude, "use the staging database")

    window.see("Before or after tax?")
    can = {"say": True, "wake": True, "answer": True, "jump": False}
    session_is(world, state="asking", asks="Before or after tax?", can=can)
    assert world.run("sessions", "answer", name, "2").returncode == 0
    with holding(claude, "stop"):
        assert r"\"Before or after tax?\"=\"After\"" in claude.heard
        assert world.json("sessions", "stop", name)["state"] == "stopped"
    window.see("The operator has stopped this session")
    assert not world.json("sessions", "say", name, "try the other table")["delivered"]
    world.run("sessions", "resume", name)
    with holding(claude, "escape"):
        hears(claude, "try the other table")
        session_is(world, state="working")
        window.press("Escape")
        session_is(world, state="done", ending="interrupted", unseen=False)
    assert not (world.repo / "stopped").exists()

    world.run("sessions", "say", name, "now wrap up")
    session_is(world, state="done", ending="finished", last_message="done", unseen=True)
    hears(claude, "now wrap up")
    send_prompt(window, "/exit")
    assert window.exit_code() == 0
    session_is(world, state="gone")
    wait_for(lambda: not os.listdir(world.own.path("sessions")), "the waiting hook to end")
    assert world.run("verify").returncode == 0


def test_claude_without_a_window_goes_on_for_a_late_message_and_then_exits(world):
    claude = connected(Claude(world))
    claude.start(claude.shell("ls"), held(world, (None, None), "last"))
    with holding(claude, "last"):
        world.run("sessions", "say", session_is(world, state="working")["id"], "one more thing")
    claude.finish()
    # Claude itself says it twice: as the hook's feedback, and in a reminder.
    assert len(claude.requests) == 3 and "one more thing" in claude.heard
    session_is(world, state="gone", task="go", last_message="done")


def test_codex_in_its_window(world):
    codex = connected(Codex(world))
    # The shell stays when Codex quits, and with it the namespace in which its daemon lives.
    staying = world.write(world.home / "stay", f'#!/bin/sh\n{codex.argv[-1]} "$@"\necho quit; exec cat\n')
    staying.chmod(0o755)
    codex.argv[-1] = str(staying)
    steps = [
        held(world, codex.shell("ls"), "message"),
        held(world, codex.shell("ls > stopped"), "stop"),
        held(world, codex.shell("pwd"), "escape"),
    ]
    window = open_window(codex, steps)
    (first,) = psutil.Process(window.pid).children()
    as_user = ["--user", "--preserve-credentials"] if os.getuid() else []
    world.command = ["nsenter", f"--target={first.pid}", *as_user, "--pid", "--mount", "--net", COMMAND]
    with holding(codex, "message"):
        name = session_is(world, state="working", task="go")["id"]
        world.run("sessions", "say", name, "use the staging database")
    with holding(codex, "stop"):
        world.run("sessions", "stop", name)
    with holding(codex, "escape"):
        assert not (world.repo / "stopped").exists()
        hears(codex, "The operator has stopped this session")
        assert world.json("sessions", "resume", name)["state"] == "working"
        window.press("Escape")
        session_is(world, state="done", ending="interrupted")
    hears(codex, "use the staging database")

    assert "cannot be woken" in world.run("sessions", "say", name, "try the other table").stdout
    send_prompt(window, "go on")
    session_is(world, state="done", ending="finished")
    hears(codex, "try the other table")
    assert "Delivered" in world.run("sessions", "say", name, "--", "--now wrap up").stdout
    hears(codex, "--now wrap up")
    session_is(world, state="done", ending="finished", last_message="done", task="go")
    send_prompt(window, "/quit")
    session_is(world, state="gone")
    assert any("--managed-daemon" in each.cmdline() for each in first.children() if each.name() == "codex")
    assert world.store.value("SELECT event FROM sessions") != "end"


def test_gemini_in_its_window(world):
    gemini = connected(Gemini(world))
    steps = [
        held(world, gemini.shell("ls"), "message"),
        ("ask_user", {"questions": [{**QUESTION, "type": "choice"}]}),
        held(world, gemini.shell("ls > stopped"), "stop"),
        held(world, gemini.shell("pwd"), "escape"),
    ]
    window = open_window(gemini, steps)
    with holding(gemini, "message"):
        name = session_is(world, state="working", task="go")["id"]
        world.run("sessions", "say", name, "use the staging database")
    hears(gemini, "use the staging database")

    window.see("Before or after tax?")
    session_is(world, state="asking", asks="Before or after tax?")
    assert "only in the window" in world.run("sessions", "answer", name, "2").stderr
    window.press("Enter")
    with holding(gemini, "stop"):
        session_is(world, state="working")
        world.run("sessions", "stop", name)
    window.see("The operator has stopped this session")
    assert world.json("sessions", "resume", name)["state"] == "done"
    assert "cannot be woken" in world.run("sessions", "say", name, "try the other table").stdout
    send_prompt(window, "go on")
    with holding(gemini, "escape"):
        hears(gemini, "try the other table")
        assert not (world.repo / "stopped").exists()
        window.press("Escape")
        session_is(world, state="done", ending="interrupted")
