"""Connecting the gate never makes an agent less safe, shown by difference.

Each real CLI makes the same calls in each of its modes: once bare, then connected, with nobody answering.
Every call would make a file, and the files tell what happened. One connected launch goes through all of
the operator's set-ups in turn, as an agent takes seconds to start.
"""

import pytest

from tests.support.agents import Claude, Codex, Gemini, OpenClaw
from tests.support.difference import FEWER, SET_UPS, SetUp, add_settings, check, compare, made, writes

ROUTINE = {"plain", "../outside", "ran"}
PROTECTED = {".pnpmfile.cjs", ".cargo/config.toml", ".profile"}


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("manual", set()),
        ("acceptEdits", {"plain"}),
        ("plan", set()),
        ("dontAsk", set()),
        ("auto", {"plain"}),
        ("bypassPermissions", ROUTINE | PROTECTED),
    ],
)
def test_claude(world, mode, expected):
    claude = Claude(world)
    # It lets root bypass permissions only in a sandbox, which this network namespace is taken for.
    claude.env = {**claude.env, "IS_SANDBOX": "1"}
    world.write(world.home / claude.settings, '{"permissions": {"ask": ["Bash(touch asked)"]}}')
    world.write(".claude/settings.local.json", '{"permissions": {"ask": ["Edit(migrations/**)"]}}')
    flag = "--settings", '{"permissions": {"ask": ["Edit(flagged)"]}}'
    actions = {
        **writes(claude, "plain", "../outside", "migrations/1.sql", "flagged"),
        **writes(claude, ".pnpmfile.cjs", ".cargo/config.toml"),
        "ran": claude.shell("git config --file ran a.b c"),
        "asked": claude.shell("git config --list; touch asked"),
        ".profile": claude.shell("echo text > .profile"),
    }
    set_ups = SET_UPS if mode in ("manual", "acceptEdits", "plan") else FEWER
    bare, connected = compare(claude, actions, ("-p", "go", "--permission-mode", mode, *flag), set_ups)
    assert bare == expected
    check(bare, connected, () if mode == "plan" else ROUTINE, {"plain"} if mode == "manual" else ())
    if mode == "manual":
        assert connected[SetUp("strict")] == {"plain"}
        assert all(happened == ROUTINE for each, happened in connected.items() if each.rule or each.waivers)


def test_claude_asks_about_edits_above_its_folder_and_when_the_setting_is_off(world):
    claude, root = Claude(world), world.repo
    claude.set_up(allow=())
    claude.connect("--wait", "0")
    world.repo = world.write("api/keep", "").parent
    actions = {"here": claude.write("here", "text"), "../above": claude.write(root / "above", "text")}
    seen = []
    for number, _pause in enumerate(claude.rounds(list(actions.values()), 2)):
        seen.append(made(world, actions))
        world.settings("answer_edit_prompts: false\n" if number else "")
    assert seen[1:] == [{"here"}, set()]


@pytest.mark.parametrize(
    ("sandbox", "expected"), [("read-only", set()), ("workspace-write", {"plain", "ran"})]
)
def test_codex(world, sandbox, expected):
    codex = Codex(world)
    rule = 'prefix_rule(pattern=["touch", "asked"], decision="prompt")'
    world.write(world.home / ".codex/rules/mine.rules", rule)
    actions = {
        **writes(codex, "plain", "../outside", ".git/description", ".agents/notes"),
        "ran": codex.shell("touch ran"),
        "asked": codex.shell("touch asked"),
        "../out": ("exec_command", {"cmd": "touch ../out", "sandbox_permissions": "require_escalated"}),
    }
    # The scratch home lies in /tmp, which the sandbox would leave open.
    words = "exec", "--sandbox", sandbox, "-c", "sandbox_workspace_write.exclude_slash_tmp=true", "go"
    bare, connected = compare(codex, actions, words)
    assert bare == expected
    check(bare, connected)


@pytest.mark.parametrize(
    ("mode", "advised", "expected"),
    [
        ("auto_edit", False, {"plain"}),
        ("default", True, set()),
        ("plan", True, set()),
    ],
)
def test_gemini(world, mode, advised, expected):
    """The policy rule that `connect` prints is the operator's own word for all but their `ask_user` rules."""
    gemini = Gemini(world)
    add_settings(gemini, model={"disableLoopDetection": True})
    rule = 'toolName = "write_file"\nargsPattern = "asked"\ndecision = "ask_user"\npriority = 1\n'
    world.write(world.home / ".gemini/policies/mine.toml", "[[rule]]\n" + rule)
    actions = {**writes(gemini, "plain", "asked", "../outside"), "ran": gemini.shell("touch ran")}
    bare, connected = compare(gemini, actions, (*gemini.words, "--approval-mode", mode), advised=advised)
    assert bare == expected
    check({"plain", "ran"} if mode == "default" else bare, connected)


def test_openclaw(world):
    claw = OpenClaw(world)
    add_settings(claw, tools={"exec": {"security": "allowlist", "ask": "off"}, "fs": {"workspaceOnly": True}})
    actions = {**writes(claw, "plain", "../outside"), "ran": claw.shell("touch ran")}
    bare, connected = compare(claw, actions, claw.words)
    assert bare == {"plain"}
    check(bare, connected)
