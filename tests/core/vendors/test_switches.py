"""Settings that switch the gate off fail the doctor, and it tells how each vendor's sandbox stands."""

import json
import shutil
import sys

import pytest

from sofagent_tui.core import connect
from sofagent_tui.core.doctor.gate import check_vendor
from tests.support.switches import HARMLESS, SWITCHES, UNTRIED, plant


def switched_off(world, vendor):
    """Codex's own trust, which only the real Codex can give, is left aside."""
    faults = connect.inspect(world.services, vendor).faults
    return [each.file for each in faults if each.level == "fail" and "until you trust" not in each.message]


@pytest.mark.parametrize(("vendor", "file", "content"), [*SWITCHES, *UNTRIED], ids=str)
def test_a_switch_is_a_failure_that_names_its_file(world, vendor, file, content):
    connect.connect(world.services, vendor)
    path = plant(world, file, content)
    assert switched_off(world, vendor) == [str(path)]


@pytest.mark.parametrize(("vendor", "file", "content"), HARMLESS, ids=str)
def test_a_setting_that_leaves_the_hook_on_raises_no_alarm(world, vendor, file, content):
    connect.connect(world.services, vendor)
    plant(world, file, content)
    assert switched_off(world, vendor) == []


def test_a_switch_in_the_shell_or_in_a_file_that_it_names(world, monkeypatch):
    file = plant(world, "~/system.json", {"hooksConfig": {"enabled": False}})
    monkeypatch.setenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH", str(file))
    monkeypatch.setenv("CLAUDE_CODE_SAFE_MODE", "1")
    for vendor in "claude", "gemini":
        connect.connect(world.services, vendor)
        assert not connect.inspect(world.services, vendor).in_force


def test_openclaws_profile_is_sound_once_it_is_connected_too(world, monkeypatch):
    connect.connect(world.services, "openclaw")
    profile = plant(world, "~/.openclaw-work/openclaw.json", {})
    with monkeypatch.context() as patch:
        patch.setenv("OPENCLAW_STATE_DIR", str(profile.parent))
        connect.connect(world.services, "openclaw")
    assert switched_off(world, "openclaw") == []
    included = plant(world, "~/.openclaw-work/more.json", {"plugins": {"deny": ["sofagent-tui"]}})
    plant(world, "~/.openclaw-work/openclaw.json", {"$include": ["more.json"]})
    assert switched_off(world, "openclaw") == [str(included)]


@pytest.mark.parametrize(
    ("vendor", "file", "content", "said"),
    [
        ("claude", ".claude/settings.json", {}, "is off"),
        ("claude", ".claude/settings.json", {"sandbox": {"enabled": True}}, "is on"),
        ("codex", "~/.codex/config.toml", "", "is on"),
        ("codex", "~/.codex/config.toml", 'sandbox_mode = "danger-full-access"', "is off"),
        ("gemini", "~/.gemini/settings.json", {}, "is off"),
        ("gemini", "~/.gemini/settings.json", {"security": {"toolSandboxing": True}}, "is on,"),
        ("openclaw", "~/.openclaw/openclaw.json", {}, "is off"),
        (
            "openclaw",
            "~/.openclaw/openclaw.json",
            {"agents": {"defaults": {"sandbox": {"mode": "all"}}}},
            "is on,",
        ),
        ("cursor", "~/.cursor/hooks.json", {}, "is not known"),
    ],
)
def test_the_doctor_tells_of_the_vendors_sandbox(world, monkeypatch, vendor, file, content, said):
    connect.connect(world.services, vendor)
    plant(world, file, content)
    monkeypatch.setattr(sys, "platform", "darwin")
    assert said in next(iter(check_vendor(vendor, world.services).notes))


def test_claudes_sandbox_needs_its_programs_and_the_nearest_setting_decides(world, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(shutil, "which", lambda name: name == "bwrap")
    plant(world, "~/.claude/settings.json", {"sandbox": {"enabled": True}})
    assert connect.inspect(world.services, "claude").sandbox.lacks == ("socat",)
    world.write(".claude/settings.local.json", json.dumps({"sandbox": {"enabled": False}}))
    assert not connect.inspect(world.services, "claude").sandbox.on


def test_each_of_openclaws_agents_has_its_login_guarded(world):
    login = world.write(world.home / ".openclaw/agents/work/agent/openclaw-agent.sqlite", "")
    notes = world.write(world.home / ".openclaw/agents/work/sessions/a.jsonl", "")
    states = [
        json.loads(world.run("explain", f"cat {file}", "--json").stdout)[0]["state"]
        for file in (login, notes)
    ]
    assert states == ["refused", "parked"]
