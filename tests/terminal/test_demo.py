"""The demo, in a real terminal."""

import os
import re
import signal
import sys
from pathlib import Path

import pytest

from sofagent_tui.core.demo import shop
from sofagent_tui.core.demo.dialects import DIALECTS
from tests.support.world import wait_for

CHINESE = re.compile("[\u4e00-\u9fff]")
WITH_A_LATE_POLL = """
import sys, time
from sofagent_tui.core.node.local import LocalNode
from sofagent_tui.tui.cli import main

def write_until_after_the_end(node):
    home, steps_left = node._services.home, 1000
    home.make("late")
    while steps_left:
        home.make("late", str(steps_left))
        steps_left -= bool(closed)
        time.sleep(0.001)

closed = []
LocalNode.be_present, LocalNode.close = write_until_after_the_end, lambda node: closed.append(True)
sys.exit(main())
"""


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


def left_in(folder):
    return os.listdir(folder) + processes_in(folder)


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
    wait_for(lambda: not left_in(tmp_path), lambda: f"the demo to leave nothing: {left_in(tmp_path)}")
    assert everything_in(world.home) == before


class Inside:
    """Runs our commands in the home of a demo that is open."""

    def __init__(self, world, tmp_path):
        [self.home] = tmp_path.iterdir()
        self._world = world
        self._env = {"HOME": str(self.home), "SOFAGENT_TUI_HOME": str(self.home / ".sofagent-tui")}

    def __call__(self, *words, folder="shop"):
        return self._world.json(*words, env=self._env, cwd=self.home / folder)

    def sessions(self, **states):
        """All sessions, and the live ones by branch, once those named are in these states."""

        def settled():
            found = self("sessions", "--all")
            by_branch = {each["branch"]: each for each in found}
            return all(by_branch[b]["state"] == state for b, state in states.items()) and (found, by_branch)

        return wait_for(settled)


def test_a_newcomer_is_guided_through_the_story(demo, world, tmp_path):
    demo.see("DEMO", "balanced", "git push --force", "gh pr create", "An agent has a question")
    inside = Inside(world, tmp_path)
    _all, live = inside.sessions(coupons="asking", cleanup="done", payments="waiting")
    inside("sessions", "answer", live["coupons"]["id"], "2")
    demo.see("Calls wait in Approvals")
    coupon = inside.home / "shop-coupons/src/coupon.py"
    wait_for(lambda: "BEFORE_TAX = False" in coupon.read_text())

    inside("deny", *live["payments"]["parked"])
    # Either call may have parked first, and the selected one stays listed once it is denied.
    demo.press("/", "gh pr", "Enter")
    demo.see("│ gh pr create")
    demo.press("a")
    wait_for(lambda: demo.confirm() or "shop@cleanup broke the tests" in demo.screen, lambda: demo.screen)

    damaged = inside.home / "shop-cleanup/src"
    assert not (damaged / "stock.py").exists() and (damaged / "cart.py").read_text() != shop.CART
    inside("undo", inside("checkpoints", folder="shop-cleanup")[0]["id"], "--yes", folder="shop-cleanup")
    assert [(damaged / name).read_text() for name in ("stock.py", "cart.py")] == [shop.STOCK, shop.CART]

    demo.see("send its agent a message")
    for branch in "coupons", "search":
        inside("sessions", "say", live[branch]["id"], "Mind the rounding")
    _all, live = inside.sessions(coupons="done", search="done")
    assert all("“Mind the rounding”" in live[branch]["last_message"] for branch in ("coupons", "search"))
    assert "left the remote branch" in live["payments"]["last_message"]
    assert "pull request is open" in live["release"]["last_message"]
    demo.press("6")
    demo.see("sofagent-tui setup", "fading")
    assert "a real lesson" not in demo.screen
    demo.press("q")
    assert demo.exit_code() == 0


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_story_is_whole_healthy_and_in_one_language(world, terminal, tmp_path, lang):
    panel = terminal("demo", "--lang", lang, "--pane", "approvals", env={**world.env, "TMPDIR": tmp_path})
    panel.see("git push", "gh pr")
    inside = Inside(world, tmp_path)
    sessions, live = inside.sessions(coupons="asking", cleanup="done", search="working")
    assert all(each["cost"] > 0 for each in sessions)
    assert {each["vendor"] for each in sessions} == set(DIALECTS)
    assert len(live) > 4 and len({each["project"] for each in sessions}) == 1
    calls = inside("calls", "--all")
    assert {each["state"] for each in calls} == {"passed", "parked", "approved", "denied", "refused"}
    assert sorted(each["effects"][-1] for each in calls if each["state"] == "parked") == [
        "destroy",
        "publish",
    ]
    checks = inside("doctor")
    assert len(checks) > 20 and [each for each in checks if each["status"] in ("warn", "fail")] == []

    prose = [text for each in sessions for text in (each["task"], each["last_message"], each["asks"]) if text]
    prose += world.git("log", "--format=%s", cwd=inside.home / "shop").splitlines()
    for file in (inside.home / "shop/.sofagent").rglob("*.md"):
        prose += [line for line in file.read_text().splitlines() if line and "Token" not in line]
    assert len(prose) > 40
    assert [text for text in prose if bool(CHINESE.search(text)) != (lang == "zh")] == []
    panel.press("q")
    assert panel.exit_code() == 0


def test_it_cleans_up_when_its_terminal_goes(demo):
    demo.see("git push --force")
    os.kill(demo.pid, signal.SIGHUP)
    demo.exit_code()


def test_it_cleans_up_after_a_poll_that_outlasts_the_panel(world, terminal, tmp_path):
    demo = terminal(
        argv=[sys.executable, "-c", WITH_A_LATE_POLL, "demo"], env={**world.env, "TMPDIR": tmp_path}
    )
    demo.see("DEMO")
    wait_for(lambda: list(tmp_path.glob("*/.sofagent-tui/late")))
    demo.press("q")
    assert demo.exit_code() == 0, demo.screen
    assert left_in(tmp_path) == []
