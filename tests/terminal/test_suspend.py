"""Ctrl+Z, under a real shell with job control."""

import shlex
import time

from tests.support.calls import park
from tests.support.needs import program
from tests.support.world import wait_for


def test_ctrl_z_suspends_and_fg_brings_the_whole_screen_back(world, terminal):
    park(world, "Bash", "git push", at=time.time())
    shell = terminal(argv=[program("bash"), "--norc"], env={**world.env, "PS1": "shell> "})
    # Under a wrapper, as `uv run` is one: the shell takes over only when the whole job has stopped.
    shell.type(shlex.join(["sh", "-c", f"{world.command[0]} --pane approvals; true"]) + "\n")
    shell.see("│ git push")
    for keys, text, command in (
        ([], "? help", "fg"),
        (["d", "w", "h", "y"], "› why", "bg; sleep 0.3; fg"),
        (["Escape", "", "e"], '"command"', "fg"),
    ):
        for key in keys:
            shell.press(key) if key else shell.gone("Deny this call")
        shell.see(text)
        shell.press("C-z")
        shell.see("Stopped")
        assert shell.tmux("display", "-p", "#{alternate_on}#{mouse_any_flag}#{cursor_flag}") == "001\n"
        shell.type(f"clear; {command}\n")
        shell.see("1 Overview", "╭─ Parked" if not keys else "Esc cancel", text)


def test_with_no_shell_to_return_to_the_panel_carries_on(terminal):
    panel = terminal("--pane", "approvals")
    panel.see("Nothing is parked")
    panel.press("C-z")
    wait_for(lambda: panel.output.count(b"\x1b[?1049h") == 2, "the screen to be taken again")
    panel.press("?")
    panel.see("Everywhere", "Ctrl+Z")
