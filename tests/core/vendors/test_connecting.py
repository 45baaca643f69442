"""`connect` and `disconnect`: other settings are kept, and all is undone exactly."""

import codecs
import json
import os
import subprocess
from pathlib import Path

import pytest

from sofagent_tui.core import connect
from sofagent_tui.core.base.problems import EXPECTED, UserError, cause
from sofagent_tui.core.connect import edits
from tests.support.calls import claude_payload
from tests.support.world import COMMAND

FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "cursor": ".cursor/hooks.json",
    "openclaw": ".openclaw/openclaw.json",
}
THEIRS = {"matcher": "Bash", "hooks": [{"type": "command", "command": "my-guard hook claude"}]}
USUAL = json.dumps(
    {"description": "我的", "hooks": {"PreToolUse": [THEIRS], "Stop": []}}, indent=4, ensure_ascii=False
)
every_vendor = pytest.mark.parametrize("vendor", FILES)


def tree(world):
    """All in the home folder but our own."""
    paths = [path for path in world.home.rglob("*") if ".sofagent-tui" not in path.parts]
    return {path: (path.lstat().st_mode, path.is_file() and path.read_bytes()) for path in paths}


@every_vendor
@pytest.mark.parametrize(
    "content",
    [
        None,
        "",
        "\n",
        "{}",
        "{ }\n",
        '{"hooks":null}',
        '{"hooks": {}}',
        USUAL,
        USUAL.replace("\n", "\r\n") + "\r\n",
    ],
    ids=["absent", "empty", "blank", "bare", "spaced", "null", "no hooks", "usual", "crlf"],
)
def test_connecting_is_repeatable_and_undone_byte_for_byte(world, vendor, content):
    file = world.home / FILES[vendor]
    if content is not None:
        world.write(file, content).chmod(0o640)
    before = tree(world)
    assert connect.connect(world.services, vendor).edits
    assert connect.connected(world.places) == [vendor]
    once, text = tree(world), file.read_bytes().decode()
    assert json.loads(text)
    if content and "我的" in content:
        assert json.loads(text)["hooks"]["PreToolUse"][0] == THEIRS and "我的" in text
        assert text.count("\r\n") == text.count("\n") * ("\r" in content)

    assert connect.connect(world.services, vendor).edits == []
    assert tree(world) == once
    connect.connect(world.services, vendor, brief=False, wait=30)
    connect.disconnect(world.services, vendor)
    assert tree(world) == before
    assert os.listdir(world.own.folder) == []
    assert connect.disconnect(world.services, vendor).edits == []
    assert tree(world) == before


@pytest.mark.parametrize(
    ("vendor", "content"),
    [
        ("claude", codecs.BOM_UTF8 + USUAL.encode()),
        ("claude", USUAL.encode("utf-16")),
        ("claude", USUAL.encode("gb18030")),
        ("gemini", b'// top\n{\n  /* a */ "ui": {"theme": "dark"} // mine\n}\n'),
        ("openclaw", b"{\n  plugins: { allow: ['one',], entries: {}, }, // mine\n}"),
    ],
    ids=["bom", "utf-16", "gb18030", "comments", "json5"],
)
def test_what_a_vendor_can_read_is_kept_as_it_is(world, vendor, content):
    file = world.write(world.home / FILES[vendor], content)
    connect.connect(world.services, vendor)
    assert connect.inspect(world.services, vendor).in_force
    assert file.read_bytes()[:3] == content[:3]
    connect.disconnect(world.services, vendor)
    assert file.read_bytes() == content


@pytest.mark.parametrize(
    ("vendor", "content", "expected"),
    [
        ("claude", b'{\n"a": 1\n"b": 2}', "settings.json:3: not valid JSON"),
        ("claude", b"[]", "not a JSON object"),
        ("claude", b'{\n"hooks": []}', "settings.json:2: 'hooks' must be an object"),
        ("claude", b'{"hooks": {"Stop": {}}}', "'hooks.Stop' must be a list"),
        (
            "claude",
            b"{\n// mine\n}",
            "settings.json:2: Claude Code cannot read this file: remove the comments",
        ),
        ("claude", b'{"a": 1,}', "remove the comma"),
        ("claude", b"\xff\xfe{\x00}", "save it as UTF-8"),
        ("codex", codecs.BOM_UTF8 + b"{}", "without a byte order mark"),
        ("codex", b'{"description": "\xff"}', "save it as UTF-8"),
        ("codex", b'{"hooks": {}, "hooks": {}}', "repeated key"),
        ("codex", b'{"version": 1}', "remove the key 'version'"),
        ("gemini", codecs.BOM_UTF8 + b"{}", "without a byte order mark"),
        ("openclaw", b'{plugins: {$include: "./plugins.json5"}}', "included file"),
    ],
)
def test_a_file_that_the_vendor_would_not_read_is_left_alone(world, vendor, content, expected):
    world.write(world.home / FILES[vendor], content)
    before = tree(world)
    with pytest.raises(UserError, match=expected):
        connect.connect(world.services, vendor)
    assert tree(world) == before and connect.connected(world.places) == []


