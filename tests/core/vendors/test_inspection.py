"""Each fault is planted in a healthy connection, and exactly that fault is found."""

import json
import os

import pytest

from sofagent_tui.core import connect
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.gate import halt
from tests.support.world import COMMAND, NOW


def connected(world, vendor):
    return connect.connect(world.services, vendor).edits[-1].path


def faults(world, vendor):
    """Only the real Codex can trust a hook, so the tests that run it cover that."""
    found = connect.inspect(world.services, vendor).faults
    return sorted({(fault.kind, fault.level) for fault in found if fault.kind != "untrusted"})


@pytest.mark.parametrize("vendor", connect.VENDORS)
def test_a_healthy_connection_answers_a_probe_that_leaves_no_trace_even_while_halted(world, vendor):
    assert not connect.inspect(world.services, vendor).connected and faults(world, vendor) == []
    connected(world, vendor)
    halt.halt(world.store, "operator", NOW)
    inspection = connect.inspect(world.services, vendor)
    assert faults(world, vendor) == [] and inspection.gaps
    assert inspection.in_force == (vendor != "codex")
    connect.probe(world.services, inspection)
    assert [world.store.value(f"SELECT COUNT(*) FROM {table}") for table in ("calls", "sessions")] == [0, 0]


@pytest.mark.parametrize(
    ("vendor", "old", "new", "kind", "level"),
    [
        *((vendor, COMMAND, "/moved/sofagent-tui", "command", "fail") for vendor in connect.VENDORS),
        *((vendor, ".sofagent-tui --", "other --", "store", "warn") for vendor in ("claude", "openclaw")),
        ("claude", '"block"', '"continue"', "fail-closed", "fail"),
        ("claude", '"timeout": 600', '"timeout": 600, "async": true', "fail-closed", "fail"),
        ("claude", '"timeout": 600', '"timeout": 545', "timeout", "fail"),
        ("claude", '"timeout": 600', '"timeout": "600"', "timeout", "fail"),
        ("claude", '"type": "command",', "", "events", "fail"),
        ("claude", '"*"', '"Bash"', "events", "fail"),
        ("claude", '"PreToolUse"', '"PreCompact"', "events", "fail"),
        ("claude", '"Stop"', '"PreCompact"', "events", "warn"),
        ("codex", '"block"', '"continue"', "fail-closed", "fail"),
        ("gemini", "exit 2", "true", "fail-closed", "fail"),
        ("gemini", "2073600000", "600", "timeout", "fail"),
        ("gemini", "2073600000", "600000", "timeout", "warn"),  # As the first release wrote it.
        ("gemini", "2073600000", str(2**31), "timeout", "fail"),
        ("gemini", '"timeout": 2073600000', '"description": ""', "timeout", "fail"),
        ("cursor", "true", "false", "fail-closed", "fail"),
        ("openclaw", '"enabled": true', '"enabled": false', "disabled", "fail"),
        ("openclaw", '"entries"', '"allow": ["other"], "entries"', "disabled", "fail"),
        ("openclaw", '"hooks": {', '"hooks": {"timeoutMs": 15000,', "timeout", "warn"),
        ("openclaw", "allowConversationAccess", "other", "events", "warn"),
    ],
)
def test_a_fault_that_connecting_again_mends(world, vendor, old, new, kind, level):
    file = connected(world, vendor)
    file.write_text(file.read_text().replace(old, new, 1))
    assert faults(world, vendor) == [(kind, level)]
    connect.connect(world.services, vendor)
    assert faults(world, vendor) == []


def test_a_plugin_that_is_gone_or_changed(world):
    plugin = connected(world, "openclaw").parent / "extensions/sofagent-tui/index.js"
    plugin.write_text("")
    assert faults(world, "openclaw") == [("command", "warn")]
    plugin.unlink()
    assert faults(world, "openclaw") == [("command", "fail")]


