"""The panel through `ssh -t`, with OpenSSH's own server and client."""

import os
import signal
import subprocess

import pytest

from tests.support.calls import claude_payload, hook_reply, start_hook, wait_parked
from tests.support.logs import LOG_FILE, append, flood_rate, numbered, stamped
from tests.support.ssh import Server, is_running
from tests.support.world import wait_for

COMMAND = "git push origin 中文"


@pytest.fixture
def server(world, tmp_path, request):
    with Server(world, tmp_path, *getattr(request, "param", ())) as server:
        yield server


@pytest.fixture
def hook(world):
    process = start_hook(world, claude_payload(world, "Bash", COMMAND))
    wait_parked(world)
    return process


def approve(panel, hook):
    panel.see(f"│ {COMMAND}")
    panel.press("a")
    panel.see("Press Enter to approve")
    panel.confirm()
    assert hook_reply(hook)["hookSpecificOutput"]["permissionDecision"] == "allow"


def assert_it_ends_undecided(world, pid, hook):
    wait_for(lambda: not is_running(pid), "the panel to end")
    assert hook.poll() is None
    assert [row["state"] for row in world.store.rows("SELECT state FROM calls")] == ["parked"]


def test_a_cut_in_mid_dialog_decides_nothing_and_the_call_is_approved_on_return(
    world, terminal, server, hook
):
    for key, question in ("a", "Press Enter to approve"), ("d", "Deny"):
        panel = terminal(argv=server.client("--pane", "approvals"))
        panel.see(COMMAND)
        panel.press(key)
        panel.see(question)
        assert is_running(server.panel_pid)
        os.kill(panel.pid, signal.SIGKILL)
        assert_it_ends_undecided(world, server.panel_pid, hook)
    panel = terminal(argv=server.client("--pane", "approvals"))
    approve(panel, hook)
    panel.press("q")
    assert panel.exit_code() == 0


@pytest.mark.parametrize("server", [("ClientAliveInterval 1", "ClientAliveCountMax 3")], indirect=True)
def test_a_link_that_goes_silent_ends_the_panel_when_the_server_gives_up(world, terminal, server, hook):
    # tmux would wake a child of its own that stops, so the client runs under a shell.
    script = f'sh -c \'echo $$ > {world.home}/client; exec "$@"\' sh "$@"; true'
    panel = terminal(argv=["sh", "-c", script, "sh", *server.client("--pane", "approvals")])
    panel.see(f"│ {COMMAND}")
    panel.press("a")
    panel.see("Press Enter to approve")
    client = int((world.home / "client").read_text())
    os.kill(client, signal.SIGSTOP)
    try:
        assert_it_ends_undecided(world, server.panel_pid, hook)
    finally:
        os.kill(client, signal.SIGKILL)
    assert "Timeout, client not responding" in server.log


def test_a_flood_sends_at_most_100_kb_a_second_and_a_call_is_answered_in_it(world, terminal, server, hook):
    """A slower machine only sends less."""
    log = world.write(LOG_FILE, numbered(0, 100))
    panel = terminal(argv=server.client("--pane", "logs"), size=(240, 60))
    panel.see("line 000099")
    assert 0 < flood_rate(panel, log, 3) <= 100_000
    append(log, stamped("the last word"))
    panel.see("the last word")
    lines = world.write(world.home / "lines", numbered(100, 600))
    flood = subprocess.Popen(["sh", "-c", 'while cat "$0" >> "$1"; do sleep 0.02; done', lines, log])
    world.callback(flood.wait)
    world.callback(flood.kill)
    panel.see("line 000599")
    panel.press("2")
    approve(panel, hook)
    assert flood.poll() is None


def test_copying_reaches_the_local_clipboard_and_saving_makes_a_file(world, terminal, server, hook):
    """Log row 8 of the field reports. There is no DISPLAY, and tmux stands for the local terminal."""
    panel = terminal(argv=server.client("--pane", "approvals"))
    panel.tmux("set", "-g", "set-clipboard", "on")
    panel.see(COMMAND)
    panel.press("y")
    panel.see("Sent to terminal", "Y saves a file")
    copied = wait_for(lambda: panel.tmux("show-buffer"), "the clipboard")
    assert COMMAND in copied
    panel.press("Y")
    panel.see("Save to a file")
    panel.press("C-u")
    panel.type("~/副本.txt")
    panel.confirm()
    panel.see("Saved to")
    saved = world.home / "副本.txt"
    assert COMMAND in saved.read_text() and saved.stat().st_mode & 0o777 == 0o600


def test_without_a_terminal_it_points_to_commands_that_work(world, server, hook):
    def run(*words):
        argv = server.client(*words, terminal=False)
        return subprocess.run(argv, env=world.env, stdin=subprocess.DEVNULL, capture_output=True, text=True)

    done = run()
    assert (done.returncode, done.stdout) == (3, "")
    assert "ssh -t" in done.stderr and "calls, approve" in done.stderr
    assert COMMAND in run("calls").stdout
    assert run("approve", wait_parked(world)[0].id).returncode == 0
    assert hook_reply(hook)["hookSpecificOutput"]["permissionDecision"] == "allow"