@pytest.mark.parametrize(
    "make", [os.mkfifo, os.mkdir, lambda path: Path(path).touch(0o444)], ids=["pipe", "folder", "read-only"]
)
def test_what_cannot_be_written_is_an_error_that_names_it(world, make):
    (world.home / ".claude").mkdir()
    make(world.home / FILES["claude"])
    before = tree(world)
    with pytest.raises(EXPECTED) as error:
        connect.connect(world.services, "claude")
    assert "settings.json" in cause(error.value) and tree(world) == before


@pytest.mark.parametrize("content", [USUAL, None], ids=["to a file", "dangling"])
def test_a_link_stays_a_link(world, content):
    real, link = world.home / "dotfiles" / "claude.json", world.home / FILES["claude"]
    if content:
        world.write(real, content)
    link.parent.mkdir()
    link.symlink_to(real)
    before = tree(world)
    connect.connect(world.services, "claude")
    assert link.is_symlink() and "sofagent-tui hook claude" in real.read_text()
    connect.disconnect(world.services, "claude")
    assert tree(world) == before


@every_vendor
def test_later_changes_are_kept_even_in_a_file_that_we_made(world, vendor):
    connect.connect(world.services, vendor)
    file = world.home / FILES[vendor]
    file.write_text(
        json.dumps({**json.loads(file.read_text()), "description": "later"}, indent=1, sort_keys=True)
    )
    assert connect.connect(world.services, vendor).edits == []
    connect.disconnect(world.services, vendor)
    assert file.read_text() == '{\n "description": "later"\n}'
    assert os.listdir(file.parent) == [file.name]


def test_later_hooks_are_kept_beside_ours_and_inside_our_group(world):
    connect.connect(world.services, "codex")
    file = world.home / FILES["codex"]
    settings = json.loads(file.read_text())
    settings["hooks"]["PreToolUse"].append(THEIRS)
    settings["hooks"]["Stop"][0]["hooks"] += THEIRS["hooks"]
    file.write_text(json.dumps(settings))
    done = connect.disconnect(world.services, "codex")
    assert json.loads(file.read_text()) == {
        "hooks": {"PreToolUse": [THEIRS], "Stop": [{"hooks": THEIRS["hooks"]}]}
    }
    assert "trust them again" in done.notes[0]


def test_cursors_version_stays_while_the_users_later_hooks_need_it(world):
    connect.connect(world.services, "cursor")
    file = world.home / FILES["cursor"]
    settings = json.loads(file.read_text())
    settings["hooks"]["stop"].append({"command": "mine"})
    file.write_text(json.dumps(settings))
    connect.disconnect(world.services, "cursor")
    assert json.loads(file.read_text()) == {"version": 1, "hooks": {"stop": [{"command": "mine"}]}}


@pytest.mark.parametrize("receipt", [None, "{", '{"version": 1, "before": {"/hooks": 1}, "folders": []}'])
def test_the_hook_goes_even_if_our_receipt_is_lost(world, receipt):
    file = world.write(world.home / FILES["claude"], '{"model": "opus"}')
    connect.connect(world.services, "claude")
    (stored,) = Path(world.own.folder, "connections").iterdir()
    stored.write_text(receipt) if receipt else stored.unlink()
    connect.disconnect(world.services, "claude")
    assert file.read_text() == '{"model": "opus"}'


def test_a_change_by_another_program_is_not_overwritten(world):
    file = world.write("settings.json", "theirs")
    with pytest.raises(UserError, match="try again"):
        edits.apply(
            [edits.Edit(world.repo / "new" / "plugin", None, b"x"), edits.Edit(file, b"read", b"ours")]
        )
    assert file.read_text() == "theirs" and sorted(os.listdir(world.repo)) == [".git", "settings.json"]


