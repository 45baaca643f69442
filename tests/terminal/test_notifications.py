"""A new call raises the terminal's desktop notification."""

import re
import time

import pytest

from sofagent_tui.tui.notifying import notification
from tests.support.calls import park
from tests.support.needs import program
from tests.support.world import wait_for

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"


@pytest.mark.parametrize(
    "environment, expected",
    [
        ({"TERM": "xterm-256color"}, "\x1b]9;sofagent-tui: 推送\x1b\\"),
        ({"TERM": "xterm-kitty"}, "\x1b]99;;sofagent-tui: 推送\x1b\\"),
        ({"TERM": "foot"}, "\x1b]777;notify;sofagent-tui;推送\x1b\\"),
        ({"TERM": "linux"}, ""),
    ],
)
def test_each_terminal_gets_one_code_that_it_knows(environment, expected):
    assert notification("推送", "auto", environment) == expected


@pytest.mark.parametrize("style", ["osc9", "osc777", "osc99"])
def test_outside_text_stays_text(style):
    code = notification("a\x07\x1b]52;c;eA==\x9c\x1b\\\n<a href=x>&amp;" + "z" * 9999, style, {})
    body = code.removesuffix("\x1b\\").partition("sofagent-tui")[2][1:]
    assert body.isprintable() and not set(body) & set(";<>&") and len(code) < 250


def new_call(world, panel):
    panel.see("Approvals")
    wait_for(lambda: "agent connected" in panel.screen, lambda: panel.screen)
    park(world, "Bash", f"GH_TOKEN={TOKEN} git push", at=time.time())
    panel.see("●1")


def test_it_passes_through_tmux_with_secrets_masked(world, terminal):
    inner = [program("tmux"), "-u", "-S", world.home / "inner", "-f", "/dev/null"]
    start = [
        "start-server",
        ";",
        "set",
        "-g",
        "allow-passthrough",
        "on",
        ";",
        "set",
        "-g",
        "destroy-unattached",
        "on",
        ";",
        "new-session",
    ]
    panel = terminal(argv=[*inner, *start, *world.command, "--pane", "approvals"])
    new_call(world, panel)
    (text,) = wait_for(lambda: re.findall(r"\x1b]9;(.*?)\x1b\\", panel.output.decode(errors="replace")))
    assert re.fullmatch(r"sofagent-tui: claude waits in shop: Bash GH_TOKEN=\S+ git push", text)
    assert TOKEN not in text


def test_the_setting_turns_it_off(world, terminal):
    world.settings("notifications: off\n")
    panel = terminal("--pane", "approvals")
    new_call(world, panel)
    wait_for(lambda: "●1".encode() in panel.output)
    assert b"\a" in panel.output and b"\x1b]9" not in panel.output