@pytest.mark.parametrize(
    ("vendor", "where", "content"),
    [
        ("claude", "~", {"disableAllHooks": True}),
        ("claude", ".claude/settings.local.json", '{"disableAllHooks": true}'),
        ("codex", "../.codex/config.toml", "[features]\nhooks = false"),
        ("codex", ".codex/config.toml", "features.codex_hooks = false"),
        (
            "codex",
            "../.codex/config.toml",
            '[hooks.state."HOME/.codex/hooks.json:pre_tool_use:0:0"]\nenabled = false',
        ),
        ("gemini", "~", {"hooksConfig": {"enabled": False}}),
        ("gemini", ".gemini/settings.json", '{"hooksConfig": {"disabled": ["sofagent-tui"]}} // ours'),
        ("openclaw", "plugins", {"enabled": False}),
        ("openclaw", "plugins", {"deny": ["sofagent-tui"]}),
    ],
)
def test_a_hook_that_was_switched_off_is_told_and_never_switched_on_for_the_user(
    world, vendor, where, content
):
    file = connected(world, vendor)
    if isinstance(content, dict):
        settings = json.loads(file.read_text())
        settings.get(where, settings).update(content)
        file.write_text(json.dumps(settings))
    else:
        file = world.write(where, content.replace("HOME", str(world.home)))
    done = connect.connect(world.services, vendor)
    assert done.edits == [] and " off" in " ".join(done.notes)
    assert faults(world, vendor) == [("disabled", "fail")]
    (fault,) = (each for each in connect.inspect(world.services, vendor).faults if each.kind == "disabled")
    assert os.path.samefile(fault.file, file)


@pytest.mark.parametrize(
    ("vendor", "file", "change", "level"),
    [
        ("claude", "../.claude/settings.json", "// mine\n{}", "fail"),
        ("claude", "../.claude/settings.json", "{}}}", "fail"),
        ("claude", ".claude/settings.json", "{{", "warn"),
        ("codex", "../.codex/config.toml", "model =", "fail"),
    ],
)
def test_settings_that_cannot_be_read(world, vendor, file, change, level):
    text = connected(world, vendor).read_text()
    world.write(file, change.format(text))
    assert faults(world, vendor) == [("settings", level)]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda command: command.replace(COMMAND, "/moved/sofagent-tui"), "exit 2.*/moved/sofagent-tui"),
        (lambda command: f"echo Welcome; {command}", "Welcome"),
        (lambda command: "true", "no reply"),
        (
            lambda command: command.replace("--store ", "--store /dev/null"),
            r"\): /dev/null/.*Not a directory$",
        ),
    ],
    ids=["missing", "stray line", "silent", "no store"],
)
def test_a_probe_fails_with_the_cause(world, change, said):
    connected(world, "claude")
    inspection = connect.inspect(world.services, "claude")
    with pytest.raises(UserError, match=said):
        connect.probe(world.services, inspection._replace(command=change(inspection.command)))


def test_a_probe_notices_a_broken_store_and_never_makes_one(world):
    connected(world, "claude")
    inspection = connect.inspect(world.services, "claude")
    connect.probe(world.services, inspection)
    assert os.listdir(world.own.folder) == ["connections"]
    world.write(world.store.path, "not a database, " * 20)
    with pytest.raises(UserError, match="the store cannot be used"):
        connect.probe(world.services, inspection)


def test_gemini_is_told_of_the_policy_rule_until_it_has_one(world):
    note = connect.connect(world.services, "gemini").notes[0]
    gaps = connect.inspect(world.services, "gemini").gaps
    world.write(world.home / ".gemini/policies/mine.toml", note.partition("\n\n")[2])
    assert connect.connect(world.services, "gemini").notes == []
    assert len(connect.inspect(world.services, "gemini").gaps) == len(gaps) - 1


def test_an_agent_is_installed_if_its_program_or_its_folder_is_there(world, monkeypatch):
    monkeypatch.setenv("PATH", str(world.repo))
    assert connect.installed(world.places) == []
    world.write("cursor-agent", "").chmod(0o755)
    (world.home / ".codex").mkdir()
    assert connect.installed(world.places) == ["codex", "cursor"]