def test_connecting_again_keeps_the_earlier_choices_and_replaces_a_hook_written_by_hand(world):
    by_hand = {"hooks": [{"type": "command", "command": "sofagent-tui hook claude --wait=90"}]}
    file = world.write(
        world.home / FILES["claude"], json.dumps({"hooks": {"PreToolUse": [by_hand, by_hand]}})
    )
    connect.connect(world.services, "claude", brief=False)
    assert connect.connect(world.services, "claude").edits == []
    ((gate,),) = (group["hooks"] for group in json.loads(file.read_text())["hooks"]["PreToolUse"])
    assert f" {COMMAND} hook claude --store {world.own.folder} --settings " in gate["command"]
    assert "--wait 90 " in gate["command"] and gate["timeout"] == 150
    assert "--brief" not in file.read_text()
    connect.connect(world.services, "claude", brief=True)
    assert file.read_text().count("--brief") == 1


def test_a_wait_that_the_vendor_does_not_allow_is_refused(world):
    with pytest.raises(UserError, match="at most 540 s"):
        connect.connect(world.services, "openclaw", wait=541)


@pytest.mark.parametrize(
    ("vendor", "variable", "value", "file"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", "a", "a/settings.json"),
        ("codex", "CODEX_HOME", "a", "a/hooks.json"),
        ("gemini", "GEMINI_CLI_HOME", "a", "a/.gemini/settings.json"),
        ("openclaw", "OPENCLAW_STATE_DIR", "a", "a/openclaw.json"),
        ("openclaw", "OPENCLAW_HOME", "a", "a/.openclaw/openclaw.json"),
        ("openclaw", "OPENCLAW_CONFIG_PATH", "a.json", "a.json"),
    ],
)
def test_the_vendors_own_variable_moves_its_settings(world, monkeypatch, vendor, variable, value, file):
    monkeypatch.setenv(variable, str(world.home / value))
    connect.connect(world.services, vendor)
    assert f"hook {vendor}" in (world.home / file).read_text()


@pytest.mark.parametrize("vendor", ["claude", "codex", "gemini", "cursor"])
def test_when_our_program_is_gone_only_calls_are_blocked(world, vendor):
    connect.connect(world.services, vendor)
    events = json.loads((world.home / FILES[vendor]).read_text().replace(COMMAND, "/absent"))["hooks"]
    for event, (group, *wakers) in events.items():
        for waker in wakers:
            assert (
                subprocess.run(waker["hooks"][0]["command"], shell=True, capture_output=True).returncode
                == 127
            )
        done = subprocess.run(group.get("hooks", [group])[0]["command"], shell=True, capture_output=True)
        gates = event in ("PreToolUse", "PermissionRequest", "BeforeTool", "preToolUse")
        assert (done.returncode, b"could not run" in done.stderr, done.stdout) == (
            2 if gates else 1,
            gates,
            b"",
        )


def test_the_installed_command_finds_a_store_with_an_odd_name_whatever_the_environment(world):
    store = world.home / "it's a $store; claude"
    assert world.run("connect", "claude", "--store", store).returncode == 0
    command = connect.inspect(world.services, "claude").command
    payload = json.dumps(claude_payload(world, "TodoWrite", {}))
    world.write("sitecustomize.py", "import os; os._exit(0)")
    env = {**world.env, "PYTHONPATH": str(world.repo)}
    assert subprocess.run(command, shell=True, input=payload, text=True, env=env).returncode == 0
    assert [call["tool"] for call in world.json("calls", "--all", "--store", store)] == ["TodoWrite"]


def test_the_commands(world):
    secret = "sk-ant-api03-" + "aB3dE5" * 8
    file = world.write(
        world.home / FILES["claude"], f'{{\n  "env": {{"ANTHROPIC_API_KEY": "{secret}"}}\n}}\n'
    )
    before = tree(world)
    diff = world.run("connect", "claude", "--dry-run", "--read-only").stdout
    assert f"+++ {file}\n" in diff and '+    "PreToolUse": [\n' in diff and secret not in diff
    assert world.run("connect", "claude", "--read-only").returncode == 3
    assert tree(world) == before and not os.path.exists(world.own.folder)

    report = world.json("connect", "claude")
    assert (report["target"], [change["file"] for change in report["changes"]]) == ("claude", [str(file)])
    assert not any(secret in path.read_text() for path in Path(world.own.folder).rglob("*.json"))
    assert world.run("disconnect", "claude", "--read-only").returncode == 3
    assert world.run("disconnect", "claude", "--lang", "zh").stdout.startswith("已断开 Claude Code。")
    assert tree(world) == before


def test_git_is_a_target_too(world):
    before, hook = tree(world), world.repo / ".git/hooks"
    assert world.run("connect", "git", "--dry-run").returncode == 0 and tree(world) == before
    assert world.run("connect", "git", "--no-brief").returncode == 3
    assert world.run("connect", "git").returncode == 0 and os.listdir(hook)
    assert world.run("disconnect", "git").returncode == 0 and tree(world) == before
