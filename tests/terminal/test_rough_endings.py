"""However the panel ends, the terminal is as it was, no work is cut short and no data is printed."""

import contextlib
import fcntl
import io
import os
import select
import signal
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path

import pytest

from sofagent_tui.tui.tty.outlet import BEHIND_SECONDS
from tests.support.calls import park, wait_parked
from tests.support.ssh import is_running
from tests.support.world import PATIENCE, wait_for

PRIVATE = "private-words"
# The real panel, with the help key given other work.
ALTERED = """
import asyncio, os, sys, threading, time
from sofagent_tui.tui import shell_actions
from sofagent_tui.tui.cli import main
from sofagent_tui.widgets.view import View

def faulty(*arguments):
    held = "private-words"
    raise ValueError(held)

def slow():
    while not os.path.exists("go"):
        time.sleep(0.02)
    open("written", "w").close()
    open("no/such/folder", "w")

def do_help(self):
    {}

shell_actions.do_help = do_help
sys.exit(main(["--pane", "approvals"]))
"""


def altered(world, step):
    return [sys.executable, world.write(world.home / "altered.py", ALTERED.format(step))]


def watched(terminal, argv, redirect="", **options):
    """Runs `argv` under a shell that outlives it, and says whether the line settings came back."""
    run = f'sh -c \'echo $$ > ../pid; exec "$@"\' sh "$@" {redirect}; code=$?'
    script = f'was=$(stty -g); {run}; [ "$was" = "$(stty -g)" ] && echo "restored $code."; read x'
    return terminal(argv=["sh", "-c", script, "sh", *argv], **options)


def pid_of(world):
    return int((world.home / "pid").read_text())


def assert_restored(panel, code):
    panel.see(f"restored {code}.")
    assert (
        panel.tmux("display", "-p", "#{alternate_on}#{mouse_any_flag}#{cursor_flag}#{wrap_flag}") == "0011\n"
    )


class Pty(contextlib.ExitStack):
    """A terminal that is read only when the test chooses, and that sends no SIGHUP when it goes."""

    def __init__(self, world, *words):
        super().__init__()
        master, self.line = os.openpty()
        self.master = self.enter_context(io.FileIO(master, "r+"))
        self.callback(os.close, self.line)
        fcntl.ioctl(self.line, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
        self.settings = termios.tcgetattr(self.line)
        options = {"stdin": self.line, "stdout": self.line, "stderr": self.line, "start_new_session": True}
        self.process = world.start(*words, env={"TERM": "xterm-256color"}, **options)

    def see(self, *texts):
        seen = bytearray()

        def arrived():
            while select.select([self.master], [], [], 0)[0]:
                seen.extend(self.master.read(65_536))
            return all(text.encode() in seen for text in texts)

        wait_for(arrived, f"{texts}")


@pytest.fixture
def armed(world):
    park(world, "Bash", "git push", at=time.time())
    with Pty(world, "--pane", "approvals") as pty:
        pty.see("Effects")
        pty.master.write(b"a")
        pty.see("Press Enter to approve")
        yield pty


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGTERM, signal.SIGINT], ids=lambda n: n.name)
def test_a_signal_in_mid_dialog_restores_the_terminal(world, terminal, number):
    park(world, "Bash", "git push", at=time.time())
    panel = watched(terminal, [*world.command, "--pane", "approvals"])
    panel.see("git push")
    panel.press("d")
    panel.see("Deny")
    # The kernel sends SIGCONT with a hang-up.
    for each in signal.SIGCONT, number:
        os.kill(pid_of(world), each)
    assert_restored(panel, 128 + number)
    assert panel.screen.strip() == f"restored {128 + number}."
    assert len(wait_parked(world)) == 1


