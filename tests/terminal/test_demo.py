"""The demo, in a real terminal."""

import os
import signal
from pathlib import Path

import pytest

from tests.support.world import wait_for


def everything_in(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def processes_in(folder):
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        try:
            found += [link] * os.readlink(link).startswith(str(folder))
        except OSError:
            continue
    return found


@pytest.fixture
def demo(world, terminal, tmp_path):
    """It is offered a real home, data folder and webhook, and must use none of them."""
    world.settings("unattended: deny\n")
    data = world.write(
        ".sofagent/think.md", "\n## 2026-12-01 10:00 任务: x\n\n- #教训: a real lesson\n"
    ).parent
    env = {
        **world.env,
        "TMPDIR": str(tmp_path),
        "SOFAGENT_DATA": str(data),
        "GIT_DIR": str(world.repo / ".git"),
    }
    before = everything_in(world.home)
    yield terminal("demo", "--pane", "approvals", env=env, size=(140, 40))
    wait_for(lambda: not os.listdir(tmp_path) and not processes_in(tmp_path), "the demo to leave nothing")
    assert everything_in(world.home) == before


def test_the_agents_wait_for_keys_and_go_on(demo):
    demo.see("DEMO", "pytest -x", "../infra/dns.tf", "delete_customer")
    demo.press("/")
    demo.type("claude")
    demo.press("Enter")
    for command in "pytest -x", "pytest tests/test_cart.py", "git commit -am":
        demo.see(f"│ {command}")
        demo.press("a")
        demo.confirm()
    demo.see("│ git push origin main")
    demo.press("4")
    demo.see("Raise the cart's discount to 1", "Take payments by card", "A2", "chain intact")
    demo.press("6")
    demo.see("stale", "fading")
    assert "a real lesson" not in demo.screen
    demo.press("7")
    demo.see("finance/accounts-payable")
    demo.press("q")
    assert demo.exit_code() == 0


def test_it_cleans_up_when_its_terminal_goes(demo):
    demo.see("pytest -x")
    os.kill(demo.pid, signal.SIGHUP)
    demo.exit_code()
