"""Qwen Code's settings: our hook in them, what switches it off, and the import of its rules."""

import json

import pytest

from sofagent_tui.core import connect
from sofagent_tui.core.policy import importing, judge, load_policy
from sofagent_tui.core.vendors.table import effects_of
from tests.support.calls import make_call
from tests.support.switches import plant

OWN, LOCAL = "~/.qwen/settings.json", ".qwen/settings.json"
TOOL_SANDBOX = {"tools": {"executionSandbox": {"filesystem": "workspace-write", "network": "closed"}}}
SWITCHES = [
    (OWN, {"disableAllHooks": True}),
    (LOCAL, {"disableAllHooks": "false"}),
    (LOCAL, {"env": {"QWEN_CODE_SAFE_MODE": "1"}}),
    (LOCAL, {"env": {"LD_TRACE_LOADED_OBJECTS": "1"}}),
    ("~/system/settings.json", {"disableAllHooks": True}),
    ("~/system/system-defaults.json", {"disableAllHooks": True}),
    (".qwen/.env", "QWEN_CODE_SIMPLE=yes"),
    ("~/.env", "export QWEN_CODE_SAFE_MODE='true'"),
    ("~/.qwen/.env", "QWEN_SANDBOX=docker"),
    (LOCAL, {"tools": {"sandbox": "podman"}}),
    (OWN, TOOL_SANDBOX),
    (OWN, {"ui": {"enableSpeculation": True}}),
]
HARMLESS = [
    (LOCAL, {"disableAllHooks": False, "hooks": {"PreToolUse": []}}),
    (LOCAL, TOOL_SANDBOX),
    (
        ".env",
        "QWEN_SANDBOX=docker\nQWEN_CODE_SAFE_MODE=0\nSHELLOPTS=noexec\nLD_PRELOAD=x",
    ),
    ("~/.qwen/trustedFolders.json", {"HOME": "DO_NOT_TRUST"}),
]


@pytest.fixture(autouse=True)
def system_settings(world, monkeypatch):
    monkeypatch.setenv("QWEN_CODE_SYSTEM_SETTINGS_PATH", str(world.home / "system/settings.json"))


def faults(world):
    return connect.inspect(world.services, "qwen").faults


@pytest.mark.parametrize("case", [*SWITCHES, *HARMLESS], ids=str)
def test_the_doctor_fails_on_a_switch_and_names_its_file(world, case):
    connect.connect(world.services, "qwen")
    path = plant(world, *case)
    expected = [("fail", str(path))] if case in SWITCHES else []
    assert [(each.level, each.file) for each in faults(world)] == expected


def test_only_the_users_own_dotenv_moves_its_folder(world):
    connect.connect(world.services, "qwen")
    files = [world.write(name, "QWEN_HOME=~/other") for name in (".env", "../.env")]
    assert [(each.level, each.file) for each in faults(world)] == [("fail", str(files[1].resolve()))]


def test_a_switch_in_the_shell(world, monkeypatch):
    connect.connect(world.services, "qwen")
    monkeypatch.setenv("QWEN_CODE_SIMPLE", "1")
    assert not connect.inspect(world.services, "qwen").in_force


@pytest.mark.parametrize("wait", [0, 540, 940, 5000, 7 * 86400])
def test_the_limit_is_out_of_reach_for_every_wait(world, wait):
    connect.connect(world.services, "qwen", wait=wait)
    hooks = json.loads((world.home / ".qwen/settings.json").read_text())["hooks"]
    limits = {event: groups[0]["hooks"][0]["timeout"] for event, groups in hooks.items()}
    assert limits.pop("PreToolUse") == 24 * 86400 * 1000 < 2**31
    assert set(limits.values()) == {30} and faults(world) == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("2073600000", "999", ("timeout", "warn")),
        ("2073600000", "1000", ("timeout", "fail")),
        ("2073600000", "600000", ("timeout", "warn")),
        ('"timeout": 2073600000', '"name": "gate"', ("timeout", "fail")),
        ('"SHLVL"', '"OTHER"', ("fail-closed", "fail")),
        ("exit 2", "exit 1", ("fail-closed", "fail")),
    ],
)
def test_a_changed_hook_is_a_fault_that_connecting_mends(world, old, new, expected):
    connect.connect(world.services, "qwen")
    file = world.home / ".qwen/settings.json"
    file.write_text(file.read_text().replace(old, new))
    assert [(each.kind, each.level) for each in faults(world)] == [expected]
    connect.connect(world.services, "qwen")
    assert faults(world) == []


def imported(world, file=OWN, **lists):
    """Imports these permissions, and returns the ones that were left out."""
    plant(world, file, {"permissions": lists})
    found = importing.proposals(world.services, "qwen")
    importing.save(world.services, found)
    return {offer.original for offer, status in found if status == "skipped"}


def state(world, tool, arguments):
    call = make_call(world, tool, arguments, vendor="qwen")
    return judge(call, effects_of(call), load_policy(world.store), world.store, world.now).state


def test_its_rules_on_commands_and_tools(world):
    allow = ["Bash(npm test)", "ShellTool(git *)", "bash(make)", "Bash(docker * ps)", "mcp__docs"]
    deny = ["run_shell_command(git push --force:*)", "WebFetch(evil.example)", "CronCreate"]
    assert imported(world, allow=allow, ask=["Shell(git push)"], deny=deny) == {
        "bash(make)",
        "Bash(docker * ps)",
    }
    lines = {"npm test -- -u": "passed", "git commit -m x": "passed", "make": "parked", "git push": "parked"}
    lines["git push --force origin"] = "refused"
    for tool in "run_shell_command", "monitor":
        assert {line: state(world, tool, line) for line in lines} == lines
    assert state(world, "mcp__docs__update", {}) == "passed"
    assert state(world, "cron_create", {}) == "refused"
    assert state(world, "web_fetch", {"url": "https://www.evil.example/"}) == "refused"


def test_its_rules_on_files_pass_no_more_than_its_globs(world):
    allow = [f"Edit(/{world.home}/notes/**)", "Edit(~/drafts)", "Edit(~/shared/*)", "Edit(~/{a,b}/**)"]
    assert imported(world, allow=allow, deny=["Read(./private/**)", "Write(/dist/**)"]) == set(allow[1:])
    paths = {
        "../notes/a/b": "passed",
        "../drafts/a": "parked",
        "../shared/a/b": "parked",
        "dist/a": "refused",
    }
    assert {path: state(world, "write_file", {"file_path": path}) for path in paths} == paths
    assert state(world, "read_file", {"file_path": "api/private/a"}) == "refused"
    assert state(world, "run_shell_command", "cat private/a") == "parked"


@pytest.mark.parametrize(("level", "expected"), [("TRUST_FOLDER", "passed"), ("DO_NOT_TRUST", "parked")])
def test_a_project_that_it_does_not_trust_passes_nothing(world, level, expected):
    plant(world, OWN, {"security": {"folderTrust": {"enabled": True}}})
    plant(world, "~/.qwen/trustedFolders.json", {"HOME": "TRUST_FOLDER", "HOME/shop": level})
    imported(world, LOCAL, allow=["Bash(make)"], deny=["Bash(git push)"])
    assert [state(world, "run_shell_command", line) for line in ("make", "git push")] == [expected, "refused"]
