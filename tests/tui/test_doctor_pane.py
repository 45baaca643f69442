"""The Doctor pane and its monitor."""

import subprocess

import pytest

from sofagent_tui.core.doctor import runner, store
from sofagent_tui.tui.monitors.doctor import share_checks
from tests.support.doctor import Healthy, replace
from tests.support.sofagent import Sofagent
from tests.support.think import entry


@pytest.fixture
def healthy(world, monkeypatch):
    monkeypatch.setattr(runner, "_REST", 0)
    monkeypatch.setattr(store, "MOUNTS", str(world.write(world.home / "mounts", "disk / ext4 rw 0 0\n")))
    return Healthy(world, monkeypatch)


def spoil(healthy):
    """With no process id, so that the screen is the same in every run."""
    healthy.node_daemon("stopped", stoppedReason="uncaught-exception", lastError="ENOSPC")
    (healthy.data / "daemon.pid").unlink()
    healthy.hook.chmod(0o644)
    healthy.lock("audit/history.jsonl.lock", 999_999_999)
    replace(healthy.supplier, "[Invoice 7]", "Invoice 7\n  depends-on: [bank]")
    replace(healthy.config, "a18: true", "a18: false")
    healthy.think.write_text(entry("Pin the payment SDK", 200))
    (healthy.world.home / ".gemini").mkdir()


def selected(ui):
    return ui.app.pane.list.selected


async def test_the_badge_follows_a_daemon_that_dies_with_no_key_and_in_any_pane(healthy, world):
    daemon = world.enter_context(subprocess.Popen(["sleep", "600"]))
    world.callback(daemon.kill)
    healthy.node_daemon(pid=daemon.pid)
    async with world.panel("logs") as ui:
        shown = []
        share_checks(ui.app, shown.append)
        assert "Doctor !" not in ui.screen and not any(result.running for result in shown[-1])
        daemon.kill()
        daemon.wait()
        await ui.see("Doctor !1")
        assert [result.id for result in shown[-1] if result.status == "fail"] == ["daemon.node"]
        healthy.node_daemon()
        await ui.gone("Doctor !")


async def test_the_other_faults_show_beside_the_selected_one_and_enter_leads_on(healthy, world):
    healthy.hook.chmod(0o644)
    healthy.think.write_text(entry("Pin the payment SDK", 200))
    async with world.panel("doctor", size=(160, 48)) as ui:
        assert selected(ui).id == "git.hook"
        await ui.see("Also needs attention", "think.md · Stale lessons", "sofagent-tui think retire")
        await ui.press("j", "enter", "enter")
        await ui.see("Lessons · most confident first")


async def test_one_key_shows_a_fix_and_enter_makes_only_that_one(healthy, world):
    healthy.hook.chmod(0o644)
    healthy.history.key.chmod(0o644)
    async with world.panel("doctor") as ui:
        assert selected(ui).id == "git.hook" and "2 failures" in ui.screen
        await ui.press("f")
        await ui.see("Make .git/hooks/commit-msg executable.")
        await ui.press("escape")
        assert healthy.hook.stat().st_mode & 0o777 == 0o644
        await ui.press("f")
        await ui.confirm()
        await ui.see("Made 1 fix.", "Doctor !1")
        assert healthy.hook.stat().st_mode & 0o777 == 0o755 and selected(ui).id == "git.hook"
        await ui.press("f")
        await ui.see("This check has no safe fix.")
        await ui.press("F")
        await ui.confirm()
        await ui.gone("Doctor !")


async def test_read_only_fixes_nothing(healthy, world):
    healthy.hook.chmod(0o644)
    async with world.panel("doctor", read_only=True) as ui:
        assert selected(ui).status == "fail" and "safe fix" not in ui.screen
        await ui.press("F")
        assert not ui.app.dialogs and "Read-only mode" in ui.screen


async def test_reveal_filter_accept_and_going_to_another_pane(healthy, world):
    spoil(healthy)
    async with world.panel("logs") as ui:
        ui.app.go("doctor", reveal="config.accepted")
        await ui.see("awaits your acceptance", "config accept")
        await ui.press("A")
        await ui.confirm()
        await ui.see("no looser than what you accepted")
        await ui.burst(["/", *"payment", "enter"])
        assert [result.id for result in ui.app.pane.list.items] == ["think.stale"]
        await ui.press("o")
        assert ui.app.pane.scopes[0] == "think"


async def test_r_finds_what_no_stamp_shows(healthy, world):
    async with world.panel("doctor") as ui:
        (healthy.bin / "git").unlink()
        await ui.settle()
        assert "cannot run git" not in ui.screen
        await ui.press("r")
        await ui.see("cannot run git")


async def test_the_real_doctor_of_sofagent_is_a_group_that_leaves_the_badge_alone(world):
    real = Sofagent(world).init()
    async with world.panel("doctor") as ui:
        world.settings("sofagent: {audit_command: no-such-program}")
        await ui.press("s")
        await ui.see("no-such-program is not installed")
        world.settings(f"sofagent: {{audit_command: {real.program}}}")
        await ui.settle()
        tabs = ui.screen.split("\n")[0]
        await ui.press("s")
        await ui.see("dist 完整性检查", "known false alarm")
        assert selected(ui).group == "sofagent" and ui.screen.split("\n")[0] == tabs


def test_problems_first(healthy, same_screen):
    spoil(healthy)

    async def steps(ui):
        ui.app.pane.reveal("knowledge.entities")

    assert same_screen("doctor", steps, size=(140, 36))


def test_small_and_in_chinese(healthy, same_screen):
    spoil(healthy)
    assert same_screen("doctor", lambda ui: ui.press("j"), size=(80, 24), lang="zh")


def test_the_fixes_before_they_are_made(healthy, same_screen):
    spoil(healthy)
    assert same_screen("doctor", lambda ui: ui.press("j", "F"))