def test_it_is_drawn_again_after_a_stop_and_with_stderr_in_a_file(world, terminal):
    panel = watched(terminal, [*world.command, "--pane", "approvals"], "2> ../errors")
    panel.see("Approvals", "? help")
    os.kill(pid_of(world), signal.SIGTSTP)
    panel.gone("Approvals")
    wait_for(lambda: ") T " in Path(f"/proc/{pid_of(world)}/stat").read_text(), "the stop")
    os.kill(pid_of(world), signal.SIGCONT)
    panel.see("Approvals", "? help")
    panel.press("q")
    assert_restored(panel, 0)
    assert (world.home / "errors").read_text() == ""


def test_a_terminal_that_goes_without_a_signal_ends_it(world, armed):
    armed.master.close()
    assert armed.process.wait(PATIENCE) == 129
    assert len(wait_parked(world)) == 1


def test_a_stalled_terminal_does_not_keep_it_from_ending(armed):
    termios.tcflow(armed.line, termios.TCOOFF)
    armed.master.write(b"1234567" * 10)
    armed.process.terminate()
    assert armed.process.wait(PATIENCE) == 143
    assert termios.tcgetattr(armed.line) == armed.settings


def test_nothing_is_confirmed_during_a_stall_and_the_whole_screen_follows_it(world, armed):
    termios.tcflow(armed.line, termios.TCOOFF)
    # Blind, the operator arms again and confirms, with time to spare for the quiet moment.
    for keys in b"j", b"a", b"\r", b"a", b"\r":
        armed.master.write(keys)
        time.sleep(BEHIND_SECONDS + 0.2 if keys == b"j" else 0.5)
    park(world, "Bash", "make deploy", at=time.time())
    termios.tcflow(armed.line, termios.TCOON)
    armed.see("The screen was behind", "make deploy", "Overview", "help")
    assert len(wait_parked(world, 2)) == 2


@pytest.mark.parametrize(
    "step",
    [
        pytest.param("faulty()", id="handler"),
        pytest.param("threading.Thread(target=faulty).start()", id="thread"),
        pytest.param("self.work(int, faulty)", id="after-a-job"),
        pytest.param("asyncio.get_running_loop().call_soon(faulty)", id="callback"),
        pytest.param("View.render_line = faulty; self.go('logs')", id="drawing"),
    ],
)
def test_a_crash_restores_the_terminal_and_says_only_where(world, terminal, step):
    park(world, "Bash", "git push secret-branch", at=time.time())
    panel = watched(terminal, altered(world, step))
    panel.see("secret-branch")
    panel.press("?")
    assert_restored(panel, 3)
    assert "crashed with ValueError" in panel.screen and "altered.py:9 faulty" in panel.screen
    assert PRIVATE.encode() not in panel.output
    assert "secret-branch" not in panel.screen and str(world.home) not in panel.screen


def test_it_says_that_it_waits_for_a_job_and_how_the_job_failed(world, terminal):
    panel = watched(terminal, altered(world, "self.work(slow)"))
    panel.see("? help")
    panel.press("?", "q")
    panel.see("waiting for work in progress")
    os.kill(pid_of(world), signal.SIGHUP)
    world.write("go", "")
    assert_restored(panel, 129)
    assert (world.repo / "written").exists() and "no/such/folder: No such file" in panel.screen


def test_an_editor_keeps_ctrl_c_and_goes_with_the_terminal(world, terminal):
    park(world, "Bash", "git push", at=time.time())
    editor = "echo $$ > ../pid; trap 'echo caught' INT; echo editing; while :; do sleep 0.1; done; :"
    panel = terminal("--pane", "approvals", env={**world.env, "EDITOR": editor})
    panel.see("git push")
    panel.press("e")
    panel.see("$EDITOR")
    panel.press("C-o")
    panel.see("editing")
    panel.press("C-c")
    panel.see("caught")
    assert is_running(panel.pid) and is_running(pid_of(world))
    panel.tmux("kill-server")
    try:
        wait_for(lambda: not is_running(panel.pid) and not is_running(pid_of(world)), "both to end")
    finally:
        subprocess.run(["kill", "-KILL", "--", f"-{panel.pid}"], capture_output=True)
    assert len(wait_parked(world)) == 1
